package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxListed keeps the output short. summary.json has everything.
const maxListed = 20

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func printSummary(w io.Writer, s *schema.Summary, out string) error {
	table := newTable(w)
	fmt.Fprintf(table, "%s%s: %d scrapes of %d targets, %d failed; %d samples in %d series\n",
		cli.Plain(s.Name), simulated(s.Simulated), s.Scrapes, len(s.Targets), s.FailedScrapes, s.Samples, s.Series)
	if len(s.Windows) == 0 && len(s.Targets) <= maxListed {
		fmt.Fprintln(table, "\nWORKER\tENGINE\tSCRAPES\tFAILED\tSAMPLES")
		for _, t := range s.Targets {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", cli.Plain(t.Worker), *cmp.Or(t.Engine, new("-")), t.Scrapes, t.FailedScrapes, t.Samples)
		}
	}
	printList(table, "Warnings", s.Warnings)
	printList(table, "Notes", s.Notes)
	printList(table, "Findings", findings(s))
	printWindows(table, s)
	fmt.Fprintf(table, "\nTables: %s\nReport: %s\n", out, filepath.Join(out, schema.ReportFile))
	return table.Flush()
}

// findings leaves out those that only repeat a warning.
func findings(s *schema.Summary) (messages []string) {
	for _, f := range s.Findings {
		if f.WindowID == nil || !reason.RepeatsAnother(f.Code) {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

func printList(w io.Writer, title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, item := range items[:min(len(items), maxListed)] {
		fmt.Fprintln(w, "  -", cli.Plain(item))
	}
	if len(items) > maxListed {
		fmt.Fprintf(w, "  and %d more: see --json\n", len(items)-maxListed)
	}
}

func simulated(yes bool) string {
	if yes {
		return " (simulated)"
	}
	return ""
}
