package stats

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
)

// Coverage says how well one endpoint's scrapes cover a window.
type Coverage struct {
	// CoveredS is the time inside the window that lies in no gap.
	CoveredS float64
	// LongestS is the whole length of the longest interval that touches the window or its doubt, and LongestFromNS is when it began.
	LongestS      float64
	LongestFromNS int64

	// The intervals that were counted reach from fromNS to toNS.
	fromNS, toNS int64
	overlaps     bool
}

// Add takes the next interval. One longer than maxGapS is a gap.
func (c *Coverage) Add(interval *Interval, maxGapS float64) {
	if c.toNS == 0 {
		c.fromNS = interval.fromNS
	}
	c.fromNS = min(c.fromNS, interval.fromNS)
	c.toNS = max(c.toNS, interval.toNS)
	c.overlaps = c.overlaps || interval.overlaps()

	if interval.lengthS() <= maxGapS {
		c.CoveredS += interval.insideS
	}
	c.addLength(interval)
}

// addLength notes how long an interval is, also one in which nothing was counted.
func (c *Coverage) addLength(interval *Interval) {
	if interval.lengthS() > c.LongestS {
		c.LongestS = interval.lengthS()
		c.LongestFromNS = interval.fromNS
	}
}

// Brackets reports whether there is a scrape at or beyond each of the window's bounds.
func (c Coverage) Brackets(w *window.Window) bool {
	return c.overlaps && c.fromNS <= w.StartNS && c.toNS >= w.EndNS
}

// FaultOfScrapes judges an endpoint of which only the times of its scrapes are known, in order. It returns nil if they cover the time from start to end.
func FaultOfScrapes(timesNS []int64, startNS, endNS int64) *reason.Reason {
	afterStart, _ := slices.BinarySearch(timesNS, startNS+1)
	last, _ := slices.BinarySearch(timesNS, endNS)
	if afterStart == 0 || last == len(timesNS) {
		return reason.TargetNotBracketed
	}

	secondsBefore := func(i int) float64 { return float64(timesNS[i]-timesNS[i-1]) / 1e9 }
	var pace Pace
	for i := 1; i < min(len(timesNS), paceIntervals); i++ {
		pace.Add(secondsBefore(i))
	}

	for i := afterStart; i <= last; i++ {
		if secondsBefore(i) > MaxGapIntervals*pace.IntervalS() {
			return reason.ScrapeGap
		}
	}
	return nil
}
