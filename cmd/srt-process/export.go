package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/outfile"
	"srtscope/processor"
)

type exportOptions struct {
	inputFlags
	selection processor.Selection
	output    string
}

func exportCommand() *cobra.Command {
	var opts exportOptions
	cmd := &cobra.Command{
		Use:   "export DIR --format FORMAT [flags]",
		Short: "Write a capture's samples for Arrow, Prometheus or srt-slurm's dashboard",
		Long: `Write the samples in the log directory DIR for another tool. FORMAT is one of these:
  arrow             an Arrow IPC file, with a row for each sample and its labels
  openmetrics       text that promtool turns into blocks for Prometheus
  server-metrics    the server_metrics_export.jsonl of srt-slurm's dashboard

The file of -o may replace an earlier export, and never an input or any other file.`,
		Example: `  # Take vLLM's metrics at one concurrency into a data frame
  srt-process export logs --format arrow --metric 'vllm:*' --concurrency 64 -o c64.arrow

  # Load a whole run into the data directory of a Prometheus
  srt-process export logs --format openmetrics -o run.om &&
    promtool tsdb create-blocks-from openmetrics run.om data`,
		Args: cobra.ExactArgs(1),
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.StringVar(&opts.selection.Format, "format", "",
		"write this `FORMAT`: "+strings.Join(processor.ExportFormats(), ", ")+" (required)")
	flags.StringArrayVar(&opts.selection.Metrics, "metric", nil,
		"export only the metrics whose name matches `GLOB` (repeatable)")
	flags.IntSliceVar(&opts.selection.Concurrencies, "concurrency", nil,
		"export only what was scraped in the windows of concurrency `N` (repeatable)")
	flags.StringVarP(&opts.output, "output", "o", "",
		"write to `FILE` (default standard output)")
	cli.TitleFlags(cmd, "Flags")

	opts.addTo(cmd)
	return cmd
}

func (o *exportOptions) run(cmd *cobra.Command, args []string) error {
	dir := args[0]
	if err := o.selection.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	if err := checkStreams(checkRuns(o.in, dir)); err != nil {
		return err
	}
	if err := checkNoSegment(o.output); err != nil {
		return err
	}

	in, erase := o.input(cmd, dir)
	defer erase()

	file := outfile.File{
		Path:      o.output,
		Stdout:    cmd.OutOrStdout(),
		Check:     in.CheckOutput,
		Kind:      "export",
		IsEarlier: processor.IsExport,
	}
	export := func(w io.Writer) error {
		samples, err := processor.Export(cmd.Context(), in, o.selection, w)
		if err == nil && samples == 0 {
			cli.Logger(cmd).Warn("no sample was exported: check --metric")
		}
		return err
	}
	return file.Write(func(w io.Writer) error { return cli.PlainOnTerminal(w, export) })
}
