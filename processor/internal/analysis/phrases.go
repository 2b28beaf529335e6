package analysis

import (
	"strconv"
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

// threeDigits never uses an exponent for a large number.
func threeDigits(number float64) string {
	if number >= 100 {
		return strconv.FormatFloat(number, 'f', 0, 64)
	}
	return strconv.FormatFloat(number, 'g', 3, 64)
}

func duration(seconds float64) string {
	if seconds < 1 {
		return threeDigits(1000*seconds) + " ms"
	}
	return threeDigits(seconds) + " s"
}
