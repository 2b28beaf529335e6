package stats

import "srtscope/internal/maybe"

// Extremes is the least and the greatest of some readings. The zero value has seen nothing.
type Extremes struct {
	Seen            bool
	Least, Greatest float64
}

// Add takes a reading, and passes over one that is unknown.
func (e *Extremes) Add(value float64) {
	switch {
	case !maybe.Known(value):
	case !e.Seen:
		*e = Extremes{Seen: true, Least: value, Greatest: value}
	case value < e.Least:
		e.Least = value
	case value > e.Greatest:
		e.Greatest = value
	}
}

// Merge takes all the readings of others.
func (e *Extremes) Merge(others Extremes) {
	e.Add(others.Min())
	e.Add(others.Max())
}

// Min returns the least reading, or NaN.
func (e Extremes) Min() float64 { return e.ifSeen(e.Least) }

// Max returns the greatest reading, or NaN.
func (e Extremes) Max() float64 { return e.ifSeen(e.Greatest) }

func (e Extremes) ifSeen(value float64) float64 {
	if !e.Seen {
		return maybe.Unknown
	}
	return value
}
