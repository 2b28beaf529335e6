package schema

import (
	"math"
	"strconv"
	"strings"
	"time"

	"srtscope/internal/client"
)

// Unix turns epoch nanoseconds into the seconds of the power package.
func Unix(ns int64) float64 { return float64(ns/1e9) + float64(ns%1e9)/1e9 }

// Nanoseconds turns the seconds of the power package into epoch nanoseconds. It
// goes by the digits as written: .1 gives 100000000, not the float's nearest.
func Nanoseconds(unix float64) int64 {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(unix, 'f', -1, 64), ".")
	nineDigits := (fraction + "000000000")[:9]
	ns, _ := strconv.ParseInt(whole+nineDigits, 10, 64)   // out of range gives the nearest
	return min(max(ns, math.MinInt64/2), math.MaxInt64/2) // so that differences fit
}

// ParseTime parses a time as ISO 8601 or nvidia-smi writes it. zone applies if it names none.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	return client.ParseTime(text, zone)
}
