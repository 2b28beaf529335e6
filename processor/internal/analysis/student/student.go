// Package student has the statistics of repeats: a mean with its interval, and Welch's test of two means.
package student

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"srtscope/internal/maybe"
)

// Significance is the level of the test. The interval holds the true mean in all but this share of cases.
const Significance = 0.05

// rounding is the share of a mean below which a difference comes from floating-point arithmetic.
const rounding = 1e-12

// Sample sums up some values. Without any, its Mean is NaN.
type Sample struct {
	N    int
	Mean float64
	// meanVariance is the square of the mean's standard error. It is NaN with fewer than two values.
	meanVariance float64
}

// Of sums up values, which are all known.
func Of(values []float64) Sample {
	n := len(values)
	switch {
	case n == 0:
		return Sample{Mean: maybe.Unknown, meanVariance: maybe.Unknown}
	case n == 1:
		return Sample{N: 1, Mean: values[0], meanVariance: maybe.Unknown}
	case slices.Min(values) == slices.Max(values): // a sum would round, and so make up a spread
		return Sample{N: n, Mean: values[0]}
	}

	mean, variance := stat.MeanVariance(values, nil)
	return Sample{N: n, Mean: mean, meanVariance: variance / float64(n)}
}

// Interval returns the 95% confidence interval of the mean. It is NaN with fewer than two values.
func (s Sample) Interval() (low, high float64) {
	if s.N < 2 {
		return maybe.Unknown, maybe.Unknown
	}

	t := studentsT(float64(s.N - 1)).Quantile(1 - Significance/2)
	margin := t * math.Sqrt(s.meanVariance)
	return s.Mean - margin, s.Mean + margin
}

// Welch returns the two-sided p-value of Welch's test, or NaN unless each sample has two values.
// Where neither has any spread, it is 1 for equal means and 0 for others.
func Welch(a, b Sample) float64 {
	difference := math.Abs(a.Mean - b.Mean)
	variance := a.meanVariance + b.meanVariance
	switch {
	case !maybe.Known(variance):
		return maybe.Unknown
	case difference <= rounding*math.Abs(a.Mean):
		return 1
	case variance == 0:
		return 0
	}

	// This is the Welch-Satterthwaite equation, in shares, whose squares cannot overflow.
	shareA := a.meanVariance / variance
	shareB := b.meanVariance / variance
	freedom := 1 / (shareA*shareA/float64(a.N-1) + shareB*shareB/float64(b.N-1))

	return 2 * studentsT(freedom).Survival(difference/math.Sqrt(variance))
}

func studentsT(freedom float64) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}
}
