package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/schema"
)

func printSummary(w io.Writer, s *schema.Summary, out string) error {
	table := cli.NewTable(w)
	table.Printf("%s: %s of %s, %d failed; %s in %d series\n", markedName(s),
		reason.HowMany(s.Scrapes, "scrape"), reason.HowMany(len(s.Targets), "target"), s.FailedScrapes,
		reason.HowMany(s.Samples, "sample"), s.Series)
	if len(s.Tags) > 0 {
		table.Printf("Tags: %s\n", tagsText(s.Tags))
	}

	if len(s.Windows) == 0 && len(s.Targets) <= maxListed {
		table.Printf("\nWORKER\tENGINE\tSCRAPES\tFAILED\tSAMPLES\n")
		for _, t := range s.Targets {
			table.Printf("%s\t%s\t%d\t%d\t%d\n", t.Worker, *cmp.Or(t.Engine, new("-")), t.Scrapes, t.FailedScrapes, t.Samples)
		}
	}

	printList(table, "Warnings", s.Warnings)
	printList(table, "Notes", s.Notes)
	printList(table, "Limits", limitLines(s))
	printList(table, "Findings", findingLines(s))
	printWindows(table, s)

	table.Printf("\nTables: %s\nReport: %s\n", out, filepath.Join(out, schema.ReportFile))
	return table.Flush()
}

func tagsText(tags map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		pairs = append(pairs, fmt.Sprintf("%s=%q", key, tags[key]))
	}
	return strings.Join(pairs, " ")
}
