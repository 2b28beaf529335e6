package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
)

type metricOptions struct {
	inputFlags
	query  processor.MetricQuery
	asJSON bool
}

func metricCommand() *cobra.Command {
	var opts metricOptions
	cmd := &cobra.Command{
		Use:   "metric RUN GLOB [flags]",
		Short: "Show what any metric did in each window",
		Long: `Show what the metrics whose name matches GLOB did in each window: the increase and rate of a
counter, the mean and peak of a gauge, or the mean and quantiles of a histogram.

RUN is a log directory or a processed one, as DIR or NAME=DIR. In GLOB, * stands for any text; put
it in quotes. A metric's series are added up for each role, such as prefill or decode, unless --by
keeps them apart.`,
		Example: `  # See everything that vLLM reports about speculative decoding
  srt-process metric logs 'vllm:spec_decode*'

  # Count the requests by how they ended
  srt-process metric logs 'vllm:request_success_total' --by finished_reason

  # Find the worker at which requests wait longest
  srt-process metric logs '*queue_time*' --by worker`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("expected a RUN and one GLOB, in quotes so that the shell leaves it alone")
			}
			return nil
		},
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.StringSliceVar(&opts.query.By, "by", nil,
		"give each value of `LABEL` a row; it is a label of the metric, or worker, role or rank (repeatable)")
	flags.BoolVar(&opts.asJSON, "json", false,
		"print a JSON object for each run in place of the tables")
	cli.TitleFlags(cmd, "Flags")

	opts.addTo(cmd)
	return cmd
}

func (o *metricOptions) run(cmd *cobra.Command, args []string) error {
	o.query.Glob = args[1]
	if err := o.query.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	name, dirs, err := parseRun(args[0])
	if err != nil {
		return err
	}
	if err := checkStreams(checkRuns(o.in, dirs...)); err != nil {
		return err
	}

	var failures []error
	for i, dir := range dirs {
		if i > 0 && !o.asJSON {
			fmt.Fprintln(cmd.OutOrStdout())
		}
		if err := o.printRun(cmd, dir, runName(name, dir, len(dirs))); err != nil {
			failures = append(failures, err)
		}
		if cmd.Context().Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

// runName returns "" for a run that keeps its own.
func runName(given, dir string, dirs int) string {
	if dirs > 1 {
		return given + "=" + dir
	}
	return given
}

func (o *metricOptions) printRun(cmd *cobra.Command, dir, name string) error {
	in, erase := o.input(cmd, dir)
	report, err := processor.Metric(cmd.Context(), in, o.query)
	erase()
	if err != nil {
		return err
	}

	if name != "" {
		report.Run = name
	}
	if o.asJSON {
		return cli.PrintJSON(cmd.OutOrStdout(), report)
	}
	return printMetrics(cmd.OutOrStdout(), report)
}
