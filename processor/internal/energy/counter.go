package energy

import (
	"math"

	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

const (
	// counterTolerance is stated for users in the reason table.
	counterTolerance = 0.05
	// counterAgeS is how old a count from srt-dcgm may be: DCGM samples every 0.5 s, and is asked every 0.25 s.
	counterAgeS = 0.75
)

// checkCounter compares the hardware's own count of energy with the integral over the same time.
func (m *Meter) checkCounter(gpu GPU, w *window.Window) []schema.Detail {
	seen := m.Exporters.In(gpu.UUID(), w)
	if seen.CounterFell {
		return one(reason.CounterReset.Detailf("the energy counter of %s falls: its driver was reloaded, or the GPU was reset", gpu))
	}
	if seen.Before == nil || seen.After == nil {
		return nil
	}

	// Counts out of a cache have no times, and the warning about the stale power says so.
	_, stale := changes(readingsIn(gpu, w))
	if m.cache() != nil || (stale && m.Exporters.CountsInSteps(gpu.UUID())) {
		return nil
	}

	span := window.Span{From: seen.Before.Unix, To: seen.After.Unix}
	countedJ := seen.After.Joules - seen.Before.Joules
	integratedJ := integral(gpu.Readings, span)
	differs := integratedJ > 0 && math.Abs(countedJ-integratedJ) > counterTolerance*integratedJ

	switch {
	case countedJ == 0 && span.To-span.From > counterAgeS:
		return one(reason.CounterStuck.Detailf(
			"the energy counter of %s does not move, while its power adds up to %.0f J", gpu, integratedJ))
	case differs && (isUnsound(gpu.Readings, seen.Before, seen.After) || m.isUnsoundThroughout(gpu)):
		return one(reason.CounterMismatch.Detailf("the energy counter of %s rose by %.0f J, and its power adds up to %.0f J (%+.0f%%)",
			gpu, countedJ, integratedJ, 100*(countedJ-integratedJ)/integratedJ))
	}
	return nil
}

// isUnsoundThroughout judges by the whole capture, since a short window cannot tell a counter that is off from an old count.
func (m *Meter) isUnsoundThroughout(gpu GPU) bool {
	if m.unsoundCounters == nil {
		m.unsoundCounters = map[*audit.Device]bool{}
	}
	if _, known := m.unsoundCounters[gpu.Device]; !known {
		m.unsoundCounters[gpu.Device] = m.judgeWholeCount(gpu)
	}
	return m.unsoundCounters[gpu.Device]
}

func (m *Meter) judgeWholeCount(gpu GPU) (unsound bool) {
	first, last := m.Exporters.WholeCount(gpu.UUID())
	// The capture and the package may date one answer a little apart.
	const marginS = 1
	if last.Unix-first.Unix <= 2*marginS {
		return false
	}

	_, gaps := gpu.Cover(first.Unix+marginS, last.Unix-marginS)
	return len(gaps) == 0 && isUnsound(gpu.Readings, first, last)
}

// isUnsound reports whether no sound counter rises so between two counts.
func isUnsound(readings []audit.Reading, first, last *stats.EnergyCount) bool {
	span := window.Span{From: first.Unix, To: last.Unix}
	startLowW, startHighW := extremes(readings, span.From-engine.PowerAverageS, span.From+engine.PowerAverageS)
	endLowW, endHighW := extremes(readings, span.To-engine.PowerAverageS, span.To+engine.PowerAverageS)
	integratedJ := integral(readings, span)

	// In a short span, the age of the two counts outweighs the tolerance.
	slackJ := max(counterTolerance*integratedJ, (counterAgeS+first.DoubtS+last.DoubtS)*max(startHighW, endHighW))

	// The integral of a trailing average lags by half its length, times the change in power. Not every GPU averages.
	const lagS = engine.PowerAverageS / 2
	leastLagJ := min(0, lagS*(endLowW-startHighW))
	mostLagJ := max(0, lagS*(endHighW-startLowW))

	excessJ := last.Joules - first.Joules - integratedJ
	return excessJ < leastLagJ-slackJ || excessJ > mostLagJ+slackJ
}
