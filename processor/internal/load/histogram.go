package load

import (
	"maps"
	"math"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// histogram maps a bucket's upper bound to the observations at or below it.
type histogram map[float64]float64

// merged returns the sum of two histograms, at the bounds that both have.
func merged(a, b histogram) histogram {
	if a == nil {
		return b
	}
	sum := histogram{}
	for bound, count := range a {
		if other, both := b[bound]; both || b == nil {
			sum[bound] = count + other
		}
	}
	return sum
}

func (h histogram) count() float64 { return h[math.Inf(1)] }

// quantile returns the bounds of the bucket that holds quantile q, and the
// value if the bucket is filled evenly. The last bucket has only a lower bound.
func (h histogram) quantile(q float64) (value, low, high *float64) {
	if h.count() <= 0 {
		return nil, nil, nil
	}
	rank, lower, below := q*h.count(), 0.0, 0.0
	for _, upper := range slices.Sorted(maps.Keys(h)) {
		if h[upper] >= rank {
			return maybe.Ptr(lower + (upper-lower)*(rank-below)/(h[upper]-below)), maybe.Ptr(lower), maybe.Ptr(upper)
		}
		lower, below = upper, max(below, h[upper]) // a restart can leave a bucket below the one before
	}
	return nil, nil, nil
}

func latencies(of func(engine.Signal) histogram) (l schema.Latencies) {
	ttft, itl, e2e := of(engine.FirstToken), of(engine.BetweenTokens), of(engine.EndToEnd)
	l.TTFTP50S, l.TTFTP50LowS, l.TTFTP50HighS = ttft.quantile(0.5)
	l.TTFTP90S, l.TTFTP90LowS, l.TTFTP90HighS = ttft.quantile(0.9)
	l.TTFTP99S, l.TTFTP99LowS, l.TTFTP99HighS = ttft.quantile(0.99)
	l.ITLP50S, l.ITLP50LowS, l.ITLP50HighS = itl.quantile(0.5)
	l.ITLP90S, l.ITLP90LowS, l.ITLP90HighS = itl.quantile(0.9)
	l.ITLP99S, l.ITLP99LowS, l.ITLP99HighS = itl.quantile(0.99)
	l.E2EP50S, l.E2EP50LowS, l.E2EP50HighS = e2e.quantile(0.5)
	l.E2EP90S, l.E2EP90LowS, l.E2EP90HighS = e2e.quantile(0.9)
	l.E2EP99S, l.E2EP99LowS, l.E2EP99HighS = e2e.quantile(0.99)
	return l
}
