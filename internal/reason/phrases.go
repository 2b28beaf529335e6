package reason

import (
	"fmt"
	"math"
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

// ListWithAnd gives "a, b and c". Of many, it names the first few.
func ListWithAnd(items []string) string {
	last := len(items) - 1
	if last < 1 || len(items) > MaxNamed {
		return ListNames(items)
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Clock gives a Unix time in UTC, to a tenth of a second.
func Clock(unix float64) string {
	return time.Unix(0, schema.Nanoseconds(unix)).UTC().Format("2006-01-02 15:04:05.0 UTC")
}

// TimeOfDay gives a time in UTC, to the nearest second.
func TimeOfDay(ns int64) string {
	return time.Unix(0, ns).UTC().Round(time.Second).Format(time.TimeOnly)
}

// HowMany gives a count as a whole number, with its noun.
func HowMany[N int | int64 | float64](count N, noun string) string {
	return fmt.Sprintf("%.0f %s", float64(count), OneOrMany(count, noun, noun+"s"))
}

// OneOrMany chooses the words that go with a count, such as "row was" or "rows were".
func OneOrMany[N int | int64 | float64](count N, one, many string) string {
	if math.RoundToEven(float64(count)) == 1 { // as %.0f rounds
		return one
	}
	return many
}
