package stats

import (
	"maps"
	"math"
	"slices"

	"srtscope/internal/maybe"
)

// Histogram is the observations of a window, by bucket.
type Histogram struct {
	atOrBelow map[float64]*Increase // by the bucket's upper bound
}

// Quantile is known only to lie in its bucket, from Low to High. Value is where
// it lies if the bucket is filled evenly. The last bucket has only Low.
type Quantile struct {
	Value, Low, High float64
}

// Add takes the rise of one bucket over an interval.
func (h *Histogram) Add(bound, rise float64, over Interval) {
	if h.atOrBelow == nil {
		h.atOrBelow = map[float64]*Increase{}
	}
	if h.atOrBelow[bound] == nil {
		h.atOrBelow[bound] = &Increase{}
	}
	h.atOrBelow[bound].Add(rise, over)
}

// Plus returns the sum of two histograms, at the bounds that both have.
func (h Histogram) Plus(other Histogram) Histogram {
	if h.atOrBelow == nil {
		return other
	}
	if other.atOrBelow == nil {
		return h
	}

	sum := Histogram{atOrBelow: map[float64]*Increase{}}
	for bound, ours := range h.atOrBelow {
		if theirs := other.atOrBelow[bound]; theirs != nil {
			sum.atOrBelow[bound] = &Increase{known: true, sum: ours.sum + theirs.sum, atBounds: ours.atBounds + theirs.atBounds}
		}
	}
	return sum
}

// Empty reports whether it has no observation.
func (h Histogram) Empty() bool { return h.count() <= 0 }

func (h Histogram) count() float64 {
	if all := h.atOrBelow[math.Inf(1)]; all != nil {
		return all.Value()
	}
	return 0
}

// Quantile returns the quantile q, from 0 to 1.
func (h Histogram) Quantile(q float64) Quantile {
	unknown := Quantile{maybe.Unknown, maybe.Unknown, maybe.Unknown}
	if h.Empty() {
		return unknown
	}

	rank := q * h.count()
	var low, below float64
	for _, high := range slices.Sorted(maps.Keys(h.atOrBelow)) {
		count := h.atOrBelow[high].Value()
		if count >= rank {
			value := low + (high-low)*(rank-below)/(count-below)
			return Quantile{value, low, high}
		}
		low = high
		below = max(below, count) // a restart can leave a bucket below the one before
	}
	return unknown
}
