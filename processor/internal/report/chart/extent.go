package chart

import (
	"math"

	"srtscope/processor/internal/run"
)

// period is a stretch of time. It is empty if it ends before it starts.
type period struct{ startNS, endNS int64 }

func emptyPeriod() period { return period{math.MaxInt64, math.MinInt64} }

func (p period) isEmpty() bool { return p.startNS > p.endNS }

func (p period) overlaps(other period) bool {
	return p.startNS <= other.endNS && other.startNS <= p.endNS
}

// with returns p grown to hold a time, if that is known.
func (p period) with(fromNS, toNS *int64) period {
	if fromNS == nil || toNS == nil {
		return p
	}
	return period{min(p.startNS, *fromNS), max(p.endNS, *toNS)}
}

// extent returns the time that the page shows: that of all scrapes and power readings, else that of the windows, else 0.
//
// One power log may span many runs, so the page of each has only its own scrapes and windows.
// A log that misses those is shown whole, since that is the evidence of a wrong time zone.
func extent(r *run.Run, gpus []run.GPU) (startNS, endNS int64) {
	recorded := emptyPeriod().with(r.Summary.StartNS, r.Summary.EndNS)
	own := recorded
	for _, w := range r.Windows {
		own = own.with(w.StartNS, w.EndNS)
	}

	readings := emptyPeriod()
	for _, gpu := range gpus {
		readings = readings.with(&gpu.FirstNS, &gpu.LastNS)
	}

	shown := recorded.with(&readings.startNS, &readings.endNS)
	if shown.isEmpty() || (run.IsFromPowerLog(r.Summary) && readings.overlaps(own)) {
		shown = own
	}

	if shown.isEmpty() {
		return 0, 0
	}
	return shown.startNS, shown.endNS
}
