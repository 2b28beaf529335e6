package timeline

import (
	"math"
	"strconv"

	"srtscope/internal/maybe"
)

// Line is one series on a grid.
type Line struct {
	grid    *Grid
	buckets []bucket // nil until it has a value
	lastNS  int64
	last    float64
}

type bucket struct {
	low, high     float32
	filled        bool
	gapFollows    bool
	highCameFirst bool
}

// NewLine returns an empty line.
func (g *Grid) NewLine() *Line { return &Line{grid: g, last: maybe.Unknown} }

// Add takes the next value, which may be unknown. More than maxGapS since the last one is a gap.
func (l *Line) Add(ns int64, value, maxGapS float64) {
	if !maybe.Known(float64(float32(value))) {
		return
	}
	if l.buckets == nil {
		l.buckets = make([]bucket, l.grid.buckets)
	}

	if maybe.Known(l.last) {
		l.bridge(ns, maxGapS)
	}
	l.buckets[l.grid.bucket(ns)].add(float32(value))
	l.lastNS = ns
	l.last = value
}

// bridge holds the last value up to a time, or marks the gap before it.
func (l *Line) bridge(ns int64, maxGapS float64) {
	from := l.grid.bucket(l.lastNS)
	to := l.grid.bucket(ns)

	switch {
	case float64(ns-l.lastNS)/1e9 <= maxGapS:
		for i := from + 1; i < to; i++ {
			l.buckets[i].add(float32(l.last))
		}
	case to-from <= 1: // no empty bucket shows it
		l.buckets[from].gapFollows = true
	}
}

func (b *bucket) add(value float32) {
	switch {
	case !b.filled:
		b.filled = true
		b.low = value
		b.high = value
	case value < b.low:
		b.low = value
		b.highCameFirst = true
	case value > b.high:
		b.high = value
		b.highCameFirst = false
	}
}

// points returns the bucket's two values in the order in which they are drawn.
func (b bucket) points(thinned bool) (first, second float64) {
	low, high := float64(b.low), float64(b.high)
	switch {
	case !b.filled:
		return maybe.Unknown, maybe.Unknown
	case b.gapFollows:
		return high, maybe.Unknown
	case b.highCameFirst || !thinned:
		return high, low
	}
	return low, high
}

// Values returns a value for each of the grid's Seconds, or nil if the line has none.
func (l *Line) Values() (values Values) {
	for _, b := range l.buckets {
		first, second := b.points(l.grid.thinned)
		values = append(values, first)
		if l.grid.thinned {
			values = append(values, second)
		}
	}
	return values
}

// Values is numbers for a chart. In JSON they are short, and unknown ones are null.
type Values []float64

// MarshalJSON implements json.Marshaler.
func (vs Values) MarshalJSON() ([]byte, error) {
	out := []byte{'['}
	for i, v := range vs {
		if i > 0 {
			out = append(out, ',')
		}

		size := math.Abs(v)
		switch {
		case !maybe.Known(v):
			out = append(out, "null"...)
		case size >= 1000 && size < 1e9:
			out = strconv.AppendFloat(out, v, 'f', 0, 64)
		default:
			out = strconv.AppendFloat(out, v, 'g', 4, 64)
		}
	}
	return append(out, ']'), nil
}
