package main

import (
	"fmt"

	"srtscope/internal/cli"
)

// maxListed keeps the output short. --json has everything.
const maxListed = 20

// firstFew keeps a list short.
func firstFew(items []string) []string {
	if len(items) <= maxListed {
		return items
	}
	return append(items[:maxListed:maxListed], fmt.Sprintf("and %d more: see --json", len(items)-maxListed))
}

func printList(table *cli.Table, title string, items []string) {
	if len(items) > 0 {
		table.Printf("\n%s:\n", title)
	}
	for _, item := range items[:min(len(items), maxListed)] {
		table.Printf("  - %s\n", item)
	}
	if len(items) > maxListed {
		table.Printf("  and %d more: see --json\n", len(items)-maxListed)
	}
}

// simulatedMark follows the name of a run or a configuration.
func simulatedMark(isSimulated bool) string {
	if isSimulated {
		return " (simulated)"
	}
	return ""
}

func validity(valid bool) string {
	if valid {
		return "valid"
	}
	return "INVALID"
}
