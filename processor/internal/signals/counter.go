package signals

// Counter follows the readings of one cumulative series. The zero value is at 0.
type Counter struct {
	last float64
	// hasFallen is set for some readings after one that no restart explains.
	hasFallen bool
	fall      fall
}

// Step says how a counter came to its reading.
type Step int

// The steps.
const (
	Rose  Step = iota // or it stayed
	Reset             // it began again from 0, and what it counted just before is lost
	Odd               // the reading is negative, a little lower than the last, or back where it was before a fall
)

// fall is a reading that was lower than the one before.
type fall struct {
	from, to float64
	age      int // in readings
}

// fallMemory is how many readings after a fall can still be the way back. No server that loads a model restarts twice in that time.
const fallMemory = 30

// isUndoneBy reports whether one step goes most of the way back, and ends where the counter was or higher.
func (f *fall) isUndoneBy(from, to float64) bool {
	return to >= f.from && to-from >= (f.from-f.to)/2
}

// Next takes a reading, and returns the rise since the last. restarted says that its process restarted in between.
func (c *Counter) Next(value float64, restarted bool) (rise float64, step Step) {
	if value < c.last || c.hasFallen {
		return c.nextAfterFall(value, restarted)
	}
	rise = value - c.last
	c.last = value
	return rise, Rose
}

// IsAt reports whether it stands at value, with no fall in mind. Until it falls, Next then gives plain differences.
func (c *Counter) IsAt(value float64) bool { return c.last == value && !c.hasFallen }

func (c *Counter) nextAfterFall(value float64, restarted bool) (rise float64, step Step) {
	if value < 0 {
		return 0, Odd
	}
	before := c.last
	c.last = value

	switch {
	case value < before && restarted:
		c.hasFallen = false
		return value, Reset
	case value < before:
		c.hasFallen = true
		c.fall = fall{from: before, to: value}
		if isDeepFall(before, value) {
			return value, Reset
		}
		return 0, Odd
	case c.fall.isUndoneBy(before, value):
		rise = value - c.fall.from
		c.hasFallen = false
		return rise, Odd
	}

	c.fall.age++
	c.hasFallen = c.fall.age <= fallMemory && value < c.fall.from
	return value - before, Rose
}

// isDeepFall reports whether a counter may have begun again from 0.
func isDeepFall(before, after float64) bool { return after < before/2 }
