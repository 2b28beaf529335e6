package tests

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// risingPower returns an open package that expects concurrency 4. For a minute, its GPU draws 200 W and 2 more each second.
func risingPower(t *testing.T) *powerkit.Package {
	gpu := powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return 200 + 2*float64(second) }}
	p := powerkit.New(t, 60, []powerkit.GPU{gpu})
	p.Manifest.ExpectedWindows = []schema.ExpectedWindow{{BenchmarkType: "custom", Concurrency: 4}}
	return p
}

// risingPowerJ is the integral of that power.
func risingPowerJ(from, to float64) float64 { return 200*(to-from) + to*to - from*from }

// assertEstimateHolds checks the window's true end against its doubt, and the true joules against its low and high.
func assertEstimateHolds(t *testing.T, dir string, w schema.WindowRow, endUnix, joules float64) {
	t.Helper()
	require.NotNil(t, w.BoundsUncertaintyS, w.Name)
	assert.InDelta(t, endUnix, float64(*w.EndNS)/1e9, *w.BoundsUncertaintyS, w.Name)

	energy := deploymentFigure(t, dir, w, "total_gpu_energy_j")
	require.Equal(t, "estimated", energy.Grade, w.Name)
	assert.LessOrEqual(t, *energy.Low, joules, w.Name)
	assert.GreaterOrEqual(t, *energy.High, joules, w.Name)
	assert.LessOrEqual(t, *energy.High, *energy.Low*1.15, w.Name)
}

func TestBoundsOutsideTheCommandGiveNoEnergyOfAnotherTime(t *testing.T) {
	t.Parallel()
	result := vllmResult(4).between(10, 30)

	// Without a command, nothing speaks against the bounds.
	trusted := risingPower(t)
	run(t, windowCall(trusted.LogDir, result.write(t, trusted.Path("out.json")))...)
	w := onlyWindow(t, process(t, trusted.Seal().LogDir))
	require.True(t, w.PowerValid, w.Reasons)
	assert.InEpsilon(t, risingPowerJ(10, 30), *w.TotalGPUEnergyJ, 1e-9)

	doubted := risingPower(t)
	p := start(t, windowAroundCopy(t, doubted.LogDir, doubted.Path("out.json"), testkit.JSON(t, result))...).exits(0)
	assert.Contains(t, p.stderr.String(), "another clock's")

	summary := process(t, doubted.Seal().LogDir)
	w = onlyWindow(t, summary)
	assert.False(t, w.PowerValid)
	assert.Nil(t, w.TotalGPUEnergyJ)
	assert.Nil(t, w.EstimatedTotalGPUEnergyJ)
	assert.Contains(t, strings.Join(summary.Warnings, "\n"), "another clock's")
}

func TestARunThatDecodesNothingStillHasBoundsAndEnergy(t *testing.T) {
	t.Parallel()
	const (
		from, to     = 12.3, 42.3
		requestsPerS = 20
		requests     = 600
		savedAt      = 51
	)
	embeddings := clientResult{"model_id": "tiny", "max_concurrency": 4, "duration": to - from, "completed": requests, "total_input_tokens": 64 * requests}

	for name, c := range map[string]struct {
		result      clientResult
		replyTokens int
	}{
		"embeddings":        {embeddings, 0},
		"one-token replies": {embeddings.with(clientResult{"total_output_tokens": requests}), 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := risingPower(t)
			writeScrapes(t, p.LogDir, 60, func(second int) string {
				done := int(requestsPerS * (min(max(float64(second), from), to) - from))
				return fmt.Sprintf("vllm:request_success_total %d\nvllm:prompt_tokens_total %d\nvllm:generation_tokens_total %d\n",
					done, 64*done, c.replyTokens*done)
			})
			path := c.result.write(t, p.Path("out.json"))
			require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(powerkit.Epoch+savedAt, 0)))
			run(t, windowCall(p.LogDir, path)...)

			summary := process(t, p.Seal().LogDir)
			w := onlyWindow(t, summary)
			assert.True(t, w.Valid)
			assert.InDelta(t, to-from, *w.DurationS, 1e-3)
			assertEstimateHolds(t, p.LogDir, w, powerkit.Epoch+to, risingPowerJ(from, to))
			assert.Empty(t, summary.Warnings)
			assert.Len(t, summary.Notes, 1)
		})
	}
}
