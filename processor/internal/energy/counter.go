package energy

import (
	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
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
	if m.Exporters == nil {
		return nil
	}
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
	leastJ, mostJ := soundCounts(gpu.Readings, span, seen.Before.DoubtS+seen.After.DoubtS)
	switch {
	case countedJ == 0 && span.To-span.From > counterAgeS:
		return one(reason.CounterStuck.Detailf("the energy counter of %s does not move, while its power adds up to %.0f J", gpu, integratedJ))
	case integratedJ > 0 && (countedJ < leastJ || countedJ > mostJ):
		return one(reason.CounterMismatch.Detailf("the energy counter of %s rose by %.0f J, and its power adds up to %.0f J (%+.0f%%)",
			gpu, countedJ, integratedJ, 100*(countedJ-integratedJ)/integratedJ))
	}
	return nil
}

// soundCounts returns the least and the most by which a sound counter rises over a span, whose length is known to doubtS.
func soundCounts(readings []audit.Reading, span window.Span, doubtS float64) (leastJ, mostJ float64) {
	startLowW, startHighW := extremes(readings, span.From-engine.PowerAverageS, span.From+engine.PowerAverageS)
	endLowW, endHighW := extremes(readings, span.To-engine.PowerAverageS, span.To+engine.PowerAverageS)
	integratedJ := integral(readings, span)

	// In a short span, the age of the two counts outweighs the tolerance.
	slackJ := max(counterTolerance*integratedJ, (counterAgeS+doubtS)*max(startHighW, endHighW))

	// The integral of a trailing average lags by half its length, times the change in power. Not every GPU averages.
	const lagS = engine.PowerAverageS / 2
	leastLagJ := min(0, lagS*(endLowW-startHighW))
	mostLagJ := max(0, lagS*(endHighW-startLowW))
	return integratedJ + leastLagJ - slackJ, integratedJ + mostLagJ + slackJ
}
