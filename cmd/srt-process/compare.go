package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
)

type compareOptions struct {
	outputFlags
	limit   string
	figures []string
}

func compareCommand() *cobra.Command {
	var opts compareOptions
	cmd := &cobra.Command{
		Use:   "compare RUN RUN... [flags]",
		Short: "Compare configurations with the first: is it a change, or noise?",
		Long: `Compare each configuration with the first, at every load that both were measured at. It shows
throughput, latency and energy, and the recorded settings that differ. With two repeats or more on
both sides, Welch's test tells a change from noise. What is invalid or missing is named, and not
compared.

It exits 0 whatever has changed, unless you give --max-regression.

` + runsHelp,
		Example: `  # See what has changed between two runs
  srt-process compare last-week/logs today/logs

  # In CI, fail if a branch's repeats lose over 5% in throughput or energy
  srt-process compare 'main=runs/main-*' 'branch=runs/branch-*' --max-regression 5 --markdown

  # Fail on first-token latency or throughput instead
  srt-process compare old new --gate ttft_p99,output_tokens_per_s --max-regression 10`,
		Args: cobra.MinimumNArgs(2),
		RunE: opts.run,
	}

	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&opts.limit, "max-regression", "",
		"exit 3 if a figure of --gate is over `PERCENT` worse and noise does not explain that, "+
			"or if a point or such a figure of the first is missing or invalid in another")
	flags.StringArrayVar(&opts.figures, "gate", nil,
		"apply --max-regression to these `FIGURES`, such as ttft_p99,tpot_p50 (default throughput, and energy where it was measured)")
	opts.addTo(cmd)
	return cmd
}

func (o *compareOptions) run(cmd *cobra.Command, args []string) error {
	gate, err := o.gate(cmd)
	if err != nil {
		return err
	}
	configs, err := parseConfigurations(args)
	if err != nil {
		return err
	}

	comparison, err := processor.CompareConfigurations(cmd.Context(), configs, gate)
	if err != nil {
		return asUsage(err)
	}

	if err := o.print(cmd, comparison, func() *cli.Document { return comparisonDocument(comparison) }); err != nil {
		return err
	}
	return gateError(comparison.Failures)
}

// gateError is nil without failures. It is brief, since the output has them all.
func gateError(failures []string) error {
	switch len(failures) {
	case 0:
		return nil
	case 1:
		return cli.Exitf(cli.Invalid, "--max-regression: %s", failures[0])
	}
	return cli.Exitf(cli.Invalid, "--max-regression: %s; and %d more", failures[0], len(failures)-1)
}

// gate returns nil without --max-regression.
func (o *compareOptions) gate(cmd *cobra.Command) (*processor.Gate, error) {
	gate := &processor.Gate{}
	for _, list := range o.figures {
		gate.Figures = append(gate.Figures, strings.Split(list, ",")...)
	}
	if err := gate.Check(); err != nil {
		return nil, cli.Usagef("%w", err)
	}

	if !cmd.Flags().Changed("max-regression") {
		if len(gate.Figures) > 0 {
			return nil, cli.Usagef("--gate needs a limit: give --max-regression too")
		}
		return nil, nil
	}

	limit, err := strconv.ParseFloat(strings.TrimSuffix(o.limit, "%"), 64)
	gate.LimitPercent = limit
	if err != nil || gate.Check() != nil {
		return nil, cli.Usagef("--max-regression: expected a percentage such as 5")
	}
	return gate, nil
}
