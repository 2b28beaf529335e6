package analysis

import (
	"strings"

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
