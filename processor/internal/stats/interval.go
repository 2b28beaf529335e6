// Package stats says what the signals, and each series, did in a window.
//
// The arithmetic is written once, in Increase, Amount, Mean, Histogram, Curve and Coverage.
// Servers, Series and GPUs apply it to the scrapes of a pass. docs/details/counting.md states the rules.
package stats

import (
	"iter"
	"math"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
)

// Interval is the time between two scrapes, as one window sees it. Counters are
// taken to rise, and levels to move, evenly from one scrape to the next.
type Interval struct {
	fromNS, toNS int64

	// The shares of it that lie before, inside and after the window. One that does not overlap the window has none.
	before, inside, after float64
	insideS               float64
	// sure means that it lies wholly inside, wherever within their doubt the bounds are.
	sure bool
}

// NewInterval takes an interval that touches w or the doubt around its bounds.
func NewInterval(fromNS, toNS int64, w *window.Window) *Interval {
	i := &Interval{fromNS: fromNS, toNS: toNS} // a function this short is inlined, so i can stay on the caller's stack
	i.place(w)
	return i
}

func (i *Interval) place(w *window.Window) {
	i.sure = i.fromNS >= w.StartNS+doubtNS(w) && i.toNS <= w.EndNS-doubtNS(w)

	insideFromNS := max(i.fromNS, w.StartNS)
	insideToNS := min(i.toNS, w.EndNS)
	if insideToNS > insideFromNS {
		length := float64(i.toNS - i.fromNS)
		i.before = float64(insideFromNS-i.fromNS) / length
		i.inside = float64(insideToNS-insideFromNS) / length
		i.after = float64(i.toNS-insideToNS) / length
		i.insideS = float64(insideToNS-insideFromNS) / 1e9
	}
}

func (i *Interval) lengthS() float64 { return float64(i.toNS-i.fromNS) / 1e9 }

func (i *Interval) overlaps() bool { return i.inside > 0 }

// middle says where the middle of the part inside the window lies in the interval, from 0 to 1.
func (i *Interval) middle() float64 { return i.before + i.inside/2 }

// doubtNS returns how far a window's bounds may be off. Bounds that were not placed are taken as they are.
func doubtNS(w *window.Window) int64 { return int64(maybe.Or(w.UncertaintyS, 0) * 1e9) }

// earliestNS returns a window's start, moved outward by its doubt.
func earliestNS(w *window.Window) int64 { return w.StartNS - doubtNS(w) }

// latestNS returns a window's end, moved outward by its doubt.
func latestNS(w *window.Window) int64 { return w.EndNS + doubtNS(w) }

func holds(w *window.Window, ns int64) bool { return ns >= w.StartNS && ns <= w.EndNS }

// windowFinder is an index of windows that knows their doubt.
type windowFinder struct {
	index          *window.Index
	largestDoubtNS int64
	empty          bool
}

func newWindowFinder(index *window.Index) windowFinder {
	f := windowFinder{index: index, empty: true}
	for w := range index.Overlapping(math.MinInt64, math.MaxInt64) {
		f.empty = false
		f.largestDoubtNS = max(f.largestDoubtNS, doubtNS(w))
	}
	return f
}

// touching yields the windows that may share time with an interval. They are those of one attempt, or of any if it is 0.
func (f windowFinder) touching(fromNS, toNS int64, attempt int) iter.Seq[*window.Window] {
	return func(yield func(*window.Window) bool) {
		for w := range f.index.Overlapping(fromNS-f.largestDoubtNS, toNS+f.largestDoubtNS) {
			ofAttempt := attempt == 0 || attempt == w.Attempt
			if ofAttempt && earliestNS(w) < toNS && latestNS(w) > fromNS && !yield(w) {
				return
			}
		}
	}
}
