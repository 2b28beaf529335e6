// Package timeline thins a run's signals to what a chart can show, in memory
// that does not grow with the run. It keeps the peaks, and the gaps.
package timeline

import (
	"math"
	"strconv"

	"srtscope/internal/maybe"
)

const (
	// budget is the values of all lines together. At up to 8 bytes each, the page stays under 5 MB.
	budget     = 450_000
	maxBuckets = 1000
	minBuckets = 20
)

// Timeline is lines on one grid of time.
type Timeline struct {
	startNS, widthNS int64
	buckets          int
	thinned          bool // a bucket gives two points: its lowest value and its highest
}

// New returns a grid for a number of lines. Its buckets are no narrower than the data's interval.
func New(startNS, endNS int64, intervalS float64, lines int) *Timeline {
	points := min(max(budget/max(lines, 1), 2*minBuckets), 2*maxBuckets)
	t := &Timeline{startNS: startNS, widthNS: max(int64(intervalS*1e9), 1e6)}
	if span := endNS - startNS; span/t.widthNS >= int64(points) {
		t.widthNS, t.thinned = span/int64(points/2)+1, true
	}
	t.buckets = t.bucket(endNS, math.MaxInt) + 1
	return t
}

// bucket rounds to the nearest, so that the jitter of scrapes does not move them between buckets.
func (t *Timeline) bucket(ns int64, count int) int {
	return min(max(int((ns-t.startNS+t.widthNS/2)/t.widthNS), 0), count-1)
}

// ThinnedS returns the seconds that a bucket stands for, or 0 if every scrape is shown.
func (t *Timeline) ThinnedS() float64 {
	if !t.thinned {
		return 0
	}
	return float64(t.widthNS) / 1e9
}

// Seconds returns the time of each point, since the start.
func (t *Timeline) Seconds() (times []float64) {
	width := float64(t.widthNS) / 1e9
	for i := range t.buckets {
		if t.thinned {
			times = append(times, (float64(i)-0.25)*width, (float64(i)+0.25)*width)
		} else {
			times = append(times, float64(i)*width)
		}
	}
	return times
}

// Line is one series on the grid.
type Line struct {
	grid    *Timeline
	buckets []bucket
	lastNS  int64
	last    float64
}

type bucket struct {
	low, high      float32
	filled, gap    bool
	highCameBefore bool
}

// NewLine returns an empty line.
func (t *Timeline) NewLine() *Line { return &Line{grid: t, last: maybe.Unknown} }

// Add takes the next value, which may be unknown. More than maxGapS since the last one is a gap.
func (l *Line) Add(ns int64, value, maxGapS float64) {
	if !maybe.Known(float64(float32(value))) {
		return
	}
	if l.buckets == nil {
		l.buckets = make([]bucket, l.grid.buckets)
	}
	at := l.grid.bucket(ns, len(l.buckets))
	if maybe.Known(l.last) {
		before := l.grid.bucket(l.lastNS, len(l.buckets))
		if float64(ns-l.lastNS)/1e9 <= maxGapS {
			for i := before + 1; i < at; i++ {
				l.buckets[i].add(float32(l.last))
			}
		} else if at-before <= 1 { // else the buckets between are empty
			l.buckets[before].gap = true
		}
	}
	l.buckets[at].add(float32(value))
	l.lastNS, l.last = ns, value
}

func (b *bucket) add(value float32) {
	switch {
	case !b.filled:
		b.low, b.high, b.filled = value, value, true
	case value < b.low:
		b.low, b.highCameBefore = value, true
	case value > b.high:
		b.high, b.highCameBefore = value, false
	}
}

// Values returns a value for each of Seconds, or nil if the line has none.
func (l *Line) Values() (values Values) {
	for _, b := range l.buckets {
		first, second := float64(b.low), float64(b.high)
		switch {
		case !b.filled:
			first, second = maybe.Unknown, maybe.Unknown
		case b.gap:
			first, second = second, maybe.Unknown
		case b.highCameBefore || !l.grid.thinned:
			first, second = second, first
		}
		if values = append(values, first); l.grid.thinned {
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
		switch size := math.Abs(v); {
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
