//go:build corpus

package dcgm

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/dcgm/internal/exporter"
	"srtscope/internal/testkit"
)

func TestCorpusExporters(t *testing.T) {
	line := regexp.MustCompile(`(?m)^DCGM_FI_DEV_POWER_USAGE\{gpu="(\d)",UUID="([^"]+)".* (\S+)$`)
	for name, gpus := range map[string]int{"gb200": 4, "h100-k8s-sampled": 8, "kops-k8s": 1, "l40s-k8s": 1} {
		text := testkit.Read(t, testkit.Corpus(t, "real", "dcgm", name+".prom"))
		body := exporter.Parse([]byte(text)).Select([]int{0, 1, 2, 3, 4, 5, 6, 7}[:gpus])
		assert.Empty(t, body.Dropped, name)
		require.Len(t, body.Readings, gpus, name)
		for i, match := range line.FindAllStringSubmatch(text, -1) {
			r := body.Readings[i]
			got := []string{fmt.Sprint(r.Index), r.UUID, fmt.Sprintf("%f", r.Watts)}
			assert.Equal(t, match[1:], got, name)
		}
	}
}

func TestCorpusResults(t *testing.T) {
	// Duration, requests, input tokens, output tokens, median first token in ms, and the start; as the files have them.
	for name, want := range map[string][]float64{
		"bench/vllm-bench-serve.json":                           {9.362495, 32, 16384, 4096, 26.234646},
		"bench/sglang-bench-serving.json":                       {44.358301, 500, 168913, 109861, 315.716217},
		"bench/inferencex-sglang-mtp-c64.json":                  {277.699189, 640, 4729073, 589927, 435.112011, 1786025370.693631},
		"aiperf/profile_export_aiperf.json":                     {3542.818610, 195, 18921176, 213017, -1, 1783588550.633024},
		"aiperf/older-dynamo-router.profile_export_aiperf.json": {59.557056, 234, 87500, 17212, -1, 1762909943.405925},
	} {
		dir, path := t.TempDir(), testkit.Corpus(t, "real", name)
		if want[4] < 0 {
			want[4] = testkit.Decode[map[string]any](t, testkit.Read(t, path))["time_to_first_token"].(map[string]any)["p50"].(float64)
		}
		w := newWindow(t, dir, 1, path)
		w.Zone = time.UTC
		require.NoError(t, w.Complete())
		r := audited(t, dir)[0].Result
		got := []float64{*r.DurationS, *r.Completed, *r.InputTokens, *r.OutputTokens, r.LatencyMS["median_ttft_ms"]}
		if r.HasBounds() {
			got = append(got, *r.StartUnix)
		}
		assert.InDeltaSlice(t, want, got, 1e-6, name)
		assert.Contains(t, r.LatencyMS, "p99_e2el_ms", name)
	}
}
