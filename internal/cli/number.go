package cli

import (
	"fmt"
	"math"
	"strconv"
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
	scale, unit := TimeUnit(seconds)
	return Number(new(scale*seconds)) + unit
}

// TimeUnit returns the unit in which Duration shows a time, after its space, and how many of it make a second.
func TimeUnit(seconds float64) (scale float64, unit string) {
	if seconds < 1 {
		return 1000, " ms"
	}
	return 1, " s"
}

// PValue shows the outcome of a test, as "p=0.031".
func PValue(p float64) string {
	if p < 0.001 {
		return "p<0.001"
	}
	return fmt.Sprintf("p=%.3f", p)
}
