package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/outfile"
	"srtscope/processor"
)

func exportCommand() *cobra.Command {
	var (
		input     inputFlags
		selection processor.Selection
		output    string
	)
	cmd := &cobra.Command{
		Use:   "export DIR --format FORMAT [flags]",
		Short: "Write a capture's samples for Arrow, Prometheus or srt-slurm's dashboard",
		Example: `  srt-process export logs --format arrow --metric 'vllm:*' --concurrency 64 -o c64.arrow
  srt-process export logs --format openmetrics -o run.om && promtool tsdb create-blocks-from openmetrics run.om data`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := selection.Check(); err != nil {
				return cli.Usagef("%w", err)
			}
			if err := checkStreams(checkRuns(input.in, args[0])); err != nil {
				return err
			}
			if err := checkNoSegment(output); err != nil {
				return err
			}

			in, erase := input.input(cmd, args[0])
			defer erase()
			file := outfile.File{Path: output, Stdout: cmd.OutOrStdout(), Check: in.CheckOutput, Kind: "export", IsEarlier: processor.IsExport}
			export := func(w io.Writer) error {
				samples, err := processor.Export(cmd.Context(), in, selection, w)
				if err == nil && samples == 0 {
					cli.Logger(cmd).Warn("no sample was exported: check --metric")
				}
				return err
			}
			return file.Write(func(w io.Writer) error { return cli.PlainOnTerminal(w, export) })
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&selection.Format, "format", "", "the `FORMAT`: "+strings.Join(processor.ExportFormats(), ", ")+" (required)")
	flags.StringArrayVar(&selection.Metrics, "metric", nil, "export only metrics whose name matches `GLOB` (repeatable)")
	flags.IntSliceVar(&selection.Concurrencies, "concurrency", nil, "export only the window of concurrency `N` (repeatable)")
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` (default standard output)")
	input.addTo(cmd)
	return cmd
}
