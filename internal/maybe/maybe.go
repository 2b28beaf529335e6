// Package maybe carries unknown figures. Inside the processor an unknown is NaN,
// so that arithmetic passes it on; in tables and JSON it is null.
package maybe

import "math"

// Unknown is a figure without evidence.
var Unknown = math.NaN()

// Known reports whether v is a figure: not NaN, and not infinite.
func Known(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Ptr returns v for a table: nil unless it is known.
func Ptr(v float64) *float64 {
	if !Known(v) {
		return nil
	}
	return &v
}

// Of is the inverse of Ptr.
func Of[T int64 | float64](p *T) float64 {
	if p == nil {
		return Unknown
	}
	return float64(*p)
}

// Text returns a table's text, or "" for null.
func Text(p *string) string {
	if p == nil {
		return ""
	}
	return *p
}

// Add returns the sum of those of a and b that are known.
func Add(a, b float64) float64 { return either(a, b, a+b) }

// Max returns the larger of those of a and b that are known.
func Max(a, b float64) float64 { return either(a, b, max(a, b)) }

// Or returns a if it is known, else b.
func Or(a, b float64) float64 { return either(a, b, a) }

func either(a, b, both float64) float64 {
	switch {
	case !Known(a):
		return b
	case !Known(b):
		return a
	}
	return both
}
