package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
)

// onlyFrom leaves out the scrapes outside some seconds.
func onlyFrom(first, last int, body func(int) string) func(int) string {
	return func(second int) string {
		if second < first || second > last {
			return ""
		}
		return body(second)
	}
}

func TestAnIntervalOnABoundCountsWholeIfTheServerWasQuietBeyondIt(t *testing.T) {
	// The window is from 2.25 s to 5.5 s. The intervals from 2 s to 6 s have 40, 100, 100 and 20.
	run := func(metric string, before, after int) func(int) string {
		return following(metric, 0, 0, before, before+40, before+140, before+240, before+260, before+260+after)
	}
	running := func(count int) func(int) string { return server(fmt.Sprint("vllm:num_requests_running ", count)) }
	embeddings := func(before int) func(int) string {
		return both(server(tokensTotal+" 0"), run("vllm:prompt_tokens_total", before, 0))
	}

	cases := []struct {
		name, figure string
		body         func(int) string
		want         string
	}{
		{"quiet on both sides", "output_tokens", run(tokensTotal, 0, 0), "260 200 260"},
		{"a warm-up just before", "output_tokens", run(tokensTotal, 1, 0), "250 200 260"},
		{"the next load just after", "output_tokens", run(tokensTotal, 0, 1), "250 200 260"},
		{"the capture ends, with nothing running", "output_tokens", onlyFrom(2, 6, both(run(tokensTotal, 1, 1), running(0))), "260 200 260"},
		{"the capture ends, under load", "output_tokens", onlyFrom(2, 6, both(run(tokensTotal, 0, 0), running(4))), "240 200 260"},
		{"the capture ends, and does not say", "output_tokens", onlyFrom(2, 6, run(tokensTotal, 0, 0)), "240 200 260"},
		{"tokens decide for other counters", "requests", both(run(tokensTotal, 0, 0), run(requestsTotal, 1, 1)), "260 200 260"},
		{"embeddings, alone", "prompt_tokens", embeddings(0), "260 200 260"},
		{"embeddings, after a warm-up", "prompt_tokens", embeddings(1), "250 200 260"},
	}

	servers := bodies{}
	for i, c := range cases {
		servers[fmt.Sprint("agg-", i)] = c.body
	}
	p := during(t, 2.25, 5.5, raw(every(8, servers)))
	rows, stats := p.allFigures(), p.stats()

	metricOf := map[string]string{"output_tokens": tokensTotal, "requests": requestsTotal, "prompt_tokens": "vllm:prompt_tokens_total"}
	for i, c := range cases {
		worker := fmt.Sprint("agg-", i)
		assert.Regexp(t, "^"+c.want+" ", rows.described(worker, c.figure), c.name)
		assert.Regexp(t, "^"+c.want+" ", stats[worker+" "+metricOf[c.figure]], c.name)
	}
}

func TestARatesBoundsAreThoseOfItsCount(t *testing.T) {
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": server("vllm:prompt_tokens_total +100", "vllm:prompt_tokens_cached_total +90")})))
	rows := p.allFigures()

	assert.Equal(t, "100 90 110 tokens/s measured", rows.described("", "server_prompt_tokens_per_s"))
	assert.Equal(t, "0 -100 100 tokens measured", rows.described("", "prompt_tokens_diff"))
	// From 810 of 1100, to no more than all.
	assert.Equal(t, "0.9 0.736364 1 share measured", rows.described("", "cache_hit_rate"))
}

func TestASlowWarmUpOnTheBoundWidensTheTail(t *testing.T) {
	// One request of over 10 s ends between 2 s and 3 s, and then one of under 1 s each second.
	const bucket = "vllm:e2e_request_latency_seconds_bucket"
	body := func(second int) string {
		quick := max(second-3, 0)
		all := quick + min(max(second-2, 0), 1)
		return fmt.Sprintf("%[1]s{le=\"0.5\"} 0\n%[1]s{le=\"1\"} %[2]d\n%[1]s{le=\"10\"} %[2]d\n%[1]s{le=\"15\"} %[3]d\n%[1]s{le=\"+Inf\"} %[3]d\n", bucket, quick, all)
	}

	w := during(t, 2.5, 12, raw(every(15, bodies{"agg-0": body}))).Windows[0]
	assert.Equal(t, "0.5 15", shown(w.E2EP99LowS, w.E2EP99HighS))
	assert.Equal(t, "0.5 1", shown(w.E2EP50LowS, w.E2EP50HighS))
}

func TestAPeakIsAReadingInsideTheWindow(t *testing.T) {
	capture := raw(every(5, bodies{"agg-0": following("vllm:kv_cache_usage_perc", 1, 1, 0.1, 0.9)}))

	w := during(t, 1.5, 2.5, capture).Windows[0]
	assert.Equal(t, "0.3125 0.1", shown(w.KVUsage, w.KVUsageMax), "the mean is interpolated")
	assert.Nil(t, during(t, 2.25, 2.75, capture).Windows[0].KVUsageMax)
}

func TestAnOutageCountsWholeInEveryWindowThatItTouches(t *testing.T) {
	body := func(second int) string { return onlyFrom(0, 9, steady)(second) + onlyFrom(15, 40, steady)(second) }
	dir := raw(every(40, bodies{"agg-0": body})).write(t)
	for i, bounds := range [][2]float64{{2, 9}, {9, 12.25}, {12.25, 20}, {20, 30}} {
		powerkit.Window{Concurrency: i + 1, From: bounds[0], To: bounds[1]}.Write(t, dir)
	}

	p := process(t, dir)
	var reasons []string
	for _, w := range p.Windows {
		reasons = append(reasons, strings.Join(w.MetricsReasons, ","))
	}
	assert.Equal(t, []string{"", "scrape_gap", "scrape_gap", ""}, reasons)
	assert.Equal(t, []string{"throughput_plateau", "client_server_mismatch", "coverage_gap agg-0", "coverage_gap agg-0"}, p.found())
	assert.Contains(t, testkit.JSON(t, p.Findings), "At concurrency 3, agg-0 has no scrape for 6.0 s, from 3.2 s before the window")
}

func TestAnOutageInTheDoubtOfABoundCounts(t *testing.T) {
	// The last work is between 20 s and 23 s. So the run of 10 s began at 11.5 s, give or take 1.5 s.
	for outageEnd, want := range map[int]string{10: "", 11: "scrape_gap"} {
		body := func(second int) string {
			if (second > 5 && second < outageEnd) || second == 21 || second == 22 {
				return ""
			}
			return fmt.Sprintln(tokensTotal, 50*(min(max(second, 12), 22)-12))
		}
		dir := raw(every(30, bodies{"agg-0": body})).write(t)
		writeResult(t, dir+"/r.json", lasting(10), 25)

		w := processInput(t, Input{Dir: dir, Results: []string{"r.json"}}).Windows[0]
		require.Equal(t, "1.5", shown(w.BoundsUncertaintyS))
		assert.Equal(t, want, strings.Join(w.MetricsReasons, ","), outageEnd)
	}
}

func TestACounterThatWasMissingRoseAtAnyTimeMeanwhile(t *testing.T) {
	const preempted = "vllm:num_preemptions_total"
	p := forTenSeconds(t, bodies{
		"agg-0": both(steady, following(preempted, 0, nil, nil, "NaN", 40)),
		"agg-1": both(steady, fromSecond(11, following(preempted, 0), following(preempted, nil, nil, nil, 40))),
	})
	rows := p.allFigures()
	assert.Equal(t, "20 0 40 requests measured", rows.described("agg-0", "preemptions"))
	assert.Equal(t, "20 0 40 requests measured", rows.described("agg-1", "preemptions"))
	assert.Regexp(t, `^20 0 40 \|`, p.stats()["agg-0 "+preempted])
	assert.Regexp(t, `^0 0 - \|`, p.stats()["agg-1 "+preempted])
}

func TestAnOutageThatNeverEndsCountsToTheWindowsEnd(t *testing.T) {
	body := server(tokensTotal + " +1")
	figures := forTenSeconds(t, bodies{"agg-0": onlyFrom(0, 4, body), "agg-1": onlyFrom(5, 15, body)}).allFigures()
	assert.Equal(t, "8", figures.values("agg-0", "max_gap_s"))
	assert.Equal(t, "3", figures.values("agg-1", "max_gap_s"))
}

func TestRepeatedLookupsWidenTheCachedTokens(t *testing.T) {
	body := server("vllm:prompt_tokens_total +100", "vllm:prefix_cache_queries_total +120", "vllm:prefix_cache_hits_total +60")
	// Of 600 hits, up to 200 were of repeated lookups.
	assert.Equal(t, "500 400 600 tokens measured", forTenSeconds(t, bodies{"agg-0": body}).allFigures().described("agg-0", "cached_tokens"))
}
