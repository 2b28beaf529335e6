package window

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"srtscope/schema"
)

// Index finds the windows of a time. Their bounds must not change while it is used.
type Index struct {
	byStart []*Window // the bounded ones
	reachNS []int64   // the latest end among byStart[:i+1]
}

// NewIndex returns an index of those of the windows that have bounds.
func NewIndex(windows []*Window) *Index {
	index := &Index{}
	for _, w := range windows {
		if w.Bounded() {
			index.byStart = append(index.byStart, w)
		}
	}
	slices.SortStableFunc(index.byStart, func(a, b *Window) int { return cmp.Compare(a.StartNS, b.StartNS) })

	reach := int64(math.MinInt64)
	for _, w := range index.byStart {
		reach = max(reach, w.EndNS)
		index.reachNS = append(index.reachNS, reach)
	}
	return index
}

// Overlapping yields the windows that start before toNS and end after fromNS, the latest first.
func (x *Index) Overlapping(fromNS, toNS int64) iter.Seq[*Window] {
	return func(yield func(*Window) bool) {
		started := sort.Search(len(x.byStart), func(i int) bool { return x.byStart[i].StartNS >= toNS })
		for i := started - 1; i >= 0 && x.reachNS[i] > fromNS; i-- {
			if w := x.byStart[i]; w.EndNS > fromNS && !yield(w) {
				return
			}
		}
	}
}

// Holds reports whether any window has start <= time < end.
func (x *Index) Holds(timestampNS int64) bool {
	for range x.Overlapping(timestampNS, timestampNS+1) {
		return true
	}
	return false
}

// At returns the identity of the window with start <= time < end; of several, the latest to start.
func (x *Index) At(timestampNS int64) schema.InWindow {
	for w := range x.Overlapping(timestampNS, timestampNS+1) {
		return w.InWindow
	}
	return schema.InWindow{}
}
