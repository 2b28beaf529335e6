//go:build integration

package tests

import (
	"fmt"
	"net"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestIntegrationExamplePythonScriptsTakeNoOptionForAName(t *testing.T) {
	t.Parallel()
	assertScriptsExplainThemselves(t, "python", "*.py")
}

func TestIntegrationTinyModelHasTheSizeThatWasAskedFor(t *testing.T) {
	t.Parallel()
	const width, layers, tokens = 128, 3, 259
	url := startLlama(t, "1", "--width", fmt.Sprint(width), "--layers", fmt.Sprint(layers))

	const fetch = `import json, sys, urllib.request; print(json.load(urllib.request.urlopen(sys.argv[1]))["data"][0]["meta"]["n_params"])`
	const perLayer = 2*width + 4*width*width + 3*width*2*width // the norms, the attention and the feed-forward
	assert.Equal(t, fmt.Sprintln(2*tokens*width+width+layers*perLayer), run(t, "python", "-c", fetch, url+"/v1/models"))

	for _, flag := range []string{"--width=100", "--width=0", "--layers=0"} {
		model := filepath.Join(t.TempDir(), "bad.gguf")
		start(t, "python", testkit.Root("examples", "tiny_model.py"), model, flag).exits(2)
		assert.NoFileExists(t, model)
	}
}

func startLlama(t *testing.T, slots string, modelFlags ...string) (url string) {
	model, address := filepath.Join(t.TempDir(), "tiny.gguf"), freeAddress(t)
	run(t, append([]string{"python", testkit.Root("examples", "tiny_model.py"), model}, modelFlags...)...)
	host, port, err := net.SplitHostPort(address)
	require.NoError(t, err)
	start(t, "llama-server", "-m", model, "--host", host, "--port", port, "--metrics", "--parallel", slots, "--threads", "1")
	awaitOK(t, "http://"+address+"/health")
	return "http://" + address
}

func TestIntegrationLlamaCountersEqualTheClients(t *testing.T) {
	t.Parallel()
	url, dir := startLlama(t, "4"), t.TempDir()
	result := filepath.Join(dir, "result.json")
	run(t, capture(url, dir, "--", "python", "testdata/llama_client.py", url, "2", "3", result)...)
	assert.Empty(t, process(t, dir).Warnings)

	client := testkit.Decode[map[string]float64](t, testkit.Read(t, result))
	require.Positive(t, client["total_output_tokens"])
	assert.Equal(t, [][]float64{{client["total_input_tokens"]}, {client["total_output_tokens"]}}, duckdb(t, dir, `
		select arg_max(value, timestamp_ns) - arg_min(value, timestamp_ns) from 'processed/samples.parquet'
		where metric in ('llamacpp:prompt_tokens_total', 'llamacpp:tokens_predicted_total')
		group by metric order by metric`))
}

func TestIntegrationLlamaWindowsAgreeWithTheClient(t *testing.T) {
	t.Parallel()
	url, dir := startLlama(t, "4"), t.TempDir()
	// The pauses keep one concurrency's tokens out of the next one's window.
	run(t, capture(url, dir, "--", "sh", "-ec", `for c in 1 2 4; do
		srt-capture window --concurrency $c --result "$1/c$c.json" -- python testdata/llama_client.py "$0" $c 8 "$1/c$c.json"; sleep 1; done`, url, dir)...)
	windows := process(t, dir).Windows
	require.Len(t, windows, 3)
	for _, w := range windows {
		t.Logf("%s: servers %.0f, client %.0f, explained %.0f", w.Label(), *w.ServerOutputTokens, *w.ClientOutputTokens, *w.OutputTokensTolerance)
		assert.True(t, w.MetricsValid, w.Reasons)
		// Only the two intervals at the bounds can be miscounted, and each holds at most a second of the client's tokens.
		assert.InDelta(t, *w.ClientOutputTokens, *w.ServerOutputTokens, 2**w.ClientOutputTokensPerS)
	}
}

func TestIntegrationLlamaWithTwoSlotsHasABatchLimit(t *testing.T) {
	t.Parallel()
	url, dir := startLlama(t, "2"), t.TempDir()
	// Long replies keep the tiny model, and not the client, the slower of the two.
	run(t, capture(url, dir, "--", "sh", "-ec", `for c in 2 8; do
		srt-capture window --result "$1/c$c.json" -- python testdata/llama_client.py "$0" $c 6 "$1/c$c.json" 800; sleep 1; done`, url, dir)...)

	summary := process(t, dir)
	require.Len(t, summary.Windows, 2)
	assert.Nil(t, summary.Windows[0].LeadingLimit)
	assert.Equal(t, new("batch"), summary.Windows[1].LeadingLimit)
	assert.Equal(t, "batch_limit", summary.Findings[0].Code)
	assert.Regexp(t, "agg-0 ran exactly 2 requests.* Try a higher --parallel", summary.Findings[0].Message)
}
