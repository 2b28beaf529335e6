package client

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const guidellmMetrics = `
	"prompt_token_count": {"successful": {"total_sum": 199.99999999}}, "output_token_count": {"successful": {"total_sum": 20.0}},
	"requests_per_second": {"successful": {"mean": 0.25}}, "output_tokens_per_second": {"successful": {"mean": 2.5}},
	"tokens_per_second": {"successful": {"mean": 27.5}},
	"time_per_output_token_ms": {"successful": {"count": 2, "mean": 99}},
	"inter_token_latency_ms": {"successful": {"count": 2, "mean": 7, "median": 6}},
	"time_to_first_token_ms": {"successful": {"count": 0, "mean": 5}},
	"request_latency": {"successful": {"count": 2, "percentiles": {"p001": 0.5, "p05": 1, "p999": 2}}}`

func guidellmLevel(strategy string, start int) string {
	return fmt.Sprintf(`{"type_": "generative_benchmark", "config": {"strategy": %s, "backend": {"model": "m", "api_key": "private"}},
		"metrics": {"request_totals": {"successful": 2, "errored": 1, "incomplete": 1}, "request_goodput": {"successful": {"mean": 0.125}}, %s},
		"requests": {
			"successful": [
				{"request_start_time": %[3]d.5, "request_latency": 1, "time_to_first_token_ms": 100, "inter_token_latency_ms": 50, "prompt_tokens": 100, "output_tokens": 10},
				{"request_start_time": 1, "request_latency": 1, "output": "a warm-up"}],
			"errored": [{"request_start_time": %[3]d.25, "request_latency": 3, "info": {"error": "HTTPStatusError('private')"}}],
			"incomplete": [{"info": {"timings": {"request_start": %[3]d.75}}}], "total": null},
		"start_time": %[3]d, "end_time": %d, "duration": 8}`, strategy, guidellmMetrics, start, start+8)
}

func TestGuideLLMGivesARunForEachLevel(t *testing.T) {
	results, err := Parse([]byte(`{"metadata": {"version": 2}, "benchmarks": [`+
		guidellmLevel(`{"type_": "concurrent", "streams": 16}`, 100)+","+
		guidellmLevel(`{"type_": "poisson", "rate": 2.5, "max_concurrency": 512}`, 200)+","+
		guidellmLevel(`{"type_": "throughput", "max_concurrency": 512}`, 300)+"]}"), time.UTC)
	require.NoError(t, err)

	var loads []string
	for _, r := range results {
		loads = append(loads, fmt.Sprint(r.Client, " ", r.Model, " ", r.LoadConcurrency(), orNaN(r.RequestRate), *r.StartUnix, r.Document))
	}
	assert.Equal(t, []string{"guidellm m 16 NaN 100 0", "guidellm m 0 2.5 200 0", "guidellm m 0 NaN 300 0"}, loads)

	r := results[0]
	assert.Equal(t, []float64{2, 1, 200, 20}, []float64{*r.Completed, *r.Failed, *r.InputTokens, *r.OutputTokens})
	assert.Equal(t, []float64{0.25, 2.5, 27.5, 0.125}, []float64{*r.RequestsPerS, *r.OutputTokensPerS, *r.TotalTokensPerS, *r.GoodputPerS})
	assert.Equal(t, map[string]float64{"mean_tpot_ms": 7, "median_tpot_ms": 6, "p0.1_e2el_ms": 500, "p5_e2el_ms": 1000, "p99.9_e2el_ms": 2000}, r.LatencyMS)
	assert.Equal(t, []string{
		"100250000000 - - - - - - HTTPStatusError",
		"100500000000 0.1 0.05 1 - 100 10",
		"100750000000 - - - - - - incomplete",
	}, described(r.Requests))
	assert.False(t, r.AllRequests)
}

func TestTheFirstLayoutOfGuideLLM(t *testing.T) {
	r := parseOne(t, `{"benchmarks": [{"type_": "generative_benchmark", "args": {"strategy": {"type_": "synchronous"}}, "worker": {"backend_model": "m"},
		"metrics": {`+guidellmMetrics+`}, "start_time": 100, "end_time": 108, "request_totals": {"successful": 2, "errored": 0},
		"requests": {"successful": [{"start_time": 101, "request_latency": 2}]}}]}`)

	assert.Equal(t, "m 1 8 2 0", fmt.Sprint(r.Model, " ", r.LoadConcurrency(), *r.DurationS, *r.Completed, *r.Failed))
	assert.Equal(t, []string{"101000000000 - - 2 - - -"}, described(r.Requests))
	assert.Nil(t, r.TotalTokensPerS)
}
