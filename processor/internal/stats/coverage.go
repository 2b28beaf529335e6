package stats

// Coverage says how well one endpoint's scrapes cover a window.
type Coverage struct {
	// CoveredS is the time that lies in no gap.
	CoveredS float64
	// LongestS is the longest time inside the window without a scrape, and LongestFromNS is when it began.
	LongestS      float64
	LongestFromNS int64

	holdsStart, holdsEnd bool
}

// Add takes the next interval. One longer than maxGapS is a gap.
func (c *Coverage) Add(interval Interval, maxGapS float64) {
	c.holdsStart = c.holdsStart || interval.holdsStart
	c.holdsEnd = c.holdsEnd || interval.holdsEnd

	insideS := interval.insideS()
	if interval.lengthS() <= maxGapS {
		c.CoveredS += insideS
	}
	if insideS > c.LongestS {
		c.LongestS = insideS
		c.LongestFromNS = interval.insideFromNS
	}
}

// Brackets reports whether there is a scrape at or beyond each of the window's bounds.
func (c Coverage) Brackets() bool { return c.holdsStart && c.holdsEnd }
