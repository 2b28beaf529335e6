package client

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// lastOf parses a file of testdata/results, whose times are in UTC.
func lastOf(t *testing.T, name string) Result {
	results, err := Parse([]byte(testkit.Read(t, testkit.Root("testdata", "results", name))), time.UTC)
	require.NoError(t, err)
	return results[len(results)-1]
}

func parseOne(t *testing.T, text string) Result {
	results, err := Parse([]byte(text), time.UTC)
	require.NoError(t, err)
	require.Len(t, results, 1)
	return results[0]
}

func TestEachGeneratorGivesTheSameRun(t *testing.T) {
	for name, want := range map[string]struct{ bounds, converted bool }{
		"vllm.json":       {},
		"sglang.jsonl":    {},
		"inferencex.json": {bounds: true},
		"aiperf.json":     {bounds: true, converted: true},
	} {
		r := lastOf(t, name)
		assert.Equal(t, []float64{10, 10, 1000, 500}, []float64{*r.DurationS, *r.Completed, *r.InputTokens, *r.OutputTokens}, name)
		assert.Equal(t, want.converted, r.Converted, name)
		require.Equal(t, want.bounds, r.HasBounds(), name)
		if want.bounds {
			assert.Equal(t, []float64{1767323045.25, 1767323055.25}, []float64{*r.StartUnix, *r.EndUnix}, name)
		}
	}
}

func TestLatenciesUnderEachGeneratorsNames(t *testing.T) {
	for _, name := range []string{"vllm.json", "sglang.jsonl", "aiperf.json"} {
		r := lastOf(t, name)
		assert.Equal(t, 0.042, r.LatencyS(EndToEnd, Median), name)
	}

	aiperf := lastOf(t, "aiperf.json")
	assert.Equal(t, 0.021, aiperf.LatencyS(PerToken, Mean))
	assert.Equal(t, 0.034, aiperf.LatencyS(BetweenChunks, P99))

	sglang := lastOf(t, "sglang.jsonl")
	assert.True(t, math.IsNaN(sglang.LatencyS(BetweenChunks, Mean)), "the file has NaN there")
}

func TestAnUnknownGeneratorIsReadByTheContractsKeys(t *testing.T) {
	r := parseOne(t, `{"duration": 2, "completed": "many", "p99_ttft_ms": 5}`)
	assert.Equal(t, Result{DurationS: new(2.0), LatencyMS: map[string]float64{"p99_ttft_ms": 5}}, r)
}

func TestTheContractsKeysWinInAnAIPerfExport(t *testing.T) {
	r := parseOne(t, `{"benchmark_start_time_unix": 1, "benchmark_end_time_unix": 3, "completed": 7,
		"request_count": {"avg": 8}, "request_latency": {"p50": 9}}`)
	assert.Equal(t, []float64{1, 7, 0.009}, []float64{*r.StartUnix, *r.Completed, r.LatencyS(EndToEnd, Median)})
	assert.False(t, r.Converted)
}

func TestAIPerfsLatenciesAreReadInTheContractsShape(t *testing.T) {
	r := parseOne(t, `{"duration": 2, "completed": 7, "time_to_first_token": {"p50": 11}}`)
	assert.Equal(t, []float64{2, 7, 0.011}, []float64{*r.DurationS, *r.Completed, r.LatencyS(FirstToken, Median)})
	assert.False(t, r.Converted)
}

func TestACopyInTheContractsShapeReadsTheSame(t *testing.T) {
	original := lastOf(t, "aiperf.json")
	copied := parseOne(t, testkit.JSON(t, original))

	original.Converted = false
	original.ConfiguredConcurrency = nil
	assert.Equal(t, original, copied)
}

func TestOnlyBareNonFiniteNumbersBecomeNull(t *testing.T) {
	text := `{"a": NaN, "b": [-Infinity, Infinity, -1], "c": "NaN \" Infinity"}`
	want := `{"a": null, "b": [null, null, -1], "c": "NaN \" Infinity"}`
	assert.Equal(t, want, string(NullNonFinite([]byte(text))))
}

func TestAnErrorNamesItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "line 1: EOF",
		"{}\n{}\n[]":            "expected the JSON object that the client writes",
		"{\n\n,":                "line 3",
		`{"request_count": {}}`: "start_time: expected AIPerf's time",
	} {
		_, err := Parse([]byte(text), time.UTC)
		require.ErrorContains(t, err, want)
	}
}
