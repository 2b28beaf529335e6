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
		Long: `Show what the metrics that match GLOB did in each window: the increase and rate of a
counter, the mean and peak of a gauge, the mean and quantiles of a histogram.

RUN is a log directory or a processed one, as DIR or NAME=DIR. In GLOB, * stands for
any text. The series of a metric are added up within each role, unless --by parts them.`,
		Example: `  srt-process metric logs 'vllm:request_success_total' --by finished_reason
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
	flags.SortFlags = false
	flags.StringSliceVar(&opts.query.By, "by", nil, "give each value of `LABEL` a row: one of the series' own, or worker, role or rank (repeatable)")
	flags.BoolVar(&opts.asJSON, "json", false, "print JSON, one for each directory")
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
		if err := o.answer(cmd, dir, runName(name, dir, len(dirs))); err != nil {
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

func (o *metricOptions) answer(cmd *cobra.Command, dir, name string) error {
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
