package stats

import (
	"cmp"
	"math"
	"slices"

	"srtscope/internal/maybe"
)

// Histogram is the observations of a window, by bucket.
type Histogram struct {
	buckets []bucket // by bound
}

// bucket counts the observations at or below its bound.
type bucket struct {
	bound float64
	count Increase
}

// Quantile is known only to lie in its bucket, from Low to High. Value is where
// it lies if the bucket is filled evenly. The last bucket has only Low.
type Quantile struct {
	Value, Low, High float64
}

// Add takes the rise of one bucket over an interval.
func (h *Histogram) Add(bound, rise float64, over Interval) {
	place, found := h.find(bound)
	if !found {
		h.buckets = slices.Insert(h.buckets, place, bucket{bound: bound})
	}
	h.buckets[place].count.Add(rise, over)
}

func (h Histogram) find(bound float64) (place int, found bool) {
	return slices.BinarySearchFunc(h.buckets, bound, func(b bucket, bound float64) int { return cmp.Compare(b.bound, bound) })
}

// Plus returns the sum of two histograms, at the bounds that both have.
func (h Histogram) Plus(other Histogram) Histogram {
	if h.buckets == nil {
		return other
	}
	if other.buckets == nil {
		return h
	}

	sum := Histogram{buckets: make([]bucket, 0, len(h.buckets))}
	for _, ours := range h.buckets {
		if place, found := other.find(ours.bound); found {
			sum.buckets = append(sum.buckets, bucket{ours.bound, ours.count.plus(other.buckets[place].count)})
		}
	}
	return sum
}

// Empty reports whether it has no observation.
func (h Histogram) Empty() bool { return h.count() <= 0 }

func (h Histogram) count() float64 {
	if place, found := h.find(math.Inf(1)); found {
		return h.buckets[place].count.Value()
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
	for _, b := range h.buckets {
		count := b.count.Value()
		if count >= rank {
			value := low + (b.bound-low)*(rank-below)/(count-below)
			return Quantile{value, low, b.bound}
		}
		low = b.bound
		below = max(below, count) // a restart can leave a bucket below the one before
	}
	return unknown
}
