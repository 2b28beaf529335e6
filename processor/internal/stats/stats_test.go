package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/window"
)

func windowOf(from, to, doubtS float64) *window.Window {
	w := window.New(1)
	w.SetBounds(window.Span{From: from, To: to}, "", doubtS)
	return w
}

// interval is seen by a window from 1 s to 5 s.
func interval(fromS, toS int64) *Interval { return NewInterval(fromS*1e9, toS*1e9, windowOf(1, 5, 0)) }

func TestWhatHasSeenNothingIsUnknown(t *testing.T) {
	for _, value := range []float64{Increase{}.Amount(Edges{}).Low, Mean{}.Value(), Extremes{}.Max(), Histogram{}.Quantile(0.5).Low} {
		assert.True(t, math.IsNaN(value))
	}
	assert.False(t, Coverage{}.Brackets(windowOf(1, 5, 0)))
}

func TestAnIncreaseIsInterpolatedAtBothBounds(t *testing.T) {
	var c Increase
	c.Add(10, interval(0, 2)) // half of it
	c.Add(7, interval(2, 4))
	c.Add(40, interval(4, 8)) // a quarter of it

	assert.Equal(t, Amount{5 + 7 + 10, 7, 57}, c.Amount(Edges{}))
	assert.Equal(t, Amount{10 + 7 + 10, 7, 57}, c.Amount(Edges{QuietBefore: true}))
	assert.Equal(t, Amount{5 + 7 + 40, 7, math.Inf(1)}, c.Amount(Edges{QuietAfter: true, Incomplete: true}))
}

func TestDoubtMovesTheBoundsInwardAndOutward(t *testing.T) {
	w := windowOf(3, 9, 1.5)
	var c Increase
	for second := int64(1); second < 11; second++ {
		c.Add(1, NewInterval(second*1e9, (second+1)*1e9, w))
	}
	assert.Equal(t, Amount{6, 2, 10}, c.Amount(Edges{}), "from 5 s to 7 s is sure")
}

func TestABusyServerThatWasNotSeenThroughTheDoubtLeavesNoUpperBound(t *testing.T) {
	seen := func(fromS, toS int64, idle bool) Edges {
		s := serverWindow{window: windowOf(3, 9, 1.5), start: edge{idleAtLimit: idle}, end: edge{idleAtLimit: idle}}
		s.coverage = Coverage{fromNS: fromS * 1e9, toNS: toS * 1e9}
		return s.findEdges()
	}
	assert.False(t, seen(1, 11, false).Incomplete)
	assert.True(t, seen(2, 11, false).Incomplete)
	assert.True(t, seen(1, 10, false).Incomplete)
	assert.False(t, seen(2, 10, true).Incomplete)
}

func TestArithmeticKeepsTheTruthWithinItsBounds(t *testing.T) {
	a, b := Amount{6, 4, 8}, Amount{2, 1, 4}
	assert.Equal(t, Amount{8, 5, 12}, a.Plus(b))
	assert.Equal(t, Amount{4, 0, 7}, a.Minus(b))
	assert.Equal(t, Amount{3, 1, 8}, a.Over(b))

	assert.Equal(t, a, Unknown().Plus(a))
	assert.False(t, a.Over(Amount{0, 0, 1}).Known())
	assert.Equal(t, Exactly(0), Exactly(0).Over(Amount{1, 0, 2}))
}

// Here the bounds are in doubt, and the true ones lie anywhere within that.
func TestTheTruthLiesWithinTheBoundsOfAWindowInDoubt(t *testing.T) {
	bounds := []float64{1, 2, 4, 8, math.Inf(1)}
	random := rand.New(rand.NewPCG(1, 2))

	for trial := range 3000 {
		doubtS := 2 * random.Float64()
		w := windowOf(10+random.Float64(), 11+10*random.Float64(), doubtS)
		trueStart, trueEnd := w.Start+doubtS*(2*random.Float64()-1), w.End+doubtS*(2*random.Float64()-1)
		finder := newWindowFinder(window.NewIndex([]*window.Window{w}))

		buckets := make([]Increase, len(bounds))
		var inWindow []float64
		for from := 0.0; from < 30; {
			to := from + 0.1 + 2*random.ExpFloat64()*random.Float64()
			counts := make([]float64, len(bounds))
			for range random.IntN(4) {
				value, at := 3*random.ExpFloat64(), from+(to-from)*random.Float64()
				if at > trueStart && at <= trueEnd {
					inWindow = append(inWindow, value)
				}
				first, _ := slices.BinarySearch(bounds, value)
				for i := range counts[first:] {
					counts[first+i]++
				}
			}

			for range finder.touching(int64(from*1e9), int64(to*1e9), 0) {
				for i, count := range counts {
					buckets[i].Add(count, NewInterval(int64(from*1e9), int64(to*1e9), w))
				}
			}
			from = to
		}

		var h Histogram
		edges := Edges{QuietBefore: random.IntN(2) == 0, QuietAfter: random.IntN(2) == 0}
		for i, bound := range bounds {
			h.Add(bound, buckets[i].Amount(edges))
		}
		requireWithin(t, float64(len(inWindow)), h.Count(), trial)

		slices.Sort(inWindow)
		for _, percent := range []int{50, 90, 99} {
			if len(inWindow) > 0 && !h.Empty() {
				requireWithin(t, inWindow[(percent*len(inWindow)+99)/100-1], h.Quantile(float64(percent)/100), trial)
			}
		}
	}
}

func requireWithin(t *testing.T, truth float64, a Amount, trial int) {
	for _, number := range []float64{truth, a.Value} {
		require.True(t, number >= a.Low && number <= a.High, "trial %d: %v is outside %v", trial, number, a)
	}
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
	assert.False(t, c.Brackets(windowOf(1, 5, 0)))

	c.Add(interval(2, 9), 3)
	assert.True(t, c.Brackets(windowOf(1, 5, 0)))
	assert.Equal(t, 1.0, c.CoveredS)
	assert.Equal(t, 7.0, c.LongestS, "by its whole length")
	assert.EqualValues(t, 2e9, c.LongestFromNS)
}

func histogram(atOrBelow map[float64]float64) (h Histogram) {
	for bound, count := range atOrBelow {
		h.Add(bound, Exactly(count))
	}
	return h
}

func TestAQuantileLiesInItsBucket(t *testing.T) {
	h := histogram(map[float64]float64{1: 10, 3: 90, math.Inf(1): 100})
	assert.Equal(t, Amount{Value: 2, Low: 1, High: 3}, h.Quantile(0.5))
	assert.Equal(t, Amount{Value: math.Inf(1), Low: 3, High: math.Inf(1)}, h.Quantile(0.99))
}

func TestHistogramsAddUpAtTheBoundsThatBothHave(t *testing.T) {
	a := histogram(map[float64]float64{1: 10, 4: 10, math.Inf(1): 10})
	b := histogram(map[float64]float64{2: 0, 4: 30, math.Inf(1): 30})

	assert.Equal(t, Amount{Value: 1, Low: 0, High: 4}, a.Plus(b).Quantile(0.25))
	assert.Equal(t, a, a.Plus(Histogram{}))
	assert.Equal(t, a, Histogram{}.Plus(a))
}

func TestACurvesQuantileIsByTime(t *testing.T) {
	// It stays at 100 for 6 s, and then rises to 500 in 4 s.
	curve := Curve{{0, 100}, {6, 100}, {10, 500}}
	assert.InDelta(t, 100, curve.Quantile(0.5), 1e-9)
	assert.InDelta(t, 400, curve.Quantile(0.9), 1e-9)
}
