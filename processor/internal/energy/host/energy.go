package host

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Energy is the joules of a window, with all that keeps them from being measured.
type Energy struct {
	stats.Amount
	Limits []schema.Detail
}

func unknownFor(why schema.Detail) Energy {
	return Energy{Amount: stats.Unknown(), Limits: []schema.Detail{why}}
}

func (e *Energy) limit(why schema.Detail) {
	if !slices.Contains(e.Limits, why) {
		e.Limits = append(e.Limits, why)
	}
}

// severity returns the worst that its limits do to it.
func (e Energy) severity() (worst reason.Severity) {
	for _, limit := range e.Limits {
		worst = max(worst, reason.Of(limit.Code).ForHosts())
	}
	return worst
}

// checkBracket returns why readings from first to last do not hold a window, if they do not.
func checkBracket(name string, firstUnix, lastUnix float64, w *window.Window) (why schema.Detail, holds bool) {
	switch {
	case firstUnix > w.Start:
		return reason.HostNotCovered.Detailf("the first reading of %s comes %.1f s after the window starts", name, firstUnix-w.Start), false
	case lastUnix < w.End:
		return reason.HostNotCovered.Detailf("the last reading of %s comes %.1f s before the window ends", name, w.End-lastUnix), false
	}
	return schema.Detail{}, true
}

// gapFactor makes a gap of three intervals, and a little for the jitter of two missed ticks.
const gapFactor = 3.05

// longestStepS returns the time between two readings past which there is a gap.
func longestStepS(pace *stats.Pace) float64 {
	return max(schema.MaxSampleGapS, gapFactor*pace.IntervalS())
}
