package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"srtscope/schema"
)

// Number shows a figure to people: whole from 100 up, else to three digits. An unknown one is a dash.
func Number(v *float64) string {
	switch {
	case v == nil:
		return "-"
	case math.Abs(*v) >= 100:
		return strconv.FormatFloat(*v, 'f', 0, 64)
	case math.Abs(*v) < 0.0005:
		return strconv.FormatFloat(math.Round(*v*1e6)/1e6+0, 'f', -1, 64) // adding 0 turns -0 into 0
	}
	return strconv.FormatFloat(*v, 'g', 3, 64)
}

// Duration shows a time to people.
func Duration(seconds float64) string {
	factor, suffix := Scale(seconds, "s")
	return Number(new(factor*seconds)) + suffix
}

// Scale returns the factor by which a value of a figure is shown, and what follows the number. Only a time and a share have either.
func Scale(value float64, unit string) (factor float64, suffix string) {
	switch {
	case unit == "s" && value < 1:
		return 1000, " ms"
	case unit == "s":
		return 1, " s"
	case unit == "share":
		return 100, "%"
	}
	return 1, ""
}

// Change shows a change in percent, with its sign. An unknown one is a dash.
func Change(percent *float64) string {
	if percent == nil {
		return "-"
	}
	return strings.Replace(fmt.Sprintf("%+.1f%%", *percent), "-0.0%", "+0.0%", 1)
}

// Verdict shows the verdict on a change, in words.
func Verdict(verdict string) string {
	if verdict == schema.VerdictInvalid {
		return "not compared"
	}
	return strings.ReplaceAll(verdict, "_", " ")
}

// PValue shows the outcome of a test, as "p=0.031".
func PValue(p float64) string {
	if p < 0.001 {
		return "p<0.001"
	}
	return fmt.Sprintf("p=%.3f", p)
}
