package stats

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// plainQuantile halves the range of levels, and adds up the time below the middle anew each time.
func plainQuantile(points []Point, q float64) float64 {
	low, high := 0.0, 1000.0
	for range 60 {
		middle := (low + high) / 2
		var belowS float64
		for i := 1; i < len(points); i++ {
			from, to := min(points[i-1].Value, points[i].Value), max(points[i-1].Value, points[i].Value)
			if seconds := points[i].Unix - points[i-1].Unix; to <= middle {
				belowS += seconds
			} else if from < middle {
				belowS += seconds * (middle - from) / (to - from)
			}
		}

		if belowS >= q*(points[len(points)-1].Unix-points[0].Unix) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func TestQuantilesByCellsEqualThoseByHalving(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		points := []Point{{0, 500}}
		for range 1 + random.IntN(40) {
			last := points[len(points)-1]
			levels := []float64{last.Value, 100, 700, 1000 * random.Float64(), last.Value + 1e-7*random.Float64()}
			points = append(points, Point{last.Unix + 0.01 + random.Float64(), levels[random.IntN(len(levels))]})
		}

		for _, q := range []float64{0.1, 0.75, 0.9} {
			require.InDelta(t, plainQuantile(points, q), Curve(slices.Values(points)).Quantile(q), 1e-8, "round %d, q %g", round, q)
		}
	}
}
