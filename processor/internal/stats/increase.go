package stats

// Increase is the rise of a counter over a window. The zero value has seen nothing.
type Increase struct {
	Known bool

	// Inside is interpolated at the bounds. Before and After are the rest of the intervals that straddle them.
	Inside, Before, After float64
	// Sure is the rise in the intervals that lie wholly inside, and Doubtful that in the others which touch the window.
	Sure, Doubtful float64
	// Incomplete means that some of the counting was not seen.
	Incomplete bool
}

// Add takes the counter's rise over an interval.
func (c *Increase) Add(rise float64, over *Interval) {
	c.Known = true
	if over.sure {
		c.Inside += rise
		c.Sure += rise
		return
	}

	c.Inside += rise * over.inside
	c.Before += rise * over.before
	c.After += rise * over.after
	c.Doubtful += rise
}

// Edges is what one server shows of a window's bounds. It holds for all its counters.
type Edges struct {
	// QuietBefore and QuietAfter mean that it did no work beyond the interval that straddles a bound. All of that is then the window's.
	QuietBefore, QuietAfter bool
	// Incomplete means that it restarted, or may have worked for the window where it was not scraped.
	Incomplete bool
}

// Amount returns the increase.
func (c Increase) Amount(edges Edges) Amount {
	if !c.Known {
		return Unknown()
	}

	a := Amount{Value: c.Inside, Low: c.Sure, High: c.Sure + c.Doubtful}
	if edges.QuietBefore {
		a.Value += c.Before
	}
	if edges.QuietAfter {
		a.Value += c.After
	}
	a.Value = min(max(a.Value, a.Low), a.High) // they differ by rounding

	if c.Incomplete || edges.Incomplete {
		return a.withoutHigh()
	}
	return a
}
