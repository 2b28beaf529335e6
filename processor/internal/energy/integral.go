package energy

import (
	"math"
	"sort"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
)

// powerAt interpolates linearly. Outside the readings it holds the nearest.
func powerAt(readings []audit.Reading, unix float64) float64 {
	next := sort.Search(len(readings), func(i int) bool { return readings[i].Unix >= unix })
	if next == 0 {
		return readings[0].Watts
	}
	if next == len(readings) {
		return readings[next-1].Watts
	}

	before, after := readings[next-1], readings[next]
	return before.Watts + (after.Watts-before.Watts)*(unix-before.Unix)/(after.Unix-before.Unix)
}

// between returns the readings strictly between two times.
func between(readings []audit.Reading, start, end float64) []audit.Reading {
	first := sort.Search(len(readings), func(i int) bool { return readings[i].Unix > start })
	readings = readings[first:]
	count := sort.Search(len(readings), func(i int) bool { return readings[i].Unix >= end })
	return readings[:count]
}

// around returns the readings from the last at or before start to the first at or after end, as far as
// there are any. That is at least one.
func around(readings []audit.Reading, start, end float64) []audit.Reading {
	first := sort.Search(len(readings), func(i int) bool { return readings[i].Unix > start }) - 1
	last := sort.Search(len(readings), func(i int) bool { return readings[i].Unix >= end })
	return readings[max(first, 0) : min(last, len(readings)-1)+1]
}

// integral returns the joules in a span: trapezoids, with power interpolated at both bounds.
func integral(readings []audit.Reading, span window.Span) (joules float64) {
	last := audit.Reading{Unix: span.From, Watts: powerAt(readings, span.From)}
	for _, reading := range between(readings, span.From, span.To) {
		joules += trapezoid(last, reading)
		last = reading
	}
	return joules + trapezoid(last, audit.Reading{Unix: span.To, Watts: powerAt(readings, span.To)})
}

func trapezoid(from, to audit.Reading) float64 {
	return (to.Unix - from.Unix) * (to.Watts + from.Watts) / 2
}

func spanOf(w *window.Window) window.Span { return window.Span{From: w.Start, To: w.End} }

// readingsIn counts a reading on a bound as inside.
func readingsIn(gpu GPU, w *window.Window) []audit.Reading {
	return between(gpu.Readings, math.Nextafter(w.Start, 0), math.Nextafter(w.End, math.Inf(1)))
}
