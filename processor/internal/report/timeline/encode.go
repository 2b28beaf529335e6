package timeline

import (
	"math"
	"strconv"

	"srtscope/internal/maybe"
)

// MarshalJSON follows the grid's Fit. It gives a value for each of the grid's Times, with null
// for an unknown one. A run of equal values is one pair, of the value and their count.
func (l *Line) MarshalJSON() ([]byte, error) { return l.encoded, nil }

func (l *Line) encode() []byte {
	values := make([]float64, 0, l.grid.points())
	for _, b := range l.buckets {
		first, second := b.points(l.grid.thinned)
		values = append(values, first)
		if l.grid.thinned {
			values = append(values, second)
		}
	}

	out := []byte{'['}
	for len(values) > 0 {
		count := 1
		for count < len(values) && math.Float64bits(values[count]) == math.Float64bits(values[0]) {
			count++
		}
		out = append(appendRun(out, values[0], count), ',')
		values = values[count:]
	}
	out[len(out)-1] = ']'
	return out
}

func appendRun(out []byte, value float64, count int) []byte {
	if count == 1 {
		return AppendNumber(out, value)
	}

	out = AppendNumber(append(out, '['), value)
	out = strconv.AppendInt(append(out, ','), int64(count), 10)
	return append(out, ']')
}

// AppendNumber gives a value as JSON: to four digits or else whole, and null if it is unknown.
func AppendNumber(out []byte, value float64) []byte {
	size := math.Abs(value)
	switch {
	case !maybe.Known(value):
		return append(out, "null"...)
	case size >= 1000 && size < 1e9:
		return strconv.AppendInt(out, int64(math.Round(value)), 10)
	}
	return strconv.AppendFloat(out, value, 'g', 4, 64)
}
