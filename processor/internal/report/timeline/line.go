package timeline

import (
	"math"
	"slices"

	"srtscope/internal/maybe"
)

// Line is one series on a grid.
type Line struct {
	grid    *Grid
	buckets []bucket // nil until it has a value
	lastNS  int64
	last    float64

	encoded []byte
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
	if l.IsEmpty() {
		l.allocate()
	}

	if maybe.Known(l.last) {
		l.bridge(ns, maxGapS)
	}
	l.buckets[l.grid.bucket(ns)].add(float32(value))
	l.lastNS = ns
	l.last = value
}

// Hold takes a value that stands for a stretch of time, apart from the one before.
func (l *Line) Hold(fromNS, toNS int64, value float64) {
	l.Add(fromNS, value, 0)
	l.Add(toNS, value, math.Inf(1))
}

// IsEmpty reports whether the line has no value.
func (l *Line) IsEmpty() bool { return l.buckets == nil }

// IsZero reports whether the line has no value but 0.
func (l *Line) IsZero() bool {
	return !slices.ContainsFunc(l.buckets, func(b bucket) bool { return b.low != 0 || b.high != 0 })
}

func (l *Line) allocate() {
	g := l.grid
	g.shrinkBy(float64((len(g.filled)+1)*g.buckets) / maxBuckets)
	g.filled = append(g.filled, l)
	l.buckets = make([]bucket, g.buckets)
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

// merge makes one bucket of each count, after the grid has widened.
func (l *Line) merge(count int) {
	merged := make([]bucket, l.grid.buckets)
	previous := -1 // the last that was filled, of the merged ones
	afterGap := false
	for i, b := range l.buckets {
		if !b.filled {
			afterGap = true
			continue
		}

		place := i / count
		if afterGap && previous >= 0 && place-previous <= 1 {
			merged[previous].gapFollows = true
		}
		first, second := b.inOrder()
		merged[place].add(first)
		merged[place].add(second)
		merged[place].gapFollows = merged[place].gapFollows || b.gapFollows

		previous = place
		afterGap = false
	}
	l.buckets = merged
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

func (b bucket) inOrder() (first, second float32) {
	if b.highCameFirst {
		return b.high, b.low
	}
	return b.low, b.high
}

// points returns the bucket's two values in the order in which they are drawn. Unless it is thinned, only the first is.
func (b bucket) points(thinned bool) (first, second float64) {
	switch {
	case !b.filled:
		return maybe.Unknown, maybe.Unknown
	case b.gapFollows || !thinned:
		return float64(b.high), maybe.Unknown
	}
	earlier, later := b.inOrder()
	return float64(earlier), float64(later)
}
