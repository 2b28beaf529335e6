package energy

import (
	"math"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

// Gauge gives the integral and the bounds of a GPU to the watts of anything else, such as a CPU or a node.
type Gauge struct {
	readings []audit.Reading
	// These are of the whole run.
	refreshS      float64
	leastW, mostW float64
}

// NewGauge takes at least two readings, by time.
func NewGauge(readings []audit.Reading) *Gauge {
	g := &Gauge{readings: readings, refreshS: measureRefresh(readings).periodS}
	g.leastW, g.mostW = extremes(readings, math.Inf(-1), math.Inf(1))
	return g
}

// IsStale reports whether too few of the readings in a window change.
func (g *Gauge) IsStale(w *window.Window) bool {
	_, stale := changes(between(g.readings, w.Start, w.End))
	return stale
}

// Joules returns the energy in a window. Each reading may tell of any time in the lagS before it.
func (g *Gauge) Joules(w *window.Window, lagS float64) stats.Amount {
	span := spanOf(w)
	if g.IsStale(w) {
		lagS += g.refreshS
	}

	var lowJ, highJ float64
	if lagS == 0 {
		lowJ, highJ = slidingBounds(g.readings, span, w.UncertaintyS)
	} else {
		bounds := boundsThroughCache(g.readings, span, w.UncertaintyS, lag{lagS, g.leastW, g.mostW})
		lowJ, highJ = bounds.lowJ, bounds.highJ
	}

	joules := integral(g.readings, span)
	return stats.Amount{Value: joules, Low: min(lowJ, joules), High: max(highJ, joules)}
}
