package energy

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

func TestAMergedTotalEqualsAKeptOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var fleet Fleet
		for range 1 + random.IntN(5) {
			device := &audit.Device{}
			for unix := 0.0; unix < 22; unix += float64(1+random.IntN(4)) / 4 { // so that times coincide, also with the bounds
				device.Readings = append(device.Readings, audit.Reading{Unix: unix, Watts: 700 * random.Float64()})
			}
			fleet = append(fleet, GPU{Device: device})
		}
		span := window.Span{From: float64(random.IntN(16)) / 8, To: 20}

		var merged stats.Curve
		mergePower(fleet, span, func(point stats.Point) bool {
			merged = append(merged, point)
			return true
		})

		kept := keptTotal(fleet, span)
		require.Len(t, merged, len(kept))
		for i := range kept {
			require.Equal(t, kept[i].Unix, merged[i].Unix)
			require.InDelta(t, kept[i].Value, merged[i].Value, 1e-6)
		}
	}
}
