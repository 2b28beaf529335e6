package main

import (
	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
)

// inputFlags say how a log directory is read.
type inputFlags struct {
	in      processor.Input
	zone    cli.Zone
	maxLine cli.Size
	warned  bool
}

// addTo gives its title to every flag that has none, so the command's own must have theirs.
func (f *inputFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.in.Results, "result", nil,
		"make windows from the client's results that match `GLOB`, for runs that 'srt-capture window' did not record (repeatable)")
	flags.StringVar(&f.in.PowerDir, "power-dir", "",
		"read the power package in `FOLDER` (default power/ in the log directory)")
	flags.Var(&f.zone, "timezone",
		"read times in this `ZONE` if they name none, such as UTC or +02:00 (default the capture's, else local)")
	flags.IntVar(&f.in.MaxSeries, "max-series", 0,
		"give up on a capture of more than `N` series (default 5000000)")
	flags.Var(&f.maxLine, "max-line",
		"leave out a stored scrape that is longer than `SIZE` (default 160MiB)")
	cli.TitleFlags(cmd, "Flags for reading a log directory")
}

// addPowerLogsTo is for the commands that give energy.
func (f *inputFlags) addPowerLogsTo(cmd *cobra.Command) {
	logs := &f.in.PowerLogs
	flags := cmd.Flags()
	flags.StringArrayVar(&logs.Files, "power-log", nil,
		"take the GPUs' power from a CSV `FILE` of nvidia-smi or amd-smi; give one for each node, as a file, a glob or NODE=FILE (repeatable)")
	flags.StringVar(&logs.Columns, "power-log-columns", "",
		"the `LIST` of columns of a log that has no header, such as timestamp,index,power.draw")
	flags.StringArrayVar(&logs.GPUs, "gpus", nil,
		"count only this `LIST` of a log's GPUs: indexes, UUIDs or bus ids, as in 0,1 or NODE:0,1 "+
			"(default those that the capture was given, else all; repeatable)")
	cli.TitleFlags(cmd, "Flags for power logs")
}

// checkPowerLogs takes whether any log is named.
func (f *inputFlags) checkPowerLogs(hasLog bool) error {
	logs := f.in.PowerLogs
	if !hasLog && (logs.Columns != "" || len(logs.GPUs) > 0) {
		return cli.Usagef("--gpus and --power-log-columns go with a power log: name it with --power-log")
	}
	if err := logs.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	return nil
}

// input also returns a function that erases the line of progress.
func (f *inputFlags) input(cmd *cobra.Command, dir string) (in processor.Input, erase func()) {
	in = f.in
	in.Dir = dir
	in.Zone = f.zone.Location
	in.MaxLine = int(f.maxLine)

	in.Progress, erase = progressLine(cmd.ErrOrStderr())
	in.Warn = func(message string) {
		erase()
		f.warned = true
		cli.Logger(cmd).Warn(message)
	}
	return in, erase
}
