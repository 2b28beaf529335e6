package main

import (
	"cmp"
	"io"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

func printPlan(w io.Writer, plan schema.Plan, listed listedPlan, probed bool) error {
	table := cli.NewTable(w)
	printTargets(table, listed.Targets, probed)
	if len(plan.GPUs) > 0 {
		printWorkersGPUs(table, plan)
	}
	if len(plan.GPUs) > 0 && probed {
		printProbedGPUs(table, listed)
	}

	table.Printf("\n%s, %s, concurrencies %v\n",
		reason.HowMany(len(plan.Targets), "target"), reason.HowMany(len(plan.GPUs), "GPU assignment"), plan.Concurrencies)
	for _, t := range listed.Targets {
		if probed && t.Problem != "" {
			table.Printf("WARNING: %s at %s %s\n", t.Worker, t.URL, t.Problem)
		}
	}
	for _, e := range listed.Exporters {
		for _, warning := range e.Warnings {
			table.Printf("WARNING: %s\n", warning)
		}
	}
	return table.Flush()
}

func printTargets(table *cli.Table, targets []listedTarget, probed bool) {
	if probed {
		table.Printf("WORKER\tRANK\tURL\tUP\tENGINE\tSAMPLES\tWHY\n")
	} else {
		table.Printf("WORKER\tRANK\tURL\tWHY\n")
	}

	for _, t := range targets {
		table.Printf("%s\t%d\t%s\t", t.Worker, t.Rank, t.URL)
		switch {
		case probed && t.Up:
			table.Printf("yes\t%s\t%d\t", *cmp.Or(t.Engine, new("unknown")), *t.Samples)
		case probed:
			table.Printf("NO\t-\t-\t")
		}
		table.Printf("%s\n", t.why)
	}
}
