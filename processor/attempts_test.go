package processor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/procid"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestARequeueOntoOtherNodesDoesNotAddUpTheirGPUs(t *testing.T) {
	for _, killed := range []bool{false, true} {
		dir := t.TempDir()
		sidecarRun{from: 0, to: 15, servers: on("n1"), killed: killed}.benchmark(t, dir, load(4, 2, 12, 1))
		sidecarRun{from: 20, to: 35, servers: on("n2"), killed: killed}.benchmark(t, dir, load(8, 22, 32, 1))
		sidecarRun{from: 40, to: 55, servers: on("n1")}.benchmark(t, dir, load(16, 42, 52, 1))

		p := process(t, dir)
		assert.Equal(t, []int64{1, 2, 3}, p.attempts())
		assert.Equal(t, []bool{true, true, true}, p.metricsValidity())
		assert.Equal(t, "50 50 50", p.valuesOf("output_tokens_per_s_per_gpu"))
		assert.NotContains(t, strings.Join(p.found(), " "), "restart", "n1 was started anew for its attempt")
		assert.Contains(t, p.Notes, "there were 3 attempts; attempt 1 ran c=4; attempt 2 ran c=8; attempt 3 ran c=16")
		assert.Len(t, testkit.Rows[schema.StatsRow](t, p.out, "stats.parquet"), 3, "n1 has no row in the attempt that it skipped")
		for _, row := range p.signals() {
			assert.True(t, row.IntervalS == nil || *row.IntervalS == 1, "no row spans two attempts")
		}
		assert.Equal(t, killed, strings.Contains(p.warnings(), "capture.2.json is not final: the sidecar was killed, and a later attempt followed"))
	}
}

func TestEachAttemptHasItsOwnIntervalAndCountedRole(t *testing.T) {
	dir := t.TempDir()
	disaggregated := []polled{{worker: "prefill-0", host: "n1"}, {worker: "decode-0", host: "n2"}}
	sidecarRun{from: 0, to: 20, intervalS: 5, servers: on("n1")}.benchmark(t, dir, load(4, 5, 15, 1))
	sidecarRun{from: 30, to: 50, servers: disaggregated}.benchmark(t, dir, load(8, 35, 45, 1))

	p := process(t, dir)
	assert.Equal(t, []bool{true, true}, p.metricsValidity())
	assert.Equal(t, []string{"agg", "decode"}, byWindow(p, func(w schema.WindowRow) string { return *w.ServerLevel }))
	assert.Equal(t, "100 100", p.valuesOf("server_output_tokens_per_s"))
	assert.Equal(t, "50 25", p.valuesOf("output_tokens_per_s_per_gpu"))

	var tokens float64
	for _, row := range p.signals() {
		if row.InTotal && row.OutputTokens != nil {
			tokens += *row.OutputTokens
		}
	}
	assert.Equal(t, 2*20*100.0, tokens)
}

func TestAWindowGetsNoScrapeOfAnotherAttempt(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 11, servers: on("n1"), killed: true}.benchmark(t, dir, load(4, 2, 11.5, 1))
	sidecarRun{from: 12, to: 20, servers: on("n1")}.runIn(t, dir)

	w := process(t, dir).Windows[0]
	assert.Equal(t, []string{"target_not_bracketed"}, w.MetricsReasons)
	assert.True(t, w.Valid, "the restart came after it")
}

func TestAKilledSidecarEndsWithItsLastRecord(t *testing.T) {
	appending := func(text string) func(*testing.T, string) {
		return func(t *testing.T, path string) { testkit.Write(t, path, testkit.Read(t, path)+text) }
	}
	for name, change := range map[string]func(*testing.T, string){
		"as written":         appending(""),
		"torn":               appending(`{"timestamp_ns":18000009`),
		"a wrong timestamp":  appending(sidecarRun{from: 1e6, to: 1e6, servers: on("n1")}.records()),
		"srt-slurm's follow": appending(foreignScrape(t, 300, "http://n1:8000/metrics", "decode", "up 1\n") + "\n"),
	} {
		t.Run(name, func(t *testing.T) {
			first := sidecarRun{from: 180, to: 200, servers: on("n1"), killed: true}

			for start, want := range map[int]int64{190: 1, 201: 2} {
				dir := t.TempDir()
				first.runIn(t, dir)
				change(t, filepath.Join(dir, "raw_prometheus.jsonl"))
				sidecarRun{from: start, to: 230, servers: on("n2")}.benchmark(t, dir, load(4, 210, 220, 1))

				p := process(t, dir)
				assert.Equal(t, []int64{want}, p.attempts())
				assert.Equal(t, []bool{want == 2}, p.metricsValidity(), "in its own attempt, n1 is missed")
			}
		})
	}
}

func TestRepeatsOfAttemptsWithOtherSettingsGetAWarning(t *testing.T) {
	withCache := func(labels string) []polled {
		return []polled{{worker: "agg-0", host: "n1", info: "vllm:cache_config_info{" + labels + "} 1\n"}}
	}
	second := func(servers []polled, again call) processed {
		dir := t.TempDir()
		sidecarRun{from: 0, to: 15, servers: withCache(`block_size="16",num_gpu_blocks="900"`)}.benchmark(t, dir, load(4, 2, 12, 1))
		sidecarRun{from: 20, to: 35, servers: servers}.benchmark(t, dir, again)
		return process(t, dir)
	}
	same := load(4, 22, 32, 1)
	otherModel := around(same.result.with(result{"model_id": "other"}))

	assert.Empty(t, second(withCache(`block_size="16",num_gpu_blocks="901"`), same).Warnings)
	assert.Empty(t, second(withCache(`block_size="32"`), load(8, 22, 32, 1)).Warnings, "another point")
	for want, p := range map[string]processed{
		"block_size was 16 and is 32": second(withCache(`block_size="32"`), same),
		"model was m and is other":    second(on("n2"), otherModel),
		"the deployment was 1 agg and is 2 agg, the number of GPUs was 2 and is 4": second(append(on("n1"), polled{worker: "agg-1", host: "n2"}), same),
	} {
		assert.Equal(t, []string{"c=4 #1", "c=4 #2"}, p.names())
		assert.Contains(t, p.warnings(), "c=4 #2: attempt 2 repeats attempt 1 with other settings: "+want+":")

		warnings := []string{"attempts_differ"}
		if strings.Contains(want, "2 agg") { // each server makes all of the client's tokens
			warnings = append(warnings, "other_traffic")
		}
		assert.ElementsMatch(t, warnings, p.Windows[1].Warnings)
	}
}

func TestAnAttemptWithoutAPlanOfGPUsGetsNoOthers(t *testing.T) {
	first := func() (dir string) {
		dir = t.TempDir()
		sidecarRun{from: 0, to: 15, servers: on("n1")}.benchmark(t, dir, load(4, 2, 12, 1))
		exporter := func(int) string { return "DCGM_FI_DEV_GPU_UTIL{gpu=\"0\",UUID=\"GPU-0\"} 50\n" }
		return files{"raw_dcgm.jsonl": every(15, bodies{"gpu-n": exporter})}.writeInto(t, dir)
	}

	dir := first()
	sidecarRun{from: 20, to: 35, servers: []polled{{worker: "agg-0", host: "n2", withoutGPUs: true}}}.benchmark(t, dir, load(8, 22, 32, 1))
	assert.Equal(t, "50 -", process(t, dir).valuesOf("output_tokens_per_s_per_gpu"))

	dir = first()
	sidecarRun{from: 20, to: 35, servers: on("n2")}.benchmark(t, dir, load(8, 22, 32, 1))
	require.NoError(t, os.Remove(filepath.Join(dir, "capture.2.json")))
	p := process(t, dir)
	assert.Equal(t, "50 -", p.valuesOf("output_tokens_per_s_per_gpu"))
	assert.Equal(t, []bool{true, true}, p.metricsValidity())
	assert.Equal(t, "raw_prometheus.2.jsonl is of a sidecar whose plan is lost, so its GPUs are unknown: restore capture.2.json", p.warnings())
}

func TestARequeueOntoANodeWhoseClockIsBehind(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 23, servers: on("n1"), killed: true}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n1"), restarts: 1}.benchmark(t, dir, load(8, 22, 32, 1))

	p := process(t, dir)
	assert.Equal(t, []int64{1, 2}, p.attempts())
	assert.Equal(t, []bool{true, true}, p.metricsValidity())
	assert.Equal(t, "100 100", p.valuesOf("server_output_tokens_per_s"))
}

func TestAComparisonWarnsOfAMeanOverDifferentAttempts(t *testing.T) {
	mixed := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n1")}.benchmark(t, mixed, load(4, 2, 12, 1))
	twoWorkers := append(on("n1"), polled{worker: "agg-1", host: "n2"})
	sidecarRun{from: 20, to: 35, servers: twoWorkers}.benchmark(t, mixed, load(4, 22, 32, 1))

	out := process(t, mixed).out
	comparison, err := Compare(t.Context(), twoAttempts(t, false), out)
	require.NoError(t, err)
	require.Len(t, comparison.Warnings, 1)
	assert.Contains(t, comparison.Warnings[0], "c=4 #2 of "+out+": attempt 2 repeats attempt 1 with other settings")
}

func TestAClientThatOutlivesItsSidecarStaysInThatAttempt(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 5, servers: on("n1"), killed: true}.runIn(t, dir)
	sidecarRun{from: 6, to: 35, servers: on("n1")}.benchmark(t, dir, load(4, 2, 12, 1))
	assert.Equal(t, []int64{1}, process(t, dir).attempts())

	dir = t.TempDir()
	sidecarRun{from: 0, to: 5, servers: on("n1"), killed: true}.runIn(t, dir)
	sidecarRun{from: 8, to: 35, servers: on("n1")}.benchmark(t, dir, load(4, 7.5, 17.5, 1))
	assert.Equal(t, []int64{2}, process(t, dir).attempts(), "the sidecar in the background was slower to start")
}

func TestASidecarThatLivesHasNotEnded(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 0, intervalS: 60, servers: on("n1"), killed: true}.runIn(t, dir)
	slow := readJSON[schema.Capture](t, filepath.Join(dir, "capture.json"))
	slow.Process = procid.Self()
	testkit.Write(t, filepath.Join(dir, "capture.json"), testkit.JSON(t, slow))
	sidecarRun{from: 1, to: 15, servers: on("n2")}.benchmark(t, dir, load(4, 2, 12, 2))

	p := process(t, dir)
	assert.Equal(t, []int64{1}, p.attempts())
	assert.Equal(t, []bool{false}, p.metricsValidity())
}
