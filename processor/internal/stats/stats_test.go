package stats

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/window"
)

// interval is seen by a window from 1 s to 5 s.
func interval(fromS, toS int64) Interval {
	w := window.New(1)
	w.SetBounds(window.Span{From: 1, To: 5}, "", 0)
	return NewInterval(fromS*1e9, toS*1e9, w)
}

func TestWhatHasSeenNothingIsUnknown(t *testing.T) {
	for _, value := range []float64{Increase{}.Value(), Mean{}.Value(), Histogram{}.Quantile(0.5).Low} {
		assert.True(t, math.IsNaN(value))
	}
	assert.False(t, Coverage{}.Brackets())
}

func TestAnIncreaseIsInterpolatedAtBothBounds(t *testing.T) {
	var c Increase
	c.Add(10, interval(0, 2)) // half of it
	c.Add(7, interval(2, 4))
	c.Add(40, interval(4, 8)) // a quarter of it

	assert.Equal(t, 5.0+7+10, c.Value())
	assert.Equal(t, 10.0+40, c.AtBounds())
}

func TestAMeanIsOverTheTimeInsideTheWindow(t *testing.T) {
	var m Mean
	m.AddLevel(0, 8, interval(0, 2))  // from 4 to 8, for 1 s
	m.AddLevel(8, 16, interval(2, 6)) // from 8 to 14, for 3 s

	assert.Equal(t, (6.0*1+11*3)/4, m.Value())
}

func TestCoverageLeavesOutGaps(t *testing.T) {
	var c Coverage
	c.Add(interval(0, 2), 3)
	assert.False(t, c.Brackets())

	c.Add(interval(2, 9), 3)
	assert.True(t, c.Brackets())
	assert.Equal(t, 1.0, c.CoveredS)
	assert.Equal(t, 3.0, c.LongestS)
	assert.EqualValues(t, 2e9, c.LongestFromNS)
}

func histogram(atOrBelow map[float64]float64) (h Histogram) {
	for bound, count := range atOrBelow {
		h.Add(bound, count, interval(2, 3))
	}
	return h
}

func TestAQuantileLiesInItsBucket(t *testing.T) {
	h := histogram(map[float64]float64{1: 10, 3: 90, math.Inf(1): 100})
	assert.Equal(t, Quantile{Value: 2, Low: 1, High: 3}, h.Quantile(0.5))
	assert.Equal(t, Quantile{Value: math.Inf(1), Low: 3, High: math.Inf(1)}, h.Quantile(0.99))
}

func TestHistogramsAddUpAtTheBoundsThatBothHave(t *testing.T) {
	a := histogram(map[float64]float64{1: 10, 4: 10, math.Inf(1): 10})
	b := histogram(map[float64]float64{2: 0, 4: 30, math.Inf(1): 30})

	assert.Equal(t, Quantile{Value: 1, Low: 0, High: 4}, a.Plus(b).Quantile(0.25))
	assert.Equal(t, a, a.Plus(Histogram{}))
	assert.Equal(t, a, Histogram{}.Plus(a))
}

func TestACurvesQuantileIsByTime(t *testing.T) {
	// It stays at 100 for 6 s, and then rises to 500 in 4 s.
	curve := Curve{{0, 100}, {6, 100}, {10, 500}}
	assert.InDelta(t, 100, curve.Quantile(0.5), 1e-9)
	assert.InDelta(t, 400, curve.Quantile(0.9), 1e-9)
}
