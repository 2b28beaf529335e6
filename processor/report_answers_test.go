package processor

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
)

// serving is a window of 10 s at a concurrency, with enough requests, of 100 input and 50 output tokens.
func serving(from float64, concurrency, tokensPerS int) result {
	requests := tokensPerS / 5
	return between(from, from+10).concurrency(concurrency).with(result{
		"completed": requests, "total_input_tokens": 100 * requests, "total_output_tokens": 50 * requests, "median_tpot_ms": 20,
	})
}

func pageOfSweep(t *testing.T, results ...result) *page {
	var calls []call
	for _, r := range results {
		calls = append(calls, around(r))
	}
	return process(t, swept(t, calls...).LogDir).page()
}

func TestTheTopNamesThePlateauAndTheCheapestPoint(t *testing.T) {
	// At 200 W, 1000 and 2000 tokens a second take 0.2 and 0.1 J each. The last window is the cheapest, and failed.
	failing := serving(40, 32, 4000).with(result{"failed": 400})
	p := pageOfSweep(t, serving(1, 4, 1000), serving(14, 8, 2000), serving(27, 16, 1900), failing)

	assert.Equal(t, "The model was “m”, with 1 GPU. The client (inferencex) made 4 measurements, or “windows”, at concurrency 4, 8, 16 and 32, "+
		"with 100 input and 50 output tokens per request.", p.setup())
	assert.Equal(t, "Only in part: do not use c=32.", p.trust())
	assert.Equal(t, "Throughput stops growing at c=8. What was recorded cannot show what holds it back at c=4, c=8 and c=16.", p.scaling())
	assert.Equal(t, "c=8, at 0.1 J per output token.", p.cheapest())
	assert.Contains(t, p.words(), "The next is c=16, at 0.105 J, or 5.26% more.")
}

func TestRepeatsAreOnePointWithTheirInterval(t *testing.T) {
	p := pageOfSweep(t, serving(1, 4, 900), serving(14, 4, 1000), serving(27, 4, 1100))
	require.Len(t, p.Plot.Points, 1)

	// The standard error is 100/√3, and Student's t at two degrees of freedom 4.303.
	throughput := p.Plot.Points[0].Values["output_tokens_per_s"]
	assert.Equal(t, 1000.0, throughput.Mean)
	assert.InDelta(t, 248.4, *throughput.High-1000, 0.1)
	assert.InDelta(t, 248.4, 1000-*throughput.Low, 0.1)
}

func TestEachShapeAndSetOfLabelsHasALineAndEachShapeItsCheapest(t *testing.T) {
	long := serving(40, 4, 500).with(result{"total_input_tokens": 1000 * 100})
	calls := []call{around(serving(1, 8, 2000)), around(serving(14, 4, 1000)), around(serving(27, 4, 4000)).withCache("warm"), around(long)}
	p := process(t, swept(t, calls...).LogDir).page()

	var lines []string
	for _, series := range p.Plot.Series {
		line := series.Name + ":"
		for _, place := range series.Points {
			line += " " + p.Plot.Points[place].Name
		}
		lines = append(lines, line)
	}
	assert.Equal(t, []string{"in=100 out=50: c=4 c=8", "in=100 out=50 cache=warm: c=4 cache=warm", "in=1000 out=50: c=4"}, lines)
	assert.Equal(t, "c=4 cache=warm for in=100 out=50, at 0.05 J per output token; c=4 for in=1000 out=50, at 0.4 J per output token.", p.cheapest())
}

func TestARunOfOnlyFailuresSaysSoOnce(t *testing.T) {
	rejected := result{"completed": 0, "total_input_tokens": 0, "total_output_tokens": 0}
	first := between(1, 11).concurrency(4).with(rejected).with(result{"failed": 10})
	second := between(14, 24).concurrency(8).with(rejected).with(result{"failed": 20})
	p := pageOfSweep(t, first, second)

	assert.Equal(t, "No. No window is valid, so no figure here can be relied on.", p.trust())
	assert.Equal(t, "Unknown, without a valid window.", p.scaling())
	assert.Equal(t, "Unknown, since no valid window has a valid energy per token.", p.cheapest())
	assert.Empty(t, p.Plot.Curves)
	assert.Equal(t, 1, strings.Count(p.html, `data-code="requests_failed"`))
	assert.Equal(t, "bars-client 0", p.links("requests_failed")[0])
}

func TestInferredBoundsAreOneCaveatAndNoFault(t *testing.T) {
	dir := raw(every(20, bodies{"agg-0": working(map[string]float64{"vllm:generation_tokens_total": 50}, stretch{2.5, 12.5})})).
		writeInto(t, swept(t, call{from: 1, to: 13, result: lasting(10).concurrency(2)}).LogDir)
	p := process(t, dir).page()

	assert.Regexp(t, `^Yes: its one window is valid.* But the energy is an estimate \(to within \d+%\)\.$`, p.trust())
	assert.Equal(t, 1, strings.Count(p.words(), "--save-detailed under srt-capture window"), "the remedy")
	assert.Regexp(t, `^c=2, at ≈4 J`, p.cheapest())
	assert.True(t, p.Plot.Points[0].Values["joules_per_output_token"].Estimate)
	assert.Regexp(t, `<td class="estimated"[^>]*>4</td>`, p.html, "the cell is a plain number")
}

func TestServersThatCountedFarLessThanTheClientAreNoGreenLight(t *testing.T) {
	body := rising(map[string]float64{"vllm:generation_tokens_total": 0.5}) // 5 of the client's 500
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": body})))

	assert.Equal(t, "Not until this is explained: the servers' counts differ from the client's by up to 99%.", p.page().trust())
	assert.Equal(t, []string{"bars-output 0", "agg-output 0"}, p.page().links("client_server_mismatch"))
}

func TestAServerThatWentDownIsOneCause(t *testing.T) {
	var records []string
	for second := range 31 {
		switch {
		case second < 8:
			records = append(records, scrape(float64(second), "agg-0", rising(map[string]float64{tokensTotal: 50})(second)))
		case second < 20:
			continue
		default:
			records = append(records, scrape(float64(second), "agg-0", tokensTotal+" 0\n"))
		}
	}
	logs := raw(records...)
	logs["scrape_errors.jsonl"] = failure(8, "agg-0", "refused")
	processed, _ := inWindow(t, logs)
	p := processed.page()

	assert.Equal(t, []string{`data-code="scrape_gap"`}, regexp.MustCompile(`data-code="(scrape_gap|\w*restart\w*|coverage_gap)"`).FindAllString(p.html, -1))
	assert.Regexp(t, `agg-0 went down after 08:00:07 UTC, and was back at 08:00:20, restarted\. .*no scrape for 13.0 s.* the last error: refused\. So the window is not valid.* Find in its log why it restarted`, p.words())
	assert.Equal(t, 1, strings.Count(p.words(), "refused"))
	assert.Contains(t, p.html, `data-subject="agg-0" data-from="7" data-to="20">The whole outage`)
}

func TestAKilledSidecarIsOneCause(t *testing.T) {
	p := process(t, released("logs", "killed")).page()
	claim := p.text(`<span class="said">(capture.json is not final.*?)</span>`)
	assert.Equal(t, 2, strings.Count(claim, "breaks off"))
	assert.Contains(t, claim, "the collector was killed")
	assert.Equal(t, 2, strings.Count(p.words(), "breaks off"))
}

// scenarioEvidence has, for each, the code of a claim and a pattern for its first link.
var scenarioEvidence = map[string]struct{ code, link string }{
	"healthy":          {"throughput_plateau", "curve-concurrency 1"},
	"short-sweep":      {"still_scaling", "curve-concurrency 1"},
	"short-run":        {"few_requests", "bars-client 0"},
	"slow-client":      {"client", "bars-in-flight 0"},
	"overload":         {"rate_not_sustained", "bars-rates 1"},
	"batch-limit":      {"batch", "decode-running 2 decode-[01]"},
	"full-kv":          {"kv_cache", "decode-kv 0 decode-0"},
	"prefill-queue":    {"prefill", "prefill-waiting 0 prefill-0"},
	"decode-queue":     {"lagging_worker", "decode-output 0 decode-1"},
	"slow-transfer":    {"transfer", "decode-transfer-time 0 decode-1"},
	"idle-worker":      {"worker", "decode-output 0 decode-1"},
	"lagging-worker":   {"worker", "decode-output 0 decode-1"},
	"stalled-frontend": {"frontend", "frontend-loop-delay 0 frontend-0"},
	"power-cap":        {"power_cap", "gpu-throttling 0 GPU 0 of b"},
	"throttled-gpu":    {"worker", "gpu-throttling 0 GPU 0 of b"},
	"restart":          {"target_restarted", "decode-output 0 decode-0"},
	"outage":           {"scrape_gap", "decode-running 0 decode-1"},
	"stray-traffic":    {"other_traffic", "bars-output 0"},
}

func assertLeadsToItsChart(t *testing.T, scenario sim.Scenario, p *page) {
	want := scenarioEvidence[scenario.Name]
	links := p.links(want.code)
	require.NotEmpty(t, links)
	assert.Regexp(t, "^"+want.link+"$", links[0])

	for _, found := range evidenceLink.FindAllStringSubmatch(p.html, -1) {
		assert.Contains(t, p.html, `<figure id="`+found[1]+`"`)
	}
}

func TestALabelStaysTextInAClaim(t *testing.T) {
	const label = "a`b`<i>`srt-process"
	p := process(t, swept(t, around(serving(1, 4, 1000).with(result{"failed": 100})).withCache(label)).LogDir).page()
	assert.Contains(t, p.text(`<span class="said">(.*?)</span>`), "In c=4 cache="+label+", 100 of 300 requests failed")
}

func TestAnOverloadedRateIsNoHeadroom(t *testing.T) {
	t.Parallel()
	overload, _ := sim.FindScenario("overload")
	p := process(t, simulateLoads(t, overload.Fault, 0, overload.Loads).logDir).page()

	assert.Contains(t, p.scaling(), "At rate=150 it is held back by the batch size. The servers did not keep up with rate=150.")
	assert.Contains(t, p.cheapest(), "rate=150")
	assert.Contains(t, p.text(`in energy</h2>(.*?)</li>`), "did not keep up with that rate")
}

func TestALoadWithoutSoundMetricsIsNotSaidToHaveNoLimit(t *testing.T) {
	p := process(t, released("logs", "outage")).page()
	assert.Contains(t, p.scaling(), "What was recorded cannot show what holds it back at c=32.")
	assert.Regexp(t, `(?s)Workers in c=32.*>Status</th>.*>invalid</td>`, p.html, "a copy of that table keeps the word")
}

func TestALeadOfUnderTwoPercentIsNoClearOne(t *testing.T) {
	assert.Equal(t, "c=8, at 0.1 J per output token, though c=4 may be as cheap.", pageOfSweep(t, serving(1, 4, 1965), serving(14, 8, 2000)).cheapest())
	assert.Equal(t, "c=8, at 0.1 J per output token.", pageOfSweep(t, serving(1, 4, 1955), serving(14, 8, 2000)).cheapest())
}
