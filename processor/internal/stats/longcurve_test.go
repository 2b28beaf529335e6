package stats

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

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
			require.InDelta(t, Curve(points).Quantile(q), LongCurve(slices.Values(points)).Quantile(q), 1e-8, "round %d, q %g", round, q)
		}
	}
}
