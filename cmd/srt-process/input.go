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
