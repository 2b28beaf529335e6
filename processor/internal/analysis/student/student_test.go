package student

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	three = []float64{271, 259, 210}
	two   = []float64{236, 240.5}
	tight = []float64{1.02, 0.98, 1.01, 1.0, 0.99, 1.03, 0.97}
	wide  = []float64{1.3, 0.9, 2.2, 1.7}
)

// The expected values are those of SciPy 1.18: stats.t.interval, with stats.sem.
func TestIntervalsEqualSciPys(t *testing.T) {
	for _, c := range []struct {
		values    []float64
		low, high float64
	}{
		{three, 166.38890811226685, 326.94442522106647},
		{two, 209.66103934360694, 266.83896065639306},
		{tight, 0.9800210483970859, 1.019978951602914},
		{wide, 0.6402360455664878, 2.4097639544335125},
	} {
		low, high := Of(c.values).Interval()
		assert.InEpsilon(t, c.low, low, 1e-10)
		assert.InEpsilon(t, c.high, high, 1e-10)
	}
}

// The expected values are those of SciPy 1.18: stats.ttest_ind, with equal_var=False.
func TestPValuesEqualSciPys(t *testing.T) {
	for _, c := range []struct {
		a, b []float64
		p    float64
	}{
		{three, two, 0.6970017742174268},
		{tight, wide, 0.15536697590631696},
		{three, tight, 0.0057185650234789255},
		{[]float64{5, 5, 5}, []float64{5.5, 6, 7.25}, 0.13827251556786088},
	} {
		assert.InEpsilon(t, c.p, Welch(Of(c.a), Of(c.b)), 1e-10)
		assert.InEpsilon(t, c.p, Welch(Of(c.b), Of(c.a)), 1e-10)
	}
}

func TestValuesWithoutSpreadGiveNoNaN(t *testing.T) {
	tenths := Of([]float64{0.1, 0.1, 0.1})
	low, high := tenths.Interval()
	assert.Equal(t, []float64{0.1, 0.1, 0.1}, []float64{low, tenths.Mean, high})

	assert.Equal(t, 1.0, Welch(tenths, Of([]float64{0.1, 0.1})))
	assert.Equal(t, 1.0, Welch(Of([]float64{0, 0}), Of([]float64{0, 0})))
	assert.Equal(t, 0.0, Welch(tenths, Of([]float64{0.2, 0.2})))

	next := math.Nextafter(0.1, 1)
	assert.Equal(t, 1.0, Welch(tenths, Of([]float64{next, next})), "rounding is no difference")
}

func TestOneValueHasNoIntervalAndNoTest(t *testing.T) {
	one := Of([]float64{3})
	low, high := one.Interval()

	assert.Equal(t, 3.0, one.Mean)
	for _, unknown := range []float64{low, high, Welch(one, Of(three)), Welch(Of(three), Of(nil)), Of(nil).Mean} {
		assert.True(t, math.IsNaN(unknown))
	}
}

func TestOnePairInTwentyOfOneDistributionIsCalledDifferent(t *testing.T) {
	const pairs = 10000
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) Sample {
		values := make([]float64, n)
		for i := range values {
			values[i] = 100 + 5*random.NormFloat64()
		}
		return Of(values)
	}

	for _, sizes := range [][2]int{{5, 5}, {4, 9}, {20, 12}} {
		var different, missed float64
		for range pairs {
			a := draw(sizes[0])
			if Welch(a, draw(sizes[1])) < Significance {
				different++
			}
			if low, high := a.Interval(); low > 100 || high < 100 {
				missed++
			}
		}
		// A share of 10,000 has a standard error of 0.002, and the test is only approximate for small sizes.
		assert.InDelta(t, 0.05, different/pairs, 0.01, "sizes %v", sizes)
		assert.InDelta(t, 0.05, missed/pairs, 0.01, "intervals of size %d that miss the true mean", sizes[0])
	}
}
