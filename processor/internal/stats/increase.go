package stats

import "srtscope/internal/maybe"

// Increase is the rise of a counter over a window.
type Increase struct {
	known    bool
	sum      float64
	atBounds float64
}

// Add takes the counter's rise over an interval.
func (c *Increase) Add(rise float64, over Interval) {
	share := over.share()
	c.known = true
	c.sum += rise * share
	if share < 1 {
		c.atBounds += rise
	}
}

func (c Increase) plus(other Increase) Increase {
	return Increase{known: c.known || other.known, sum: c.sum + other.sum, atBounds: c.atBounds + other.atBounds}
}

// Value returns the increase, interpolated at the window's bounds.
func (c Increase) Value() float64 {
	if !c.known {
		return maybe.Unknown
	}
	return c.sum
}

// AtBounds returns the whole rise in the intervals that straddle a bound. Any part of it may belong to the window.
func (c Increase) AtBounds() float64 { return c.atBounds }
