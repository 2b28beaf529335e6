package energy

import (
	"math"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
)

// lag is how late a source may serve a reading, and what the device can draw at a time that this hides.
type lag struct {
	seconds       float64
	leastW, mostW float64
}

// boundsThroughCache returns the bounds of a device whose readings come late.
//
// What it drew at a moment is served at some time in the seconds that follow, so it lies between the lowest and
// the highest reading of that time. Where the readings end too soon for that, or none is sure to have been taken
// inside the span, all that is known is what such a device can draw.
func boundsThroughCache(readings []audit.Reading, span window.Span, doubtS float64, cache lag) gpuBounds {
	seenUntil := readings[len(readings)-1].Unix - cache.seconds - doubtS
	if len(between(readings, span.From+doubtS+cache.seconds, span.To-doubtS)) == 0 {
		seenUntil = span.From
	}

	bounds := gpuBounds{lowW: math.Inf(1)}
	from := span.From
	for _, to := range stepsOf(readings, span) {
		lowW, highW := extremes(readings, from-doubtS, to+doubtS+cache.seconds)
		if to > seenUntil {
			lowW = min(lowW, cache.leastW)
			highW = max(highW, cache.mostW)
		}

		bounds.lowJ += lowW * (to - from)
		bounds.highJ += highW * (to - from)
		bounds.lowW = min(bounds.lowW, lowW)
		bounds.highW = max(bounds.highW, highW)
		from = to
	}
	return bounds
}

// stepsOf returns the times of the readings inside a span, and its end.
func stepsOf(readings []audit.Reading, span window.Span) (times []float64) {
	for _, reading := range between(readings, span.From, span.To) {
		times = append(times, reading.Unix)
	}
	return append(times, span.To)
}
