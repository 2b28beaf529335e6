package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	tokensTotal   = "vllm:generation_tokens_total"
	requestsTotal = "vllm:request_success_total"
)

func TestReadingsThatCannotBeTrueAreLeftOut(t *testing.T) {
	p := forTenSeconds(t, bodies{
		"agg-0": following("vllm:kv_cache_usage_perc", 0.5, 0.5, 0.5, -0.25, 0.5, 37, 0.5),
		"agg-1": both(following(`vllm:num_requests_running{engine="0"}`, 2, 2, 2, 2, -9, 2), server(`vllm:num_requests_running{engine="1"} 3`)),
		"agg-2": server("sglang:token_usage 1.0000001", "sglang:num_queue_reqs -1"),
	})
	rows := p.allFigures()

	assert.Equal(t, "0.5 0.5", rows.values("agg-0", "kv_usage", "kv_usage_max"))
	assert.Equal(t, "5", rows.values("agg-1", "running"), "a sum without one engine is no reading either")
	assert.Equal(t, "1 -", rows.values("agg-2", "kv_usage_max", "waiting"))

	assert.True(t, p.Windows[0].MetricsValid)
	assert.Equal(t, []string{"reading_impossible"}, p.Windows[0].Warnings)
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "agg-0 gave -0.25 for vllm:kv_cache_usage_perc, 1.0 s into the window")
	assert.Equal(t, "- - - | 4.075 -0.25 37", p.stats()["agg-0 vllm:kv_cache_usage_perc"], "that table has what was sent")
}

func TestAFigureThatCannotBeTrueIsInvalid(t *testing.T) {
	p := forTenSeconds(t, bodies{"agg-0": server(join(
		[]string{"sglang:prompt_tokens_total +100", "sglang:cached_tokens_total +150"},
		[]string{"sglang:generation_tokens_total +50", "sglang:spec_verify_calls_total +100"},
		meanOf("sglang:time_to_first_token_seconds", "", 1, 3), meanOf("sglang:e2e_request_latency_seconds", "", 1, 2),
	)...)})
	rows := p.allFigures()

	assert.Equal(t, "1.5 1.5 1.5 share invalid figure_impossible", rows.described("", "cache_hit_rate"))
	assert.Equal(t, "1500 1500 1500 tokens invalid figure_impossible", rows.described("agg-0", "cached_tokens"))
	assert.Equal(t, "0.5 0.5 0.5 tokens invalid figure_impossible", rows.described("", "spec_accepted_length"))
	assert.Equal(t, "-1 -1 -1 s invalid figure_impossible", rows.described("", "decode_time_mean_s"))
	assert.Equal(t, "500 500 500 tokens measured", rows.described("", "server_output_tokens"))

	assert.Equal(t, "- -", shown(p.Windows[0].CacheHitRate, p.workers()["agg-0"].CacheHitRate))
	assert.True(t, p.Windows[0].MetricsValid)
	assert.Regexp(t, `^c=4: cache_hit_rate is 1.5 and .*figure_impossible`, p.warnings())

	grade, _ := readBack(t, p.out).Windows[0].Figures.GradeOf("cache_hit_rate")
	assert.Equal(t, "invalid", grade)
}

// fromSecond returns the bodies of one server until a second, and of another from then on.
func fromSecond(second int, before, after func(int) string) func(int) string {
	return func(now int) string {
		if now < second {
			return before(now)
		}
		return after(now - second)
	}
}

func TestARestartIsToldFromOneOddSeries(t *testing.T) {
	const preempted = "vllm:num_preemptions_total"
	healthy := server(tokensTotal+" +50", requestsTotal+" +1")
	idle := server(tokensTotal+" 500", requestsTotal+" 10")
	gaps := func(values ...any) func(int) string {
		const bucket = "sglang:inter_token_latency_seconds_bucket"
		return both(server("sglang:generation_tokens_total +50"), following(bucket+`{le="1"}`, values...), following(bucket+`{le="+Inf"}`, values...))
	}

	for name, c := range map[string]struct {
		body          func(int) string
		codes, values string
	}{
		"all fall":              {fromSecond(7, healthy, rising(map[string]float64{tokensTotal: 50, requestsTotal: 1})), "target_restarted", "450 -"},
		"the only one falls":    {following(tokensTotal, 100, 100, 100, 160, 20, 50), "target_restarted", "110 -"},
		"two fall, one goes on": {both(server(tokensTotal+" +50"), following(requestsTotal, 9, 9, 9, 1), following(preempted, 9, 9, 9, 1)), "target_restarted", "500 1"},
		"one dips":              {both(healthy, following(preempted, 90, 90, 90, 89, 91)), "counter_odd", "500 -"},
		"one dips while idle":   {both(idle, following(preempted, 90, 90, 90, 89)), "counter_odd", "0 -"},
		"one begins again":      {both(healthy, following(preempted, 90, 90, 90, 1, 2)), "counter_odd", "500 -"},
		"one is negative":       {both(healthy, following(preempted, 0, 0, 0, -1)), "counter_odd", "500 -"},
		"one dipped before":     {both(healthy, following(preempted, 90, 0, 0, 0, 91)), "counter_odd", "500 -"},
		"one dips afterwards":   {both(healthy, fromSecond(14, following(preempted, 90), following(preempted, 1))), "", "500 0"},
		"a histogram falls":     {gaps(9, 9, 9, 8, 7), "counter_odd", "500 -"},
	} {
		p := forTenSeconds(t, bodies{"agg-0": c.body})
		w := p.Windows[0]
		assert.Equal(t, c.codes, strings.Join(append(w.MetricsReasons, w.Warnings...), " "), name)
		assert.Equal(t, c.codes != "target_restarted", w.Valid && w.MetricsValid, name)
		assert.Equal(t, c.values, shown(w.ServerOutputTokens, w.Preemptions), name)
	}
}

func TestSGLangsPrefillHistogramBelowZeroIsNoFault(t *testing.T) {
	body := both(server("sglang:prompt_tokens_total +100"), following(`sglang:inter_token_latency_seconds_bucket{le="+Inf"}`, 0, 0, 0, -1, -2))
	p := forTenSeconds(t, bodies{"prefill-0": body, "decode-0": steady})
	assert.Empty(t, p.Warnings)
	assert.Empty(t, p.found())
}

func TestAfterARestartThereIsNoUpperBound(t *testing.T) {
	p := forTenSeconds(t, bodies{"agg-0": both(
		following(tokensTotal, 100, 100, 100, 160, 20, 50),
		following(`vllm:e2e_request_latency_seconds_bucket{le="1"}`, 4, 4, 4, 8, 1),
		following(`vllm:e2e_request_latency_seconds_bucket{le="+Inf"}`, 4, 4, 4, 8, 1),
		following("other_total", 0, 0, 0, 0, 3),
	)})

	assert.Equal(t, "110 110 - tokens invalid target_restarted", p.allFigures().described("", "server_output_tokens"))
	assert.Equal(t, "0.5 - - s invalid target_restarted", p.allFigures().described("", "e2e_p50_s"))
	assert.Regexp(t, `^110 110 - \|`, p.stats()["agg-0 "+tokensTotal])
	assert.Regexp(t, `^3 3 - \|`, p.stats()["agg-0 other_total"], "it did not fall, and may have lost counts all the same")
}

// inTurn returns the bodies of a port on which the process with each letter answers in its turn.
func inTurn(order string) func(int) string {
	return func(second int) string {
		base := map[byte]int{'a': 90000, 'b': 60000, 'c': 0}[order[second%len(order)]]
		return fmt.Sprintln(tokensTotal, base+50*second) + fmt.Sprintln(requestsTotal, base/50+second)
	}
}

func TestSeveralProcessesBehindOnePortAreNoRestart(t *testing.T) {
	for _, order := range []string{"ab", "abc", "cba", "aaabbb", "baacab", "aaaaaabaaaaaaaaa"} {
		p := forTenSeconds(t, bodies{"agg-0": inTurn(order)})
		w := p.Windows[0]

		assert.Equal(t, []string{"worker_interleaved"}, w.MetricsReasons, order)
		assert.True(t, w.Valid, "%s: the client's figures stand", order)
		assert.Nil(t, w.ServerOutputTokens, order)
		assert.Nil(t, p.workers()["agg-0"].Restarts, order)
		assert.Regexp(t, `^- - - \|`, p.stats()["agg-0 "+tokensTotal], order)
		assert.Empty(t, p.found(), order)
		assert.Contains(t, p.warnings(), "PROMETHEUS_MULTIPROC_DIR", order)
	}
}

func TestAFrontendThatRestartsTwiceIsNotNginx(t *testing.T) {
	var records string
	for second := range 16 {
		body := fmt.Sprintln("dynamo_frontend_output_tokens_total", 50*(second%5))
		records += foreignScrape(t, float64(second), "http://n:8000/metrics", "frontend", body)
	}
	assert.Equal(t, []string{"target_restarted"}, during(t, 2, 12, raw(records)).Windows[0].MetricsReasons)
}

func TestAServerThatIsStartedForEachLoadIsNotSeveral(t *testing.T) {
	// Each load ends all its requests at once, and is larger than the one before.
	body := following(tokensTotal, 0, 100, 100, nil, nil, nil, 1, 400, 400, nil, nil, nil, 2, 900, 900, nil, nil, nil, 3, 2000)
	p := during(t, 12, 14, raw(every(20, bodies{"agg-0": body})))
	assert.True(t, p.Windows[0].MetricsValid)
	assert.Equal(t, "898", shown(p.Windows[0].ServerOutputTokens))
}

func TestNoOtherRoleStandsInForAnOddCounter(t *testing.T) {
	dips := func(series string) func(int) string { return following(series, 100, 110, 120, 130, 129, 140) }
	decode := server("vllm:prompt_tokens_total +100", `vllm:prompt_tokens_by_source_total{source="local_cache_hit"} +10`,
		`vllm:request_success_total{finished_reason="stop"} +1`)

	figures := forTenSeconds(t, bodies{
		"frontend-0": both(server("dynamo_frontend_output_tokens_total +1"), dips(`dynamo_frontend_requests_total{status="error"}`)),
		"prefill-0":  both(server("vllm:prompt_tokens_total +100"), dips("vllm:prompt_tokens_cached_total")),
		"decode-0":   decode,
	}).allFigures()
	assert.Equal(t, "- -", figures.values("", "cache_hit_rate", "server_failed_requests"))
	assert.Equal(t, "0.1 0", figures.values("decode-0", "cache_hit_rate", "server_failed_requests"))

	sound := server("vllm:prompt_tokens_total +100", "vllm:prompt_tokens_cached_total +80")
	assert.Equal(t, "0.8", forTenSeconds(t, bodies{"prefill-0": sound, "decode-0": decode}).allFigures().values("", "cache_hit_rate"))
}

func TestALevelWhoseReadingsAreMostlyImpossibleIsLeftOut(t *testing.T) {
	body := both(server(tokensTotal+" +1"), following("vllm:kv_cache_usage_perc", 0.1, 0.1, 0.1, 0.1, 1.02))
	assert.Equal(t, "- -", forTenSeconds(t, bodies{"agg-0": body}).allFigures().values("", "kv_usage", "kv_usage_max"))
}
