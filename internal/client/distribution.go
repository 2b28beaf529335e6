package client

import (
	"math"
	"slices"
)

// distribution is some latencies, in seconds.
type distribution interface {
	count() int
	mean() float64
	// at returns the value that has a rank, from 0 for the lowest.
	at(rank int) float64
}

// percentile interpolates linearly between the two nearest ranks, as NumPy does. It is NaN if there is no value.
func percentile(d distribution, percent float64) float64 {
	if d.count() == 0 {
		return math.NaN()
	}
	rank, fraction := math.Modf(percent / 100 * float64(d.count()-1))
	below := d.at(int(rank))
	above := d.at(min(int(rank)+1, d.count()-1))
	return below + (above-below)*fraction
}

// sorted is a distribution that has each value.
type sorted []float64

func sortInPlace(values []float64) sorted {
	slices.Sort(values)
	return values
}

func (s sorted) count() int { return len(s) }

func (s sorted) at(rank int) float64 { return s[rank] }

func (s sorted) mean() float64 {
	var sum float64
	for _, value := range s {
		sum += value
	}
	return sum / float64(len(s))
}

// A bucket holds the values that share an exponent and the first 12 bits of their mantissa, so
// it is under 0.025% wide. The first and the last also hold all beyond 60 ns and 18 hours.
const (
	bucketShift = 52 - 12
	firstBucket = (1023 - 24) << 12
	lastBucket  = (1023 + 16) << 12
)

// bucketed is a distribution of any number of values, in a fixed 2.6 MB.
type bucketed struct {
	buckets [lastBucket - firstBucket + 1]bucket
	total   bucket
}

type bucket struct {
	count int
	sum   float64
}

func (b *bucket) add(value float64) {
	b.count++
	b.sum += value
}

func (b bucket) mean() float64 { return b.sum / float64(b.count) }

func (b *bucketed) add(value float64) {
	place := int64(math.Float64bits(value)) >> bucketShift
	b.buckets[min(max(place, firstBucket), lastBucket)-firstBucket].add(value)
	b.total.add(value)
}

func (b *bucketed) count() int { return b.total.count }

func (b *bucketed) mean() float64 { return b.total.mean() }

func (b *bucketed) at(rank int) float64 {
	for _, bucket := range b.buckets[:] {
		if rank < bucket.count {
			return bucket.mean()
		}
		rank -= bucket.count
	}
	return math.NaN()
}
