package energy

import (
	"math"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
)

// The window is tried at shifts this far apart, or at maxShifts of them each way.
const (
	shiftStepS = 0.25
	maxShifts  = 16
)

// Any board draws between these, at a time of which nothing was read.
const (
	leastBoardW = 10
	mostBoardW  = 1500
)

// addBounds makes u an estimate. The window may be off by doubtS either way.
//
// Between two readings, power is taken to stay between them. The bounds leave out the sensor's own error.
func (u *Use) addBounds(doubtS float64, stale staleness) {
	for _, shiftS := range []float64{-doubtS, doubtS} {
		u.slid = append(u.slid, measure(u.fleet, shifted(u.span, shiftS)))
	}

	u.least, u.most = newUse(u.fleet, u.span), newUse(u.fleet, u.span)
	for _, gpu := range u.fleet {
		bounds := stale.boundsOf(gpu, u.span, doubtS)
		u.least.extremeW += bounds.lowW
		u.most.extremeW += bounds.highW
		u.least.joules[gpu.Device] = min(bounds.lowJ, u.joules[gpu.Device]) // they may differ by rounding alone
		u.most.joules[gpu.Device] = max(bounds.highJ, u.joules[gpu.Device])
	}
	u.least.isBound, u.most.isBound = true, true
}

// gpuBounds hold one GPU's energy over a span, and its power at any moment.
type gpuBounds struct {
	lowJ, highJ float64
	lowW, highW float64
}

func (s staleness) boundsOf(gpu GPU, span window.Span, doubtS float64) gpuBounds {
	if s.cache != nil {
		return boundsThroughCache(gpu.Readings, span, doubtS, lag{s.cache.CacheS, s.cache.LeastW, s.cache.MostW})
	}

	var b gpuBounds
	ageS := s.ageS[gpu.Device]
	b.lowW, b.highW = extremes(gpu.Readings, span.From-doubtS, span.To+doubtS+ageS)
	if s.unseen[gpu.Device] {
		b.lowW = min(b.lowW, leastBoardW)
		b.highW = max(b.highW, mostBoardW)
	}

	if ageS == 0 {
		b.lowJ, b.highJ = slidingBounds(gpu.Readings, span, doubtS)
	} else {
		b.lowJ = b.lowW * (span.To - span.From)
		b.highJ = b.highW * (span.To - span.From)
	}
	return b
}

func shifted(span window.Span, shiftS float64) window.Span {
	return window.Span{From: span.From + shiftS, To: span.To + shiftS}
}

// slidingBounds returns the least and the most joules of a span that may be off by doubtS.
func slidingBounds(readings []audit.Reading, span window.Span, doubtS float64) (lowJ, highJ float64) {
	shifts := min(int(math.Ceil(doubtS/shiftStepS)), maxShifts)
	lowJ, highJ = stepIntegrals(readings, span)

	for i := 1; i <= shifts; i++ {
		shiftS := doubtS * float64(i) / float64(shifts)
		for _, slid := range []window.Span{shifted(span, -shiftS), shifted(span, shiftS)} {
			low, high := stepIntegrals(readings, slid)
			lowJ = min(lowJ, low)
			highJ = max(highJ, high)
		}
	}
	return lowJ, highJ
}

// stepIntegrals holds power at the lower, and at the higher, of each two neighbouring readings. Outside the readings it holds the nearest.
func stepIntegrals(readings []audit.Reading, span window.Span) (lowJ, highJ float64) {
	near := around(readings, span.From, span.To)
	first, last := near[0], near[len(near)-1]
	beforeS := max(0, min(first.Unix, span.To)-span.From)
	afterS := max(0, span.To-max(last.Unix, span.From))

	lowJ = beforeS*first.Watts + afterS*last.Watts
	highJ = lowJ
	for i := 1; i < len(near); i++ {
		from, to := near[i-1], near[i]
		insideS := min(to.Unix, span.To) - max(from.Unix, span.From)
		lowJ += insideS * min(from.Watts, to.Watts)
		highJ += insideS * max(from.Watts, to.Watts)
	}
	return lowJ, highJ
}

// extremes returns the lowest and the highest reading around a stretch of time.
func extremes(readings []audit.Reading, from, to float64) (lowW, highW float64) {
	lowW, highW = math.Inf(1), math.Inf(-1)
	for _, reading := range around(readings, from, to) {
		lowW = min(lowW, reading.Watts)
		highW = max(highW, reading.Watts)
	}
	return lowW, highW
}
