package reason

import (
	"fmt"
	"strings"
	"time"

	"srtscope/schema"
)

// MaxNamed is how many things a message names.
const MaxNamed = 8

// ListNames names the first MaxNamed, and counts the rest.
func ListNames(names []string) string { return ListNamesUpTo(names, MaxNamed) }

// ListNamesUpTo is ListNames with a limit of the caller's.
func ListNamesUpTo(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Clock gives a Unix time in UTC, to a tenth of a second.
func Clock(unix float64) string {
	return time.Unix(0, schema.Nanoseconds(unix)).UTC().Format("2006-01-02 15:04:05.0 UTC")
}

// HowMany gives a count, which is at least about 1, with its noun.
func HowMany(count float64, noun string) string {
	if count < 1.5 {
		return "1 " + noun
	}
	return fmt.Sprintf("%.0f %ss", count, noun)
}
