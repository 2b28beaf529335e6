package client

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

const aiperfCounts = `"request_count": {"avg": 2.0}, "total_isl": {"avg": 200.0}, "total_osl": {"avg": 8.0}`

func readAll(t *testing.T, path string) (results []Result) {
	_, err := ReadFile(path, Options{Zone: time.UTC}, func(r *Result) error {
		results = append(results, *r)
		return nil
	})
	require.NoError(t, err)
	return results
}

func TestAIPerfsThreeLayouts(t *testing.T) {
	const (
		times = `"min_request_timestamp": {"unit": "ns", "avg": 1e12}, "max_response_timestamp": {"unit": "ns", "avg": 1.072e12},
			"benchmark_duration": {"unit": "sec", "avg": 72.0}, "request_throughput": {"avg": 0.025}, "goodput": {"avg": 0.01}, `
		flat   = `"input_config": {"endpoint": {"model_names": ["m"]}, "loadgen": {"concurrency": 12, "request_rate": 3}}`
		phases = `"input_config": {"models": {"items": [{"name": "m"}]},
			"phases": [{"exclude_from_results": true, "concurrency": 2}, {"concurrency": 12, "rate": 3}]}`
		ttft   = `{"unit": "sec", "avg": 0.5, "p1": 0.25, "p50": 0.375, "p95": null}`
		errors = `, "error_summary": [{"count": 2}, {"count": 1}], "start_time": "1970-01-01T08:16:40", "end_time": "1970-01-01T08:18:10"}`
	)
	for layout, text := range map[string]string{
		"records": `{"records": {` + times + aiperfCounts + `, "ttft": ` + ttft + `}, ` + flat + errors,
		"flat":    "{" + times + aiperfCounts + `, "time_to_first_token": ` + ttft + ", " + flat + errors,
		"phases":  "{" + times + aiperfCounts + `, "time_to_first_token": ` + ttft + ", " + phases + errors,
	} {
		r := parseOne(t, text)
		assert.Equal(t, "aiperf m 12", fmt.Sprint(r.Client, " ", r.Model, " ", r.LoadConcurrency()), layout)
		assert.Equal(t, []float64{1000, 1072, 72}, []float64{*r.StartUnix, *r.EndUnix, *r.DurationS}, "%s: local times do not count", layout)
		assert.Equal(t, []float64{3, 2, 3, 0.01}, []float64{*r.RequestRate, *r.Completed, *r.Failed, *r.GoodputPerS}, layout)
		assert.Equal(t, 2.6, *r.TotalTokensPerS, "%s: 104 tokens a request, at its own 0.025 requests a second", layout)
		assert.Equal(t, map[string]float64{"mean_ttft_ms": 500, "p1_ttft_ms": 250, "median_ttft_ms": 375}, r.LatencyMS, layout)
	}
}

func TestAnAIPerfRunInWhichAllFailed(t *testing.T) {
	r := parseOne(t, `{"request_count": null, "benchmark_duration": null, "error_request_count": {"avg": 7.0}, "input_config": {},
		"start_time": "1970-01-01T00:00:01", "end_time": "1970-01-01T00:00:03"}`)
	assert.Equal(t, []float64{0, 7, 2}, []float64{*r.Completed, *r.Failed, *r.DurationS})
}

func TestSummerTimeNeverAltersADuration(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	const known = `, "benchmark_duration": {"avg": 1190}`

	for name, c := range map[string]struct {
		zone             *time.Location
		start, end, more string
		startUTC         string
	}{
		"it ends":                    {berlin, "2026-10-25T02:50:00", "2026-10-25T02:10:00", "", "2026-10-25T00:50:00Z"},
		"it ends just after the run": {berlin, "2026-10-25T01:50:00", "2026-10-25T02:10:00", "", "2026-10-24T23:50:00Z"},
		"it ended just before":       {berlin, "2026-10-25T02:50:00", "2026-10-25T03:10:00", known, "2026-10-25T01:50:00Z"},
		"it begins":                  {berlin, "2026-03-29T01:50:00", "2026-03-29T03:10:00", "", "2026-03-29T00:50:00Z"},
		"it ends in a fixed zone":    {time.FixedZone("", 7200), "2026-10-25T02:50:00", "2026-10-25T02:10:00", "", "2026-10-25T00:50:00Z"},
		"it begins in a fixed zone":  {time.FixedZone("", 3600), "2026-03-29T01:50:00", "2026-03-29T03:10:00", known, "2026-03-29T00:50:00Z"},
	} {
		results, err := Parse(fmt.Appendf(nil, `{%s, "start_time": %q, "end_time": %q%s}`, aiperfCounts, c.start, c.end, c.more), c.zone)
		require.NoError(t, err, name)
		assert.Equal(t, 1200.0, *results[0].DurationS, name)
		assert.Equal(t, c.startUTC, time.Unix(int64(*results[0].StartUnix), 0).UTC().Format(time.RFC3339), name)
	}
}

// aiperfLines are a warm-up, two requests from 1800000001 s to 1800000004 s, and one that failed.
const aiperfLines = `{"metadata": {"request_start_ns": 1800000000000000000, "request_end_ns": 1800000000500000000, "benchmark_phase": "warmup"}, "metrics": {}}
{"metadata": {"request_start_ns": 1800000003000000001, "request_end_ns": 1800000004000000000, "benchmark_phase": "profiling"}, "error": null,` +
	` "metrics": {"time_to_first_token": {"value": 400, "unit": "ms"}, "request_latency": {"value": 1000, "unit": "ms"},` +
	` "inter_token_latency": {"value": 200, "unit": "ms"}, "inter_chunk_latency": {"value": [100, 500], "unit": "ms"}, "other": {"value": 1},` +
	` "input_sequence_length": {"value": 150}, "output_sequence_length": {"value": 4}}}
{"metadata": {"timestamp_ns": 1800000001000000000, "credit_phase": "profiling"}, "metrics": {"ttft": {"value": 200}, "request_latency": {"value": 500},` +
	` "input_sequence_length": {"value": 50}, "output_sequence_length": {"value": 4}}}
{"error": {"code": 499, "type": "CancelledError", "message": "private"}, "metadata": {"request_start_ns": 1800000009000000000}, "metrics": {"error_isl": {"value": 9}}}
`

var aiperfRequests = []string{
	"1800000003000000001 0.4 0.2 1 0.5 150 4",
	"1800000001000000000 0.2 - 0.5 - 50 4",
	"1800000009000000000 - - - - 9 - 499 CancelledError",
}

func TestAIPerfsRecordsAloneAreARun(t *testing.T) {
	r := parseOne(t, aiperfLines)
	assert.Equal(t, aiperfRequests, described(r.Requests))
	assert.Equal(t, []float64{1800000001, 3, 2, 1, 200, 8}, []float64{*r.StartUnix, *r.DurationS, *r.Completed, *r.Failed, *r.InputTokens, *r.OutputTokens})
	assert.InDelta(t, 0.3, r.LatencyS(BetweenChunks, Median), 1e-12)
}

func TestAIPerfsRecordsBesideItsSummary(t *testing.T) {
	read := func(summary, records string) Result {
		dir := t.TempDir()
		testkit.Write(t, filepath.Join(dir, "profile_export.jsonl"), records)
		return readAll(t, testkit.Write(t, filepath.Join(dir, "profile_export_aiperf.json"), summary))[0]
	}
	stamped := func(startNS, endNS int64) string {
		return fmt.Sprintf(`{%s, "min_request_timestamp": {"avg": %d}, "max_response_timestamp": {"avg": %d}}`, aiperfCounts, startNS, endNS)
	}

	unstamped := read("{"+aiperfCounts+`, "start_time": "2001-01-01T00:00:00", "end_time": "2001-01-01T00:00:09"}`, aiperfLines)
	assert.Equal(t, aiperfRequests, described(unstamped.Requests))
	assert.Equal(t, []float64{1800000001, 1800000004}, []float64{*unstamped.StartUnix, *unstamped.EndUnix})

	torn := read(stamped(1800000001e9, 1800000004e9), aiperfLines[:len(aiperfLines)-9])
	assert.Equal(t, aiperfRequests[:2], described(torn.Requests))
	assert.Contains(t, torn.Loss, "profile_export.jsonl: line 4: it is cut short")

	stale := read(stamped(1900000001e9, 1900000004e9), aiperfLines)
	assert.Empty(t, stale.Requests)
	assert.Contains(t, stale.Loss, "from another time")
}

func TestAGlobPassesOverAClientsOtherFiles(t *testing.T) {
	assert.Equal(t, []string{"a/profile_export_aiperf.json", "b/profile_export.jsonl", "c4.json"}, WithoutNeighbours([]string{
		"a/profile_export_aiperf.json", "a/profile_export.jsonl", "a/inputs.json", "a/profile_export_aiperf_timeslices.json",
		"a/phases/main/profile_export_aiperf.json", "a/server_metrics_export.json", "b/profile_export.jsonl", "c4.json", "c4.pytorch.json",
	}))
	assert.Equal(t, []string{"inputs.json"}, WithoutNeighbours([]string{"inputs.json"}), "it was named on purpose")
}
