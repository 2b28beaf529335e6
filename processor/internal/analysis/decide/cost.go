package decide

import (
	"math"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Prices are in any one currency. One of 0 is no part of the cost, so its figure is not needed.
type Prices struct {
	GPUHour float64
	KWh     float64
}

func (p Prices) given() bool { return p.GPUHour > 0 || p.KWh > 0 }

// readCost returns what a million output tokens cost. It has the worst grade of its parts, and their bounds.
func (p Prices) readCost(w *run.MeasuredWindow) reading {
	const (
		secondsPerHour = 3600
		wattsPerKW     = 1000
		million        = 1e6
	)

	tokensPerS := read(w, throughput)
	count := priced(w, gpus, p.GPUHour)
	power := priced(w, watts, p.KWh)
	formula := func(count, powerW, tokensPerS float64) float64 {
		perHour := count*p.GPUHour + powerW/wattsPerKW*p.KWh
		return perHour / (tokensPerS * secondsPerHour / million)
	}

	r := reading{
		value:       formula(count.value, power.value, tokensPerS.value),
		low:         maybe.Unknown,
		high:        maybe.Unknown,
		grade:       worseGrade(tokensPerS.grade, worseGrade(count.grade, power.grade)),
		fewRequests: tokensPerS.fewRequests,
	}
	for _, part := range []reading{tokensPerS, power} {
		if part.grade == schema.GradeInvalid {
			r.reasons = append(r.reasons, part.reasons...)
		}
	}

	if maybe.Known(tokensPerS.low) || maybe.Known(power.low) {
		slowest, fastest := tokensPerS.bounds()
		leastW, mostW := power.bounds()
		r.low = formula(count.value, leastW, maybe.Or(fastest, math.Inf(1)))
		r.high = formula(count.value, mostW, slowest)
	}
	return r
}

// priced returns a measured 0 for a figure that has no price.
func priced(w *run.MeasuredWindow, name string, price float64) reading {
	if price == 0 {
		return reading{low: maybe.Unknown, high: maybe.Unknown, grade: schema.GradeMeasured}
	}
	return read(w, name)
}
