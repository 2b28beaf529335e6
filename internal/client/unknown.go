package client

import (
	"math"
)

// An unknown number is nil in a Result, and NaN in arithmetic.

// orNaN returns NaN for nil.
func orNaN(number *float64) float64 {
	if number == nil {
		return math.NaN()
	}
	return *number
}

// finite returns nil for NaN and the infinities.
func finite(number float64) *float64 {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}

// positive returns nil unless the number is above 0.
func positive(number *float64) *float64 {
	if number == nil || *number <= 0 {
		return nil
	}
	return number
}
