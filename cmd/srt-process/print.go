package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"srtscope/internal/cli"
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
	if s.Power != nil {
		printList(table, "Power", powerNotes(s.Power))
	}
	var findings []string
	for _, f := range s.Findings {
		findings = append(findings, f.Message)
	}
	printList(table, "Findings", findings)
	printWindows(table, s)
	fmt.Fprintf(table, "\nTables: %s\nReport: %s\n", out, filepath.Join(out, schema.ReportFile))
	return table.Flush()
}

func printWindows(w io.Writer, s *schema.Summary) {
	if len(s.Windows) == 0 {
		fmt.Fprintln(w, "\nNo windows: for figures by concurrency, use `srt-capture window`, or --result.")
		return
	}
	fmt.Fprintln(w, "\nWINDOW\tMETRICS\tPOWER\tOUTPUT TOKENS/S\tPER USER\tWATTS\tJ/OUTPUT TOKEN")
	for _, row := range s.Windows {
		metrics, power := validity(row.MetricsValid), validity(row.PowerValid)
		if s.Power == nil {
			power = "not measured"
		}
		if len(s.Targets) == 0 {
			metrics = "not captured"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", cli.Plain(row.Label()), metrics, power,
			cli.Number(row.OutputTokensPerS), cli.Number(row.OutputTokensPerSPerUser),
			figure(row.AvgTotalGPUPowerW, row.EstimatedAvgTotalGPUPowerW), figure(row.JoulesPerOutputToken, row.EstimatedJoulesPerOutputToken))
	}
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

func validity(valid bool) string {
	if valid {
		return "valid"
	}
	return "INVALID"
}

func simulated(yes bool) string {
	if yes {
		return " (simulated)"
	}
	return ""
}

// figure shows a valid figure, else its estimate with a tilde.
func figure(valid, estimate *float64) string {
	if estimate != nil {
		return "~" + cli.Number(estimate)
	}
	return cli.Number(valid)
}
