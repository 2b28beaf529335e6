package main

import (
	"fmt"

	"srtscope/internal/cli"
	"srtscope/schema"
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

// simulatedMark follows the name of something that is simulated as a whole, or not at all.
func simulatedMark(isSimulated bool) string {
	return inBrackets(cli.SimulatedWords(isSimulated, false))
}

// markedName is that of a run, with what is simulated of it.
func markedName(s *schema.Summary) string {
	return s.Name + inBrackets(cli.SimulatedWords(s.Simulated, s.SimulatedPowerOnly))
}

func inBrackets(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}

func validity(valid bool) string {
	if valid {
		return "valid"
	}
	return "INVALID"
}
