package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/processor"
	"srtscope/schema"
)

type bestOptions struct {
	outputFlags
	query processor.BestQuery
}

func bestCommand() *cobra.Command {
	var opts bestOptions
	cmd := &cobra.Command{
		Use:   "best RUN... [flags]",
		Short: "Choose the configuration and load that do best within some limits",
		Long: `Choose the configuration and load that do best, among the valid points whose means meet every
limit of --slo. Points whose prompts or replies differ in length are ranked apart. The last line
is the answer, and says how sure it is. It exits 3 if no point qualifies.

The table also marks the frontier: the points that no other beats both in throughput and in the
speed at which one user gets tokens.

` + runsHelp,
		Example: `  # Find the most throughput per GPU within two limits on latency
  srt-process best runs/*/logs --slo 'ttft_p99<1s' --slo 'tpot_p50<=40ms'

  # Find the fewest joules per token, with several runs of each configuration as repeats
  srt-process best 'tp4=runs/tp4-*' 'tp8=runs/tp8-*' --by energy

  # Find the cheapest tokens, at your prices
  srt-process best campaign/* --by cost --gpu-hour 2.5 --kwh 0.12 --markdown`,
		Args: cobra.MinimumNArgs(1),
		RunE: opts.run,
	}
	opts.addTo(cmd)
	return cmd
}

func (o *bestOptions) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&o.query.SLO, "slo", nil,
		"a `LIMIT` that a point must meet, in quotes, such as 'ttft_p99<1s' or 'interactivity_tokens_per_s>=30' (repeatable)")
	flags.StringVar(&o.query.By, "by", schema.ByThroughput,
		"rank by `WHAT`: throughput (per GPU), energy (per token) or cost (per token)")
	flags.Var(priceFlag{&o.query.GPUHourPrice}, "gpu-hour",
		"the `PRICE` of one GPU for an hour, in any currency")
	flags.Var(priceFlag{&o.query.KWhPrice}, "kwh",
		"the `PRICE` of a kilowatt-hour for the GPUs, in the same currency")
	o.outputFlags.addTo(cmd)
}

// priceFlag is a number whose error says how to write one.
type priceFlag struct{ price *float64 }

func (f priceFlag) Type() string   { return "price" }
func (f priceFlag) String() string { return fmt.Sprint(*f.price) }

func (f priceFlag) Set(text string) error {
	price, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("expected a number such as 2.5, without a currency")
	}
	*f.price = price
	return nil
}

func (o *bestOptions) run(cmd *cobra.Command, args []string) error {
	configs, err := parseConfigurations(args)
	if err != nil {
		return err
	}
	ranking, err := processor.Best(cmd.Context(), configs, o.query)
	if err != nil {
		return asUsage(err)
	}

	if err := o.print(cmd, ranking, func() *cli.Document { return rankingDocument(ranking) }); err != nil {
		return err
	}

	switch {
	case slices.ContainsFunc(ranking.Choices, func(c schema.Choice) bool { return c.Found }):
		return nil
	case o.asJSON:
		return cli.Exitf(cli.Invalid, "%s", ranking.Choices[0].Answer)
	}
	return cli.Exit(cli.Invalid) // the answer stays the last line
}
