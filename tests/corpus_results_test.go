//go:build corpus

package tests

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// statedRun is what a client's file says of one run, read by encoding/json alone.
type statedRun struct {
	completed, inputTokens, outputTokens float64
	requestsPerS, outputTokensPerS       float64
	// listed counts the successful requests that the client's files hold one by one.
	listed int
}

func statedByVLLMsKeys(t *testing.T, path string) []statedRun {
	file := testkit.Decode[struct {
		Duration, Completed float64
		InputTokens         float64 `json:"total_input_tokens"`
		OutputTokens        float64 `json:"total_output_tokens"`
		RequestsPerS        float64 `json:"request_throughput"`
		OutputTokensPerS    float64 `json:"output_throughput"`
		OutputLens          []int   `json:"output_lens"`
	}](t, testkit.Read(t, path))

	return []statedRun{{
		completed:        file.Completed,
		inputTokens:      file.InputTokens,
		outputTokens:     file.OutputTokens,
		requestsPerS:     cmp.Or(file.RequestsPerS, file.Completed/file.Duration),
		outputTokensPerS: cmp.Or(file.OutputTokensPerS, file.OutputTokens/file.Duration),
		listed:           len(file.OutputLens),
	}}
}

func statedByAIPerf(t *testing.T, path string) []statedRun {
	metrics := testkit.Decode[map[string]any](t, testkit.Read(t, path))
	if records, nested := metrics["records"].(map[string]any); nested {
		metrics = records
	}
	average := func(name string) float64 { return metrics[name].(map[string]any)["avg"].(float64) }

	return []statedRun{{
		completed:        average("request_count"),
		inputTokens:      average("total_isl"),
		outputTokens:     average("total_osl"),
		requestsPerS:     average("request_throughput"),
		outputTokensPerS: average("output_token_throughput"),
		listed:           countAIPerfsSuccesses(t, filepath.Join(filepath.Dir(path), "profile_export.jsonl")),
	}}
}

func countAIPerfsSuccesses(t *testing.T, path string) (count int) {
	if !fileExists(path) {
		return 0
	}

	for line := range strings.Lines(testkit.Read(t, path)) {
		request := testkit.Decode[struct {
			Metadata map[string]any
			Error    any
		}](t, line)
		if request.Error == nil && request.Metadata["benchmark_phase"] != "warmup" {
			count++
		}
	}
	return count
}

func statedByGuideLLM(t *testing.T, path string) (runs []statedRun) {
	type totals struct{ Successful float64 }
	type metric struct {
		Successful struct {
			Mean float64
			Sum  float64 `json:"total_sum"`
		}
	}
	type benchmark struct {
		Totals  totals `json:"request_totals"` // in version 0.2
		Metrics struct {
			Totals           totals `json:"request_totals"`
			InputTokens      metric `json:"prompt_token_count"`
			OutputTokens     metric `json:"output_token_count"`
			RequestsPerS     metric `json:"requests_per_second"`
			OutputTokensPerS metric `json:"output_tokens_per_second"`
		}
		Requests struct{ Successful []any }
	}

	for _, b := range testkit.Decode[struct{ Benchmarks []benchmark }](t, testkit.Read(t, path)).Benchmarks {
		runs = append(runs, statedRun{
			completed:        cmp.Or(b.Metrics.Totals.Successful, b.Totals.Successful),
			inputTokens:      b.Metrics.InputTokens.Successful.Sum,
			outputTokens:     b.Metrics.OutputTokens.Successful.Sum,
			requestsPerS:     b.Metrics.RequestsPerS.Successful.Mean,
			outputTokensPerS: b.Metrics.OutputTokensPerS.Successful.Mean,
			listed:           len(b.Requests.Successful),
		})
	}
	return runs
}

// publicResults returns the runs in each result of samples/ and real/, by its path.
func publicResults(t *testing.T) map[string][]statedRun {
	results := map[string][]statedRun{}
	for pattern, read := range map[string]func(*testing.T, string) []statedRun{
		"real/bench/*.json":                 statedByVLLMsKeys,
		"real/srt-slurm-run/results/*.json": statedByVLLMsKeys,
		"real/aiperf/*.json":                statedByAIPerf,
		"samples/aiperf-*/*.json":           statedByAIPerf,
		"samples/guidellm/*.json":           statedByGuideLLM,
	} {
		for _, path := range testkit.Glob(t, testkit.Corpus(t, pattern)) {
			results[path] = read(t, path)
		}
	}

	for _, folder := range []string{"real", "samples"} {
		for _, path := range testkit.Glob(t, testkit.Corpus(t, folder, "*", "*.json")) {
			require.Contains(t, results, path, "a result that no pattern matches")
		}
	}
	return results
}

// processPublicResult returns the windows of a file, which has so many runs.
func processPublicResult(t *testing.T, path string, runs int) (dir string, windows []schema.WindowRow) {
	dir = t.TempDir()
	windows = windowsByStart(t, process(t, dir, "--timezone", "UTC", "--result", path))
	require.Len(t, windows, runs, path)
	return dir, windows
}

func TestCorpusEachResultGivesItsOwnThroughput(t *testing.T) {
	const rounding = 1e-12
	for path, runs := range publicResults(t) {
		_, windows := processPublicResult(t, path, len(runs))
		for i, w := range windows {
			assert.InEpsilon(t, runs[i].outputTokensPerS, *w.OutputTokensPerS, rounding, path)
			assert.InEpsilon(t, runs[i].outputTokensPerS, *w.ClientOutputTokensPerS, rounding, path)
			assert.InEpsilon(t, runs[i].requestsPerS, *w.ClientRequestsPerS, rounding, path)
			assert.InEpsilon(t, runs[i].completed, *w.ClientRequests, rounding, path)
			assert.InEpsilon(t, runs[i].inputTokens, *w.ClientInputTokens, rounding, path)
			assert.InEpsilon(t, runs[i].outputTokens, *w.ClientOutputTokens, rounding, path)
		}
	}
}

func TestCorpusCompleteRequestsAddUpToTheirSummary(t *testing.T) {
	complete := 0
	for path, runs := range publicResults(t) {
		dir, windows := processPublicResult(t, path, len(runs))
		for i, w := range windows {
			want := runs[i]
			successes := slices.DeleteFunc(requestsOf(t, dir, w), func(r schema.RequestRow) bool { return !r.OK })
			assert.Len(t, successes, want.listed, path)
			if float64(want.listed) != want.completed {
				continue
			}

			var inputTokens, outputTokens int64
			for _, r := range successes {
				inputTokens += *r.InputTokens
				outputTokens += *r.OutputTokens
			}
			assert.EqualValues(t, want.inputTokens, inputTokens, path)
			assert.EqualValues(t, want.outputTokens, outputTokens, path)
			complete++
		}
	}
	assert.GreaterOrEqual(t, complete, 3, "one of InferenceX and two of AIPerf")
}
