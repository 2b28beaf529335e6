package client

import (
	"math"
	"path/filepath"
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
	data, err := original.ContractJSON()
	require.NoError(t, err)
	copied := parseOne(t, string(data))

	original.Client = ""
	original.Converted = false
	original.ConfiguredConcurrency = nil
	assert.Equal(t, original, copied)
}

func TestOnlyBareNonFiniteNumbersBecomeNull(t *testing.T) {
	text := `{"a": NaN, "b": [-Infinity, Infinity, -1], "c": "NaN \" Infinity"}`
	want := `{"a": null, "b": [null, null, -1], "c": "NaN \" Infinity"}`
	assert.Equal(t, want, string(NullNonFinite([]byte(text))))
}

func TestEachClientIsKnownByItsKeys(t *testing.T) {
	for text, want := range map[string]string{
		`{"model_id": "m"}`:                                                                                "vllm m",
		`{"model_id": "m", "steady_state": null}`:                                                          "vllm m",
		`{"model_id": "m", "best_of": 1, "backend": "dynamo"}`:                                             "sa-bench m",
		`{"model_id": "m", "best_of": 1, "benchmark_start_time_unix": 1}`:                                  "inferencex m",
		`{"benchmark_start_time_unix": 1}`:                                                                 " ",
		`{"total_output_tokens_retokenized": 1, "server_info": {"model_path": "m", "api_key": "private"}}`: "sglang m",
	} {
		r := parseOne(t, text)
		assert.Equal(t, want, r.Client+" "+r.Model, text)
		assert.NotContains(t, testkit.JSON(t, r), "private")
	}
}

func TestAClientsOwnRatesAndEveryPercentile(t *testing.T) {
	r := parseOne(t, `{"request_throughput": 1, "output_throughput": 2, "total_token_throughput": 3, "request_goodput:": 0.5,
		"median_ttft_ms": 4, "p50_ttft_ms": 4, "p99.9_ttft_ms": 9, "p5_ttft_ms": 1, "std_ttft_ms": 7, "p101_ttft_ms": 7, "pNaN_ttft_ms": 7}`)
	assert.Equal(t, []float64{1, 2, 3, 0.5}, []float64{*r.RequestsPerS, *r.OutputTokensPerS, *r.TotalTokensPerS, *r.GoodputPerS})
	assert.Equal(t, []float64{5, 50, 99.9}, r.Percentiles(FirstToken))

	sglang := parseOne(t, `{"total_output_tokens_retokenized": 1, "total_throughput": 6, "concurrency": 75.7, "p95_e2e_latency_ms": 8}`)
	assert.Equal(t, []float64{6, 0.008}, []float64{*sglang.TotalTokensPerS, sglang.LatencyS(EndToEnd, Percentile(95))})
	assert.Zero(t, sglang.LoadConcurrency(), "that is its measured mean")
}

func TestALatencyWithoutSamplesIsUnknown(t *testing.T) {
	r := parseOne(t, `{"mean_ttft_ms": 70, "mean_tpot_ms": 0.0, "p99_tpot_ms": 0.0, "median_itl_ms": 0.0, "p99_itl_ms": 3}`)
	assert.Equal(t, map[string]float64{"mean_ttft_ms": 70, "median_itl_ms": 0, "p99_itl_ms": 3}, r.LatencyMS)
}

func TestARateThatIsNoneOrChanges(t *testing.T) {
	for _, rate := range []string{`"inf"`, `Infinity`, `"trace"`, `0`, `4, "ramp_up_strategy": "linear"`} {
		assert.Nil(t, parseOne(t, `{"request_rate": `+rate+"}").RequestRate, rate)
	}
	assert.Equal(t, 4.0, *parseOne(t, `{"request_rate": "4"}`).RequestRate, "a sweep writes it as the user did")
}

func TestTheOptionsOfASweepThatAreNotItsLoadAreLabels(t *testing.T) {
	for folder, want := range map[string]map[string]string{
		"SERVE--max_num_seqs=8-BENCH--max_concurrency=4": {"serve": "max_num_seqs=8"},
		"SERVE--max_num_seqs=8":                          {"serve": "max_num_seqs=8"},
		"BENCH--max_concurrency=4-num_prompts=28":        nil,
		"BENCH--random-input-len=8-request-rate=2.5":     nil,
		"BENCH--request_rate=2-burstiness=0.2":           {"bench": "burstiness=0.2"},
		"SERVE--tp=2-BENCH--seed=1-random_output_len=8":  {"serve": "tp=2", "bench": "seed=1"},
	} {
		path := testkit.Write(t, filepath.Join(t.TempDir(), folder, "run=0.json"), `{"model_id": "m", "run_number": 0}`)
		assert.Equal(t, want, readAll(t, path)[0].Labels, folder)
	}
}
