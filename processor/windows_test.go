package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

type bodies = map[string]func(int) string

var steady = rising(map[string]float64{"vllm:generation_tokens_total": 50, "vllm:request_success_total": 1})

func TestRowsKnowTheirWindow(t *testing.T) {
	dir := raw(every(6, bodies{"agg-0": rising(map[string]float64{"a": 1})})).write(t)
	powerkit.Window{Concurrency: 4, From: 1, To: 3}.Write(t, dir)
	powerkit.Window{Concurrency: 8, From: 3, To: 4.5}.Write(t, dir)
	p := process(t, dir)
	c4, c8 := schema.InWindow{WindowID: new("c4"), Concurrency: new(int64(4))}, schema.InWindow{WindowID: new("c8"), Concurrency: new(int64(8))}
	for i, want := range []schema.InWindow{{}, c4, c4, c8, c8, {}, {}} {
		assert.Equal(t, []schema.InWindow{want, want, want}, []schema.InWindow{p.samples()[i].InWindow, p.scrapes()[i].InWindow, p.signals()[i].InWindow}, i)
	}
	assert.Equal(t, p.Windows, testkit.Rows[schema.WindowRow](t, p.out, "windows.parquet"))
}

func TestAWindowsFigures(t *testing.T) {
	p, w := inWindow(t, raw(every(15, bodies{
		"prefill-0": rising(map[string]float64{"vllm:prompt_tokens_total": 100, "vllm:prompt_tokens_cached_total": 25, "vllm:generation_tokens_total": 1}),
		// The counter is t², and the gauge t.
		"decode-0": func(t int) string {
			return fmt.Sprintf("vllm:generation_tokens_total %d\nvllm:num_requests_running %d\n", t*t, t)
		},
		"decode-1": rising(map[string]float64{"vllm:generation_tokens_total": 35, "vllm:num_preemptions_total": 2, "vllm:kv_cache_usage_perc": 0.01}),
	})))
	// decode-0 goes from (4+9)/2 to (144+169)/2, which is 150.
	assert.Equal(t, "500 50 0 100", shown(w.ServerOutputTokens, w.ServerOutputTokensPerS, w.OutputTokensDiff, w.OutputTokensTolerance))
	assert.Equal(t, "7.5 - 0.075 0.12 0.25 20", shown(w.Running, w.Waiting, w.KVUsage, w.KVUsageMax, w.CacheHitRate, w.Preemptions))
	assert.Equal(t, "50 12.5 - -", shown(w.OutputTokensPerS, w.OutputTokensPerSPerUser, w.OutputTokensPerSPerGPU, w.OutputTokensPerJoule))
	assert.Equal(t, "0.3 0.7 1", shown(p.workers()["decode-0"].LoadShare, p.workers()["decode-1"].LoadShare, p.workers()["prefill-0"].LoadShare))
	assert.True(t, w.MetricsValid)
	assert.Nil(t, p.Power)
	assert.Empty(t, p.Warnings)
}

func TestQuantilesComeFromIncreasesAndHaveBounds(t *testing.T) {
	// Each second, 10 requests: 2 up to 0.1 s, 6 up to 0.5 s, 1.5 up to 1 s, and 0.5 above. The 1000 before do not count.
	histogram := func(second int) (body string) {
		for le, rate := range map[string]float64{"0.1": 2, "0.5": 8, "1.0": 9.5, "+Inf": 10} {
			body += fmt.Sprintf("vllm:time_to_first_token_seconds_bucket{le=%q} %v\n", le, 1000+rate*float64(second))
		}
		return body + "vllm:time_to_first_token_seconds_count 77\n"
	}
	_, w := inWindow(t, raw(every(15, bodies{"agg-0": histogram, "agg-1": histogram})))
	assert.Equal(t, "0.3 0.1 0.5", shown(w.TTFTP50S, w.TTFTP50LowS, w.TTFTP50HighS))
	assert.Equal(t, "0.833333 0.5 1", shown(w.TTFTP90S, w.TTFTP90LowS, w.TTFTP90HighS))
	assert.Equal(t, "- 1 -", shown(w.TTFTP99S, w.TTFTP99LowS, w.TTFTP99HighS))
	assert.Equal(t, "- - -", shown(w.ITLP50S, w.ServerRequests, w.ServerOutputTokens), "a histogram's count is no count of tokens")
}

func TestMetricsValid(t *testing.T) {
	without := func(from, to int) func(int) string {
		return func(second int) string {
			if second >= from && second <= to {
				return ""
			}
			return steady(second)
		}
	}
	plan := func(more string) string {
		return `{"schema_version":1,"interval_s":1,"stopped_ns":2000000000000000000,` + more + `}`
	}
	for name, c := range map[string]struct {
		body             func(int) string
		capture, reasons string
		tokens           string
	}{
		"a gap of 3 intervals": {without(5, 6), "", "", "500"},
		"a gap of 4":           {without(5, 7), "", "scrape_gap", "500"},
		"a gap outside":        {without(14, 19), "", "", "500"},
		"a gap mostly outside": {without(13, 18), "", "scrape_gap", "500"},
		"counters vanish":      {func(second int) string { return "up 1\n" + without(8, 18)(second) }, "", "scrape_gap", "500"},
		"starts late":          {without(0, 2), "", "target_not_bracketed", "-"},
		"stops early":          {without(13, 99), "", "target_not_bracketed", "-"},
		"a restart":            {func(second int) string { return steady((second + 1) % 8) }, "", "target_restarted", "450"},
		"a planned target that never answered": {
			steady, plan(`"plan":{"targets":[{"url":"http://x","role":"agg","worker":"agg-1"}]}`), "target_not_bracketed", "-",
		},
		"the planned interval": {func(second int) string { return without(1, 4)(second % 5) }, plan(`"plan":{}`), "scrape_gap", "0"},
		"a clock step": {
			steady, plan(fmt.Sprintf(`"clock_steps":[{"before_ns":%d,"after_ns":%d,"step_s":0.5}]`, ns(5), ns(6.5))), "clock_step", "500",
		},
		"a clock step afterwards": {
			steady, plan(fmt.Sprintf(`"clock_steps":[{"before_ns":%d,"after_ns":%d,"step_s":0.5}]`, ns(15), ns(16.5))), "", "500",
		},
	} {
		fs := raw(every(20, bodies{"agg-0": c.body}))
		if c.capture != "" {
			fs["capture.json"] = c.capture
		}
		_, w := inWindow(t, fs)
		assert.Equal(t, c.reasons, strings.Join(w.MetricsReasons, " "), name)
		assert.Equal(t, c.reasons == "", w.MetricsValid, name)
		assert.Equal(t, c.tokens, shown(w.ServerOutputTokens), name)
	}
}

func TestABusyWorkerWithoutTokenCountersLeavesTheTotalUnknown(t *testing.T) {
	p, w := inWindow(t, raw(every(15, bodies{
		"decode-0": steady, "decode-1": rising(map[string]float64{`dynamo_component_requests_total{dynamo_endpoint="generate"}`: 1}),
	})))
	assert.Equal(t, "- 20", shown(w.ServerOutputTokens, w.ServerRequests))
	assert.NotContains(t, p.found(), "idle_worker decode-1")
}

func TestBrokenWindowsWarnWithoutPowerToo(t *testing.T) {
	fs := raw(every(15, bodies{"agg-0": steady}))
	fs["power/windows/c8.json"] = "{"
	dir := fs.write(t)
	tenSeconds.Write(t, dir)
	require.NoError(t, os.Remove(filepath.Join(dir, "results", "c4.json")))
	assert.Regexp(t, "(?s)results/c4.json does not exist.*c8.json", process(t, dir).warnings())
}

func TestActivityIsJudgedByCounters(t *testing.T) {
	prefill := func(rate float64) func(int) string {
		return rising(map[string]float64{"sglang:num_running_reqs": 0, "sglang:prompt_tokens_total": rate})
	}
	p, _ := inWindow(t, raw(every(15, bodies{
		"prefill-0": prefill(100), "prefill-1": prefill(100), "prefill-2": prefill(0),
		"prefill-3": rising(map[string]float64{"sglang:num_running_reqs": 0}),
	})))
	assert.Equal(t, []string{"idle_worker prefill-2", "idle_worker prefill-3"}, p.found())
}

// lifetimeRun is a client without bounds. It lives from 2 s to 40 s, warms up from 5 s to 10 s,
// and runs from 12.4 s to 32.4 s. The next one starts at once.
func lifetimeRun(t *testing.T) (p *powerkit.Package, result string) {
	p = powerkit.New(t, 50, []powerkit.GPU{{Roles: []string{"agg"}, Watts: func(second int) float64 { return float64(100 + second) }}})
	testkit.Write(t, p.Path("raw_prometheus.jsonl"), every(50, bodies{"agg-0": func(second int) string {
		busy := func(from, to float64) float64 { return 100 * (min(max(float64(second), from), to) - from) }
		return fmt.Sprintln("vllm:generation_tokens_total", 3*busy(5, 10)+busy(12.4, 32.4)+busy(39.9, 99)+float64(second/5)) // and health checks
	}}))
	return p, `{"max_concurrency":4,"duration":20,"completed":10,"total_input_tokens":1000,"total_output_tokens":2000}`
}

func requireNarrowed(t *testing.T, p processed, basis string) {
	require.Len(t, p.Windows, 1)
	w := p.Windows[0]
	assert.Equal(t, []any{ns(12.5), ns(32.5), "server_activity", 0.5}, []any{*w.StartNS, *w.EndNS, *w.BoundsSource, *w.BoundsUncertaintyS})
	// The mean power is that at 22.5 s; half a second later it is 0.5 W more.
	assert.Equal(t, "- 2450 10 1.225", shown(w.TotalGPUEnergyJ, w.EstimatedTotalGPUEnergyJ, w.EstimatedUncertaintyJ, w.EstimatedJoulesPerOutputToken))
	assert.Equal(t, basis, *w.EstimatedBasis)
	assert.True(t, w.MetricsValid)
	assert.False(t, w.PowerValid)
	assert.Empty(t, p.found())
	assert.Equal(t, []*string{nil, w.WindowID, w.WindowID, nil}, []*string{p.samples()[12].WindowID, p.samples()[13].WindowID, p.samples()[32].WindowID, p.samples()[33].WindowID})
}

func TestALifetimeIsNarrowedByServerActivity(t *testing.T) {
	p, result := lifetimeRun(t)
	p.Manifest.ExpectedWindows = []schema.ExpectedWindow{{BenchmarkType: "custom", Concurrency: 4}}
	powerkit.Window{Concurrency: 4, From: 2, To: 39.8}.Write(t, p.LogDir)
	p.Edit("power/windows/c4.json", "{", `{"bounds_source":"command_lifetime","srtscope_result":`+result+",").Seal()
	requireNarrowed(t, process(t, p.LogDir), "inferred_bounds")

	require.NoError(t, os.Remove(p.Path("raw_prometheus.jsonl")))
	w := process(t, p.LogDir).Windows[0]
	assert.Equal(t, "command_lifetime - -", *w.BoundsSource+" "+shown(w.TotalGPUEnergyJ, w.EstimatedTotalGPUEnergyJ))
}

func TestAResultIsPlacedByItsDateOrItsFilesTime(t *testing.T) {
	zone := time.FixedZone("", 7200)
	saved := time.Unix(epoch+36, 0).In(zone)
	for date, modified := range map[string]time.Time{saved.Format("20060102-150405"): time.Unix(1, 0), "20200101-000000": saved} {
		p, result := lifetimeRun(t)
		path := testkit.Write(t, filepath.Join(p.Seal().LogDir, "r.json"), `{"date":"`+date+`",`+result[1:])
		require.NoError(t, os.Chtimes(path, modified, modified))
		requireNarrowed(t, processInput(t, Input{Dir: p.LogDir, Results: []string{"r*.json"}, Zone: zone}), "window_from_result,inferred_bounds")
	}
}
