//go:build corpus

package tests

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// The client of sweep-a gave no bounds, so its energy is an estimate. It gave neither its requests nor their time from end to end.
func TestCorpusTheNotebookAndTheQueriesHoldTheTruth(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	names := []string{"sweep-a", "rates", "server-killed"}
	for _, name := range names {
		process(t, testkit.Corpus(t, "runs", name), "--timezone", "UTC", "--out", filepath.Join(out, name))
	}
	queries := runQueries(t, out)
	notebook := runNotebook(t, out)[0]

	for _, name := range names {
		var truth []trueRun
		for _, clientRun := range testkit.Decode[[]trueRun](t, testkit.Read(t, testkit.Corpus(t, "runs", name), "truth.json")) {
			if clientRun.Failed == 0 {
				truth = append(truth, clientRun)
			}
		}

		assertCountsAreTrue(t, truth, queries["The increase of any counter, with its bounds"].of(name))
		assertCountsAreTrue(t, truth, notebook["counts"].of(name))
		assertEnergyIsTrue(t, truth, queries["Energy per token, whether measured or estimated"].of(name), 3)
		assertEnergyIsTrue(t, truth, notebook["joules_per_output_token"].of(name), 5)
		assert.Len(t, notebook["client_ttft_p50_s"].of(name), len(truth), name)
	}

	var latencies []string
	for _, concurrency := range []string{"4", "16", "64"} {
		result := testkit.Decode[map[string]any](t, testkit.Read(t, testkit.Corpus(t, "runs", "sweep-a", "results"), "c"+concurrency+".json"))
		latencies = append(latencies, exampleLine("c="+concurrency, result["output_throughput"], result["median_ttft_ms"].(float64)/1000))
	}
	assert.Equal(t, latencies, notebook["client_ttft_p50_s"].of("sweep-a").text(1, 2, 3))
	assert.Equal(t, []string{"hollow", "hollow", "hollow"}, notebook["joules_per_output_token"].of("sweep-a").text(4))
}

// assertCountsAreTrue allows for the one test request that a client sends just before its run.
func assertCountsAreTrue(t *testing.T, truth []trueRun, rows exampleRows) {
	const requests = 3
	require.Len(t, rows, len(truth))
	for i, cells := range rows {
		assert.InDelta(t, truth[i].Completed+0.5, cells[requests], 0.5+1e-9, cells)
	}
}

// assertEnergyIsTrue takes the place of each row's low bound, which its high bound follows.
func assertEnergyIsTrue(t *testing.T, truth []trueRun, rows exampleRows, low int) {
	require.Len(t, rows, len(truth))
	for i, cells := range rows {
		joulesPerToken := truth[i].Joules / truth[i].OutputTokens
		assert.LessOrEqual(t, cells[low], joulesPerToken, cells)
		assert.GreaterOrEqual(t, cells[low+1], joulesPerToken, cells)
	}
}
