package analysis

import (
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
)

// listWithAnd gives "a, b and c". Of many, it names the first few.
func listWithAnd(items []string) string {
	last := len(items) - 1
	if last < 1 || len(items) > reason.MaxNamed {
		return reason.ListNames(items)
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

func duration(seconds float64) string {
	if seconds < 1 {
		return cli.Number(new(1000*seconds)) + " ms"
	}
	return cli.Number(&seconds) + " s"
}
