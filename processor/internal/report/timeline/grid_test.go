package timeline

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decoded(t *testing.T, l *Line) (values []*float64) {
	var items []json.RawMessage
	require.NoError(t, json.Unmarshal(l.encoded, &items))
	for _, item := range items {
		pair := []*float64{nil, new(1.0)}
		if item[0] == '[' {
			require.NoError(t, json.Unmarshal(item, &pair))
		} else {
			require.NoError(t, json.Unmarshal(item, &pair[0]))
		}
		for range int(*pair[1]) {
			values = append(values, pair[0])
		}
	}
	return values
}

func TestEqualValuesAreWrittenOnce(t *testing.T) {
	grid := NewGrid(0, 7e9, 1)
	line := grid.NewLine()
	line.Add(0, 1.23456, 1)
	line.Hold(3e9, 6e9, 12345.6)
	grid.Fit(1000)

	assert.Equal(t, "[1.235,[null,2],[12346,4],null]", string(line.encoded))
	assert.Equal(t, Times{FirstS: 0, StepS: 1, Count: 8}, grid.Times())
}

// The grid widens while the lines are added, and again to fit its bytes.
func TestHoweverFarItIsThinnedALineKeepsItsPeakItsDipAndItsGap(t *testing.T) {
	const seconds, lineCount, peakAt, dipAt, gapAt = 3000, 400, 1234, 2100, 500
	for _, bytes := range []int{100_000, 1_000_000, 10_000_000} {
		random := rand.New(rand.NewPCG(1, 2))
		grid := NewGrid(0, seconds*1e9, 1)

		var lines []*Line
		for range lineCount {
			line := grid.NewLine()
			for second := range int64(seconds) {
				value := 100 + 100*random.Float64()
				switch second {
				case peakAt:
					value = 999
				case dipAt:
					value = 1
				case gapAt:
					continue
				}
				line.Add(second*1e9, value, 1.6)
			}
			lines = append(lines, line)
		}
		grid.Fit(bytes)

		times := grid.Times()
		assert.LessOrEqual(t, lineCount*grid.buckets, maxBuckets)
		for _, line := range []*Line{lines[0], lines[lineCount-1]} {
			seenAtS := map[float64][]float64{} // 0 stands for a gap
			values := decoded(t, line)
			require.Len(t, values, times.Count)
			for i, value := range values[:len(values)-2] {
				if value == nil {
					value = new(0.0)
				}
				seenAtS[*value] = append(seenAtS[*value], times.FirstS+float64(i)*times.StepS)
			}

			for value, atS := range map[float64]float64{999: peakAt, 1: dipAt, 0: gapAt} {
				require.Len(t, seenAtS[value], 1, "%v within %d bytes", value, bytes)
				assert.InDelta(t, atS, seenAtS[value][0], times.ThinnedS)
			}
		}

		size := 0
		for _, line := range lines {
			size += len(line.encoded)
		}
		assert.LessOrEqual(t, size, bytes)
	}
}
