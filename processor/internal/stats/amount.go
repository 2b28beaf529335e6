package stats

import (
	"math"

	"srtscope/internal/maybe"
)

// Amount is a number whose true value lies from Low to High. What is unknown is NaN,
// and an amount with no upper bound has an infinite High.
type Amount struct {
	Value, Low, High float64
}

// Unknown returns an amount of which nothing is known.
func Unknown() Amount { return WithoutBounds(maybe.Unknown) }

// WithoutBounds returns an amount that has only a value.
func WithoutBounds(value float64) Amount { return Amount{value, maybe.Unknown, maybe.Unknown} }

// Exactly returns an amount that is not in doubt.
func Exactly(value float64) Amount { return Amount{value, value, value} }

// Known reports whether the amount has a value.
func (a Amount) Known() bool { return maybe.Known(a.Value) }

// Or returns a if it is known, else b.
func (a Amount) Or(b Amount) Amount {
	if a.Known() {
		return a
	}
	return b
}

// Plus returns the sum of those of a and b that are known.
func (a Amount) Plus(b Amount) Amount {
	if !a.Known() || !b.Known() {
		return a.Or(b)
	}
	return Amount{a.Value + b.Value, a.Low + b.Low, a.High + b.High}
}

// Minus returns a less b.
func (a Amount) Minus(b Amount) Amount {
	return Amount{a.Value - b.Value, a.Low - b.High, a.High - b.Low}
}

// Over divides amounts that are not negative. It is unknown if b is 0.
func (a Amount) Over(b Amount) Amount {
	ratio := Amount{a.Value / b.Value, a.Low / b.High, a.High / b.Low}
	if !ratio.Known() {
		return Unknown()
	}
	if a.High == 0 { // even if b may be 0
		ratio.High = 0
	}
	return ratio
}

// Per divides by a number that is above 0, and not in doubt.
func (a Amount) Per(number float64) Amount { return a.Over(Exactly(number)) }

func (a Amount) withoutHigh() Amount {
	a.High = math.Inf(1)
	return a
}
