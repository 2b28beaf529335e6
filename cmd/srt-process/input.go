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

func (f *inputFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.in.Results, "result", nil, "make a window of each run in the client results that match `GLOB` (repeatable)")
	flags.StringVar(&f.in.PowerDir, "power-dir", "", "read the power package in `DIR` (default power/ in the log directory)")
	flags.Var(&f.zone, "timezone", "zone of times written without one (default the capture's, else local)")
	flags.IntVar(&f.in.MaxSeries, "max-series", 0, "stop at more than `N` series (default 5000000)")
	flags.Var(&f.maxLine, "max-line", "leave out a record that is longer (default 160MiB)")
}

// addPowerLogsTo is for the commands that give energy.
func (f *inputFlags) addPowerLogsTo(cmd *cobra.Command) {
	flags, logs := cmd.Flags(), &f.in.PowerLogs
	flags.StringArrayVar(&logs.Files, "power-log", nil,
		"take the GPUs' power from the CSV of nvidia-smi or amd-smi in `FILE`, a glob or NODE=FILE (repeatable, for each node)")
	flags.StringVar(&logs.Columns, "power-log-columns", "",
		"the `LIST` of columns in a log without a header, such as timestamp,index,power.draw")
	flags.StringArrayVar(&logs.GPUs, "gpus", nil,
		"the `LIST` of a log's GPUs that the run used: indexes, UUIDs or bus ids, perhaps after NODE: (default the plan's, else all)")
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
	in.Dir, in.Zone, in.MaxLine = dir, f.zone.Location, int(f.maxLine)
	in.Progress, erase = progressLine(cmd.ErrOrStderr())
	in.Warn = func(message string) {
		erase()
		f.warned = true
		cli.Logger(cmd).Warn(message)
	}
	return in, erase
}
