package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

func processCommand() *cobra.Command {
	var (
		in     processor.Input
		out    string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:     "srt-process DIR [flags]",
		Short:   "Turn a capture into Parquet tables",
		Example: "  srt-process logs",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			show, erase := progressLine(cmd.ErrOrStderr())
			in.Dir, in.Progress = args[0], show
			out = cmp.Or(out, filepath.Join(in.Dir, schema.ProcessedDir))
			summary, err := processor.Process(cmd.Context(), in, out)
			erase()
			if err != nil {
				return err
			}
			if asJSON {
				return cli.PrintJSON(cmd.OutOrStdout(), summary)
			}
			return printSummary(cmd.OutOrStdout(), summary, out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write into `DIR` (default DIR/processed)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print summary.json")
	return cmd
}
