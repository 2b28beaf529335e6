package main

import (
	"errors"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

type statusOptions struct {
	watch  bool
	asJSON bool
}

func statusCommand() *cobra.Command {
	var opts statusOptions
	cmd := &cobra.Command{
		Use:   "status DIR [flags]",
		Short: "Show whether a capture is alive, and what its targets are doing",
		Long: `Show whether the capture in the log directory DIR is alive, which window is open, and the GPUs'
power. For each server it shows the age of its last answer, its tokens a second, and its queue.

It reads only the end of the files, writes nothing and opens no port, so it works from a login
node. It exits 3 if a target is down or the capture has died.`,
		Example: `  # Follow a running job until its capture ends
  srt-process status logs --watch

  # In a script, list the targets that are down
  srt-process status logs --json | jq '.targets[] | select(.up == false)'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("expected one DIR, the --log-dir of srt-capture run")
			}
			return nil
		},
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&opts.watch, "watch", false, "refresh every "+refreshEvery.String()+", until the capture has finished or died")
	flags.BoolVar(&opts.asJSON, "json", false, "print JSON in place of the text; with --watch, one line for each refresh")
	return cmd
}

func (o *statusOptions) run(cmd *cobra.Command, args []string) error {
	dir := args[0]
	if err := checkStreams(checkRuns(processor.Input{}, dir)); err != nil {
		return err
	}

	out := cmd.OutOrStdout()
	read := func() (*schema.Status, error) { return processor.Status(cmd.Context(), dir) }

	status, err := read()
	if err != nil {
		return err
	}

	switch {
	case o.watch:
		w := watch{read: read, show: statusScreen(out, dir, o.asJSON), notices: cmd.ErrOrStderr()}
		status, err = w.follow(cmd.Context(), status)
	case o.asJSON:
		err = cli.PrintJSON(out, status)
	default:
		err = printStatus(out, dir, status)
	}
	if err != nil {
		return err
	}

	if !status.Healthy() {
		return cli.Exit(cli.Invalid)
	}
	return nil
}
