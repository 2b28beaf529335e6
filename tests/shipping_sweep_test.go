//go:build integration

package tests

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// The sweep that examples/llama-sweep.sh is asked for, at each of two rates.
const (
	llamaRepeats   = 2
	llamaDurationS = 2
	llamaTokens    = 16
)

// examples/simulated-nvidia-smi.sh keeps within this many watts of its level.
const simulatedWatts, simulatedJitterW = 300, 3

// assertChoosesALlamaConfiguration runs examples/llama-sweep.sh with the programs and examples in root.
// Which point wins depends on the machine's load, so the winner is worked out from the client's own results.
func assertChoosesALlamaConfiguration(t *testing.T, root string) {
	dir := t.TempDir()
	output := runLlamaSweep(t, root, dir)

	var winner string
	var most float64
	for _, config := range []string{"slots-1", "slots-4"} {
		logs := filepath.Join(dir, config)
		summary := testkit.Decode[schema.Summary](t, testkit.Read(t, logs, "processed", "summary.json"))
		assert.Positive(t, summary.Samples, "the server's metrics")
		require.Len(t, summary.Windows, 2*llamaRepeats)

		for i, rate := range []int{4, 16} {
			repeats := summary.Windows[i*llamaRepeats:][:llamaRepeats]
			tokensPerS := requireLlamaPoint(t, logs, rate, repeats)

			point := fmt.Sprintf("%s at rate=%d", config, rate)
			assert.Regexp(t, fmt.Sprintf(`(?m)^%s +%d `, point, llamaRepeats), output, "a row of best, with its repeats")
			if tokensPerS > most {
				winner, most = point, tokensPerS
			}
		}
	}

	lines := strings.Split(strings.TrimSpace(output), "\n")
	assert.Regexp(t, "^Choose "+winner+", ", lines[len(lines)-1])
	assert.Contains(t, testkit.Read(t, dir, "report.html"), "slots-4")
	assert.Contains(t, testkit.Read(t, dir, "simulated-gpu.csv"), "SIMULATED")
}

func runLlamaSweep(t *testing.T, root, dir string) (output string) {
	llama, err := exec.LookPath("llama-server")
	require.NoError(t, err)
	installed := func(args ...string) []string { return append(installedIn(root, filepath.Dir(llama)), args...) }

	model := filepath.Join(dir, "tiny.gguf")
	run(t, installed("python3", filepath.Join(root, "examples", "tiny_model.py"), model)...)

	_, port, err := net.SplitHostPort(freeAddress(t))
	require.NoError(t, err)
	return run(t, installed(
		"PORT="+port,
		"LLAMA_ARG_THREADS=1",
		"RATES=4 16",
		fmt.Sprint("REPEATS=", llamaRepeats),
		fmt.Sprint("DURATION_S=", llamaDurationS),
		fmt.Sprint("TOKENS=", llamaTokens),
		"SLO=ttft_p99<100s", // which every point meets, also on a loaded machine
		filepath.Join(root, "examples", "llama-sweep.sh"), model, dir,
	)...)
}

// requireLlamaPoint holds the windows of one rate against the client's results, and returns the mean throughput of those.
func requireLlamaPoint(t *testing.T, logs string, rate int, repeats []schema.WindowRow) (tokensPerS float64) {
	tokens := float64(rate * llamaDurationS * llamaTokens)

	for i, w := range repeats {
		result := testkit.Read(t, logs, "results", fmt.Sprintf("rate%d-%d.json", rate, i+1))
		durationS := testkit.Decode[struct{ Duration float64 }](t, result).Duration
		tokensPerS += tokens / durationS / float64(len(repeats))

		require.True(t, w.Valid, "%s: %v", w.Name, w.Reasons)
		assert.Equal(t, new(float64(rate)), w.RequestRate, w.Name)
		assert.Equal(t, &tokens, w.ClientOutputTokens, w.Name)

		require.Equal(t, new("measured"), w.EnergyGrade, "%s: %v", w.Name, w.Reasons)
		assert.InDelta(t, simulatedWatts, *w.TotalGPUEnergyJ/durationS, simulatedJitterW, w.Name)
		assert.InDelta(t, simulatedWatts, *w.JoulesPerOutputToken*tokens/durationS, simulatedJitterW, w.Name)
	}
	return tokensPerS
}
