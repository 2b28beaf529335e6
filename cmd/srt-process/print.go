package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"srtscope/internal/cli"
	"srtscope/schema"
)

func printSummary(w io.Writer, s *schema.Summary, out string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %d scrapes, %d samples, %d series\n", cli.Plain(s.Name), s.Scrapes, s.Samples, s.Series)
	fmt.Fprintln(table, "WORKER\tENGINE\tSCRAPES\tFAILED\tSAMPLES")
	for _, t := range s.Targets {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", cli.Plain(t.Worker), *cmp.Or(t.Engine, new("-")), t.Scrapes, t.FailedScrapes, t.Samples)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintln(table, "WARNING:", cli.Plain(warning))
	}
	fmt.Fprintln(table, "Tables:", out)
	return table.Flush()
}
