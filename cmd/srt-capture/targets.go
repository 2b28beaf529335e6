package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"srtscope/internal/cli"
	"srtscope/internal/sidecar"
	"srtscope/launcher"
	"srtscope/schema"
	"srtscope/scraper"
)

const parallelProbes = 256

type listedTarget struct {
	URL    string `json:"url"`
	Role   string `json:"role"`
	Worker string `json:"worker"`
	Rank   int    `json:"rank"`
	*probe

	why string
}

type probe struct {
	Up      bool    `json:"up"`
	Engine  *string `json:"engine"`
	Samples *int    `json:"samples"`
	Problem string  `json:"problem,omitempty"`
}

func targetsCommand() *cobra.Command {
	var (
		job            launcher.Job
		opts           scraper.Options
		asJSON, probes bool
	)
	cmd := &cobra.Command{
		Use:   "targets JOB [flags]",
		Short: "Show which endpoints would be scraped, and why",
		Long:  "Show which endpoints would be scraped, and why. Only --probe uses the network.\n\n" + jobHelp,
		Example: `  srt-capture targets --recipe recipe.yaml --nodelist 'gpu[01-04]'
  srt-capture targets --job job.yaml --probe`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return cli.Usagef("an argument belongs to no flag; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			plan, err := launcher.Plan(job)
			if err != nil {
				return cli.Usagef("%w", err)
			}
			for _, warning := range plan.Warnings {
				cli.Logger(cmd).Warn(warning)
			}
			listed := []listedTarget{}
			for _, t := range plan.Targets {
				listed = append(listed, listedTarget{URL: t.URL, Role: t.Role, Worker: t.Worker, Rank: t.Rank, why: t.Why})
			}
			if probes {
				probeAll(cmd.Context(), plan.Targets, listed, opts)
			}
			if asJSON {
				err = cli.PrintJSON(cmd.OutOrStdout(), struct {
					Targets []listedTarget `json:"targets"`
					GPUs    []schema.GPU   `json:"gpus"`
				}{listed, append([]schema.GPU{}, plan.GPUs...)})
			} else {
				err = printTargets(cmd.OutOrStdout(), plan, listed, probes)
			}
			if err == nil && slices.ContainsFunc(listed, func(t listedTarget) bool { return probes && !t.Up }) {
				return cli.Exitf(cli.Invalid, "not every target answers")
			}
			return err
		},
	}
	addJobFlags(cmd, &job)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&probes, "probe", false, "scrape each target once, and exit 3 if one does not answer")
	addRequestFlags(cmd, &opts)
	return cmd
}

func probeAll(ctx context.Context, targets []schema.Target, listed []listedTarget, opts scraper.Options) {
	var group errgroup.Group
	group.SetLimit(parallelProbes)
	for i, t := range targets {
		group.Go(func() error {
			scrape := scraper.Probe(ctx, t, opts)
			problem, survey := sidecar.Diagnose(t, scrape)
			p := &probe{Up: scrape.Err == nil, Problem: problem}
			if p.Up {
				p.Samples = &survey.Samples
			}
			if name := survey.Engine(); name != "" {
				p.Engine = &name
			}
			listed[i].URL, listed[i].probe = scrape.URL, p
			return nil
		})
	}
	_ = group.Wait() // failures are in the list
}

func printTargets(w io.Writer, plan schema.Plan, listed []listedTarget, probed bool) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if probed {
		fmt.Fprintln(table, "WORKER\tRANK\tURL\tUP\tENGINE\tSAMPLES\tWHY")
	} else {
		fmt.Fprintln(table, "WORKER\tRANK\tURL\tWHY")
	}
	var problems []string
	for _, t := range listed {
		fmt.Fprintf(table, "%s\t%d\t%s\t", t.Worker, t.Rank, t.URL)
		switch {
		case probed && t.Up:
			fmt.Fprintf(table, "yes\t%s\t%d\t", *cmp.Or(t.Engine, new("unknown")), *t.Samples)
		case probed:
			fmt.Fprint(table, "NO\t-\t-\t")
		}
		fmt.Fprintln(table, t.why)
		if probed && t.Problem != "" {
			problems = append(problems, fmt.Sprintf("%s at %s %s", t.Worker, t.URL, cli.Plain(t.Problem)))
		}
	}
	fmt.Fprintf(table, "\n%d targets, %d GPU assignments, concurrencies %v\n", len(listed), len(plan.GPUs), plan.Concurrencies)
	for _, problem := range problems {
		fmt.Fprintln(table, "WARNING:", problem)
	}
	return table.Flush()
}
