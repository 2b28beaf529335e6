// Package stats says what the signals did in a window.
//
// The arithmetic is written once, in Increase, Mean, Histogram, Curve and Coverage.
// The zero value of the first three has seen nothing, and gives NaN. Servers and GPUs
// apply it to the scrapes of a pass.
package stats

import "srtscope/internal/window"

// Interval is the time between two scrapes, as one window sees it. Counters are
// taken to rise, and levels to move, evenly from one scrape to the next.
type Interval struct {
	// The whole of it, and the part that lies inside the window.
	fromNS, toNS             int64
	insideFromNS, insideToNS int64

	holdsStart, holdsEnd bool
}

// NewInterval takes an interval that shares time with w.
func NewInterval(fromNS, toNS int64, w *window.Window) Interval {
	return Interval{
		fromNS:       fromNS,
		toNS:         toNS,
		insideFromNS: max(fromNS, w.StartNS),
		insideToNS:   min(toNS, w.EndNS),
		holdsStart:   fromNS <= w.StartNS,
		holdsEnd:     toNS >= w.EndNS,
	}
}

func (i Interval) lengthS() float64 { return float64(i.toNS-i.fromNS) / 1e9 }

func (i Interval) insideS() float64 { return float64(i.insideToNS-i.insideFromNS) / 1e9 }

// share is the part of the interval that lies inside the window, from 0 to 1.
func (i Interval) share() float64 { return i.insideS() / i.lengthS() }

// middle says where the middle of that part lies in the interval, from 0 to 1.
func (i Interval) middle() float64 {
	start := i.insideFromNS - i.fromNS
	end := i.insideToNS - i.fromNS
	return float64(start+end) / 2 / float64(i.toNS-i.fromNS)
}
