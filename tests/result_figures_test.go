package tests

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func aiperfMetric(unit string, value float64) map[string]any {
	return map[string]any{"unit": unit, "avg": value}
}

// aiperfResult is a run of 20 requests and 2400 output tokens, whose replies came from second 4 to second 44.
func aiperfResult() clientResult {
	return clientResult{
		"input_config":            map[string]any{"loadgen": map[string]any{"concurrency": 5}},
		"start_time":              aiperfTime(4),
		"end_time":                aiperfTime(44),
		"min_request_timestamp":   aiperfMetric("ns", (powerkit.Epoch+4)*1e9),
		"max_response_timestamp":  aiperfMetric("ns", (powerkit.Epoch+44)*1e9),
		"benchmark_duration":      aiperfMetric("sec", 40),
		"request_count":           aiperfMetric("requests", 20),
		"total_isl":               aiperfMetric("tokens", 5000),
		"total_osl":               aiperfMetric("tokens", 2400),
		"request_throughput":      aiperfMetric("requests/sec", 0.5),
		"output_token_throughput": aiperfMetric("tokens/sec", 60),
	}
}

func aiperfTime(second int64) string {
	return time.Unix(powerkit.Epoch+second, 0).UTC().Format("2006-01-02T15:04:05.000000")
}

// processResult makes a run of one result, and a worker that is busy throughout.
func processResult(t *testing.T, result clientResult) (dir string, summary schema.Summary) {
	dir = t.TempDir()
	writeScrapes(t, dir, 60, steadyBody)
	result.write(t, dir, "out.json")
	return dir, process(t, dir, "--result", "out.json", "--timezone", "UTC")
}

func TestAIPerfsConcurrencyIsThatOfItsMeasuredPhase(t *testing.T) {
	t.Parallel()
	phases := []map[string]any{
		{"name": "warmup", "concurrency": 3, "exclude_from_results": true},
		{"name": "profiling", "concurrency": 15},
	}
	_, summary := processResult(t, aiperfResult().with(clientResult{"input_config": map[string]any{"phases": phases}}))

	w := onlyWindow(t, summary)
	assert.Equal(t, new(int64(15)), w.Concurrency)
	assert.Equal(t, new(60.0/15), w.OutputTokensPerSPerUser)
}

func TestAIPerfsGracePeriodDoesNotLowerItsThroughput(t *testing.T) {
	t.Parallel()
	_, summary := processResult(t, aiperfResult().with(clientResult{"end_time": aiperfTime(58)}))

	w := onlyWindow(t, summary)
	assert.Equal(t, new(60.0), w.ClientOutputTokensPerS)
	assert.InDelta(t, 40, *w.DurationS, 1e-6)
}

func TestFailedRequestsAreToldOnceAndLeaveTheWindowNotValid(t *testing.T) {
	t.Parallel()
	vllm := vllmResult(5).between(4, 44)
	for says, result := range map[string]clientResult{
		"6 of 16 requests failed":  vllm.with(clientResult{"failed": 6}),
		"30 of 50 requests failed": aiperfResult().with(clientResult{"error_request_count": aiperfMetric("requests", 30)}),
		"every request failed":     vllm.with(clientResult{"failed": 10, "completed": 0, "total_input_tokens": 0, "total_output_tokens": 0}),
	} {
		_, summary := processResult(t, result)

		w := onlyWindow(t, summary)
		assert.False(t, w.Valid, says)
		assert.Contains(t, w.Reasons, "requests_failed")
		require.Len(t, summary.Warnings, 1, says)
		assert.Contains(t, summary.Warnings[0], says)
	}
}

func TestALatencyWithoutSamplesIsNullAndNotZero(t *testing.T) {
	t.Parallel()
	zeros := vllmResult(5).between(4, 44)
	for _, key := range []string{"median_ttft_ms", "p99_ttft_ms", "median_tpot_ms", "p99_tpot_ms", "median_itl_ms", "p99_itl_ms"} {
		zeros[key] = 0.0
	}

	for name, c := range map[string]struct {
		keys        clientResult
		firstTokenS *float64
	}{
		"no reply":          {clientResult{"completed": 0, "failed": 10, "total_output_tokens": 0}, nil},
		"one-token replies": {clientResult{"total_output_tokens": 10, "median_ttft_ms": 250, "p99_ttft_ms": 250}, new(0.25)},
	} {
		dir, summary := processResult(t, zeros.with(c.keys))

		w := onlyWindow(t, summary)
		assert.Equal(t, c.firstTokenS, w.ClientTTFTP50S, name)
		assert.Equal(t, c.firstTokenS, w.ClientTTFTP99S, name)
		for _, latency := range []*float64{w.ClientTPOTP50S, w.ClientTPOTP99S, w.ClientITLP50S, w.ClientITLP99S} {
			assert.Nil(t, latency, name)
		}
		for _, figure := range table[schema.FigureRow](t, dir, "figures") {
			assert.NotRegexp(t, "^client_(tpot|itl)|^interactivity", figure.Figure, name)
		}
	}
}
