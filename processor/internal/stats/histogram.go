package stats

import (
	"cmp"
	"math"
	"slices"
)

// Histogram is the observations of a window, by bucket. The zero value has none.
type Histogram struct {
	buckets []bucket // by bound
}

// bucket counts the observations at or below its bound.
type bucket struct {
	bound float64
	count Amount
}

// usualBuckets is about what the engines' histograms have.
const usualBuckets = 24

// Add takes the increase of one bucket.
func (h *Histogram) Add(bound float64, count Amount) {
	if h.buckets == nil {
		h.buckets = make([]bucket, 0, usualBuckets)
	}

	place, found := h.find(bound)
	if !found {
		h.buckets = slices.Insert(h.buckets, place, bucket{bound, Unknown()})
	}
	h.buckets[place].count = h.buckets[place].count.Plus(count)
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
			sum.buckets = append(sum.buckets, bucket{ours.bound, ours.count.Plus(other.buckets[place].count)})
		}
	}
	return sum
}

// Empty reports whether it has no observation.
func (h Histogram) Empty() bool { return !(h.Count().Value > 0) }

// Count returns the number of observations.
func (h Histogram) Count() Amount {
	if place, found := h.find(math.Inf(1)); found {
		return h.buckets[place].count
	}
	return Unknown()
}

// Quantile returns the smallest observation that the share q of them do not exceed.
//
// Its value is where it lies if its bucket is filled evenly; in the last bucket that is infinite. Its bounds
// are the edges of the buckets that can hold it, whichever of the observations in doubt are the window's.
func (h Histogram) Quantile(q float64) Amount {
	if h.Empty() {
		return Unknown()
	}

	value := h.interpolate(q)
	all := h.Count()
	if math.IsInf(all.High, 1) { // the observations that were not seen may lie anywhere
		return WithoutBounds(value)
	}

	// It is lowest if, of those in doubt, only the small ones are the window's, and highest if only the large ones are.
	lowest := h.firstBucket(func(count Amount) bool {
		return count.High > 0 && reaches(count.High, all.Low-count.Low, q)
	})
	highest := h.firstBucket(func(count Amount) bool {
		return reaches(count.Low, all.High-count.High, q)
	})
	return Amount{Value: value, Low: h.lowerEdge(lowest), High: h.buckets[highest].bound}
}

// reaches reports whether the small observations are at least the share q of all.
func reaches(small, large, q float64) bool {
	const rounding = 1 - 1e-12
	return small >= q*(small+large)*rounding
}

// firstBucket returns the last if no other will do.
func (h Histogram) firstBucket(willDo func(count Amount) bool) int {
	for place, b := range h.buckets {
		if willDo(b.count) {
			return place
		}
	}
	return len(h.buckets) - 1
}

// lowerEdge takes observations to start from 0, unless a bound says otherwise.
func (h Histogram) lowerEdge(place int) float64 {
	switch {
	case place > 0:
		return h.buckets[place-1].bound
	case h.buckets[0].bound < 0:
		return math.Inf(-1)
	}
	return 0
}

func (h Histogram) interpolate(q float64) float64 {
	all := h.Count().Value
	place := h.firstBucket(func(count Amount) bool { return reaches(count.Value, all-count.Value, q) })

	var below float64
	for _, b := range h.buckets[:place] {
		below = max(below, b.count.Value) // a restart can leave a bucket below the one before
	}

	b, low := h.buckets[place], h.lowerEdge(place)
	return min(b.bound, low+(b.bound-low)*(q*all-below)/(b.count.Value-below))
}
