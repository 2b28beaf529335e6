package cli

import (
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
