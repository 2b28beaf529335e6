package energy

import (
	"cmp"
	"slices"
	"sort"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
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

// around returns the readings from the last at or before start to the first at or after end, as far as there are any. That is at least one.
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

// totalPower adds up the power of GPUs whose readings bracket a span. It sorts their
// changes of slope, so that its cost follows the readings, and not readings times GPUs.
func totalPower(fleet Fleet, span window.Span) stats.Curve {
	var startW float64
	for _, gpu := range fleet {
		startW += powerAt(gpu.Bracket(span.From, span.To), span.From)
	}
	changes := slopeChanges(fleet, span)

	// The curve takes the place of the changes, which it never overtakes.
	slope := changes[0].Value
	curve := changes[:1]
	curve[0] = stats.Point{Unix: span.From, Value: startW}
	for _, change := range changes[1:] {
		if last := curve[len(curve)-1]; change.Unix > last.Unix {
			curve = append(curve, stats.Point{Unix: change.Unix, Value: last.Value + slope*(change.Unix-last.Unix)})
		}
		slope += change.Value
	}
	return curve
}

// slopeChanges returns each change of a GPU's slope, in watts a second, by time. It has a point at both bounds.
func slopeChanges(fleet Fleet, span window.Span) []stats.Point {
	size := 2
	for _, gpu := range fleet {
		size += len(gpu.Bracket(span.From, span.To))
	}
	changes := make([]stats.Point, 0, size)

	changes = append(changes, stats.Point{Unix: span.From})
	for _, gpu := range fleet {
		readings := gpu.Bracket(span.From, span.To)
		var slope float64
		for i := 1; i < len(readings); i++ {
			from, to := readings[i-1], readings[i]
			next := (to.Watts - from.Watts) / (to.Unix - from.Unix)
			changes = append(changes, stats.Point{Unix: max(from.Unix, span.From), Value: next - slope})
			slope = next
		}
	}
	changes = append(changes, stats.Point{Unix: span.To})

	slices.SortFunc(changes, func(a, b stats.Point) int { return cmp.Compare(a.Unix, b.Unix) })
	return changes
}
