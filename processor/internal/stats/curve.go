package stats

// Curve is a level that moves evenly between points, which are in order of time.
type Curve []Point

// Point is a level at one time.
type Point struct {
	Unix  float64
	Value float64
}

// Quantile returns the lowest level that the curve stays at or below for the share q of its time.
func (c Curve) Quantile(q float64) float64 {
	const halvings = 48 // down to a float's last digits

	low, high := c[0].Value, c[0].Value
	for _, point := range c {
		low = min(low, point.Value)
		high = max(high, point.Value)
	}

	wantS := q * (c[len(c)-1].Unix - c[0].Unix)
	for range halvings {
		middle := (low + high) / 2
		if c.secondsAtOrBelow(middle) >= wantS {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func (c Curve) secondsAtOrBelow(level float64) (seconds float64) {
	for i := 1; i < len(c); i++ {
		low, high := c[i-1].Value, c[i].Value
		if low > high {
			low, high = high, low
		}

		spanS := c[i].Unix - c[i-1].Unix
		if high <= level {
			seconds += spanS
		} else if low < level {
			seconds += spanS * (level - low) / (high - low)
		}
	}
	return seconds
}
