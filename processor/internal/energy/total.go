package energy

import (
	"cmp"
	"slices"

	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

// maxKeptPoints is the longest total that is kept, at 16 bytes each.
// A longer one, as of a log of many hours, is added up anew on each pass over it.
const maxKeptPoints = 1 << 19

// curve is a stats.Curve or a stats.LongCurve.
type curve interface{ Quantile(q float64) float64 }

// totalPower adds up the power of GPUs whose readings bracket a span.
func totalPower(fleet Fleet, span window.Span) curve {
	if countPoints(fleet, span) <= maxKeptPoints {
		return keptTotal(fleet, span)
	}

	// The GPUs of a node are often read at one time, and their total then has far fewer points than they have readings.
	long := stats.LongCurve(func(yield func(stats.Point) bool) { mergePower(fleet, span, yield) })
	kept := make(stats.Curve, 0, maxKeptPoints)
	for point := range long {
		if len(kept) == maxKeptPoints {
			return long
		}
		kept = append(kept, point)
	}
	return kept
}

func countPoints(fleet Fleet, span window.Span) int {
	points := 2
	for _, gpu := range fleet {
		points += len(gpu.Bracket(span.From, span.To))
	}
	return points
}

// keptTotal sorts the GPUs' changes of slope, so that its cost follows the readings, and not readings times GPUs.
func keptTotal(fleet Fleet, span window.Span) stats.Curve {
	var startW float64
	for _, gpu := range fleet {
		startW += powerAt(gpu.Bracket(span.From, span.To), span.From)
	}
	changes := slopeChanges(fleet, span)

	// The total takes the place of the changes, which it never overtakes.
	slope := changes[0].Value
	total := changes[:1]
	total[0] = stats.Point{Unix: span.From, Value: startW}
	for _, change := range changes[1:] {
		if last := total[len(total)-1]; change.Unix > last.Unix {
			total = append(total, stats.Point{Unix: change.Unix, Value: last.Value + slope*(change.Unix-last.Unix)})
		}
		slope += change.Value
	}
	return total
}

// slopeChanges returns each change of a GPU's slope, in watts a second, by time. It has a point at both bounds.
func slopeChanges(fleet Fleet, span window.Span) []stats.Point {
	changes := make([]stats.Point, 0, countPoints(fleet, span))
	changes = append(changes, stats.Point{Unix: span.From})
	for _, gpu := range fleet {
		readings := gpu.Bracket(span.From, span.To)
		var slope float64
		for i := 1; i < len(readings); i++ {
			next := slopeOf(readings[i-1:])
			changes = append(changes, stats.Point{Unix: max(readings[i-1].Unix, span.From), Value: next - slope})
			slope = next
		}
	}
	changes = append(changes, stats.Point{Unix: span.To})

	slices.SortFunc(changes, func(a, b stats.Point) int { return cmp.Compare(a.Unix, b.Unix) })
	return changes
}
