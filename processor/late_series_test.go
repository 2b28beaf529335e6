package processor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// Engines create most series with their first event, so a series may appear, and a better source with it, at any time.

// since returns a series that is absent until a second, and then rises steadily from 0.
func since(first int, series string, perS float64) func(int) string {
	return func(second int) string {
		if second <= first {
			return ""
		}
		return fmt.Sprintln(series, perS*float64(second-first))
	}
}

func TestACounterThatReturnsAfterARestartIsNew(t *testing.T) {
	const failed = `dynamo_frontend_requests_total{status="error"}`
	for _, counts := range [][2]float64{{1, 1}, {2, 5}, {9, 4}} {
		before := server("dynamo_frontend_output_tokens_total +100", `dynamo_frontend_requests_total{status="success"} +1`, fmt.Sprint(failed, " ", counts[0]))
		after := both(
			since(-1, "dynamo_frontend_output_tokens_total", 100),
			since(-1, `dynamo_frontend_requests_total{status="success"}`, 1),
			onlyFrom(31, 60, server(fmt.Sprint(failed, " ", counts[1]))),
		)
		p := process(t, withThreeWindows(t, raw(every(60, bodies{"frontend-0": fromSecond(16, before, after)}))))

		var figures, increases []*float64
		for _, row := range testkit.Rows[schema.FigureRow](t, p.out, "figures.parquet") {
			if row.Figure == "server_failed_requests" && row.Worker == nil {
				figures = append(figures, row.Value, row.High)
			}
		}
		for _, row := range testkit.Rows[schema.StatsRow](t, p.out, "stats.parquet") {
			if p.series()[row.SeriesID].Labels["status"] == "error" {
				increases = append(increases, row.Increase)
			}
		}
		assert.Equal(t, fmt.Sprintf("0 0 0 0 %g %[1]g", counts[1]), shown(figures...))
		assert.Equal(t, fmt.Sprintf("0 %g", counts[1]), shown(increases...))
	}
}

func TestAWindowHasOneSourceOfEachSignal(t *testing.T) {
	// Of 64 requests, Dynamo sees the arrival and SGLang the end.
	figures := forTenSeconds(t, bodies{"agg-0": both(
		following(`dynamo_component_requests_total{dynamo_endpoint="generate"}`, 0, 0, 0, 0, 64),
		onlyFrom(8, 15, server("sglang:num_requests_total 64")),
	)}).allFigures()
	assert.Equal(t, "64 64 64 requests measured", figures.described("", "server_requests"))

	// The first hit comes at second 8. A block has 32 tokens.
	figures = forTenSeconds(t, bodies{"agg-0": both(
		server("trtllm_prompt_tokens_total +3200", "trtllm_kv_cache_missed_blocks_total +75"),
		since(7, "trtllm_prompt_cached_tokens_total", 1600),
	)}).allFigures()
	assert.Equal(t, shown(new(5*1600.0/32000)), figures.values("", "cache_hit_rate"))
}

func TestHitRatesOfBlocksAndOfTokensAreWeighedByPromptTokens(t *testing.T) {
	figures := forTenSeconds(t, bodies{
		"agg-0": server("trtllm_prompt_tokens_total +3000", "trtllm_prompt_cached_tokens_total +1500"),
		"agg-1": server("trtllm_prompt_tokens_total +1000", "trtllm_kv_cache_reused_blocks_total +1", "trtllm_kv_cache_missed_blocks_total +9"),
	}).allFigures()
	assert.Equal(t, shown(new((1500+100)/4000.0)), figures.values("", "cache_hit_rate"))
}

func TestOfAnEngineAndItsWorkerTheOneThatSawMoreFailuresCounts(t *testing.T) {
	for want, aborts := range map[string]string{"30": "1", "50": "+5"} {
		figures := forTenSeconds(t, bodies{"agg-0": server(
			"sglang:num_aborted_requests_total "+aborts, `dynamo_component_errors_total{dynamo_endpoint="generate"} +3`,
		)}).allFigures()
		assert.Equal(t, want, figures.values("", "server_failed_requests"))
	}
}

func TestARankThatIsBehindStillCountsWhatOnlyItSaw(t *testing.T) {
	const failures = "sglang:num_transfer_failed_reqs_total"
	for want, ranks := range map[string][2]func(int) string{
		"3": {server(failures + `{tp_rank="0"} 5`), following(failures+`{tp_rank="1"}`, 0, 0, 0, 0, 3)},
		"2": {following(failures+`{tp_rank="0"}`, 0, 0, 0, 0, 2), following(failures+`{tp_rank="1"}`, 0, 0, 0, 0, 0, 0, 2)},
	} {
		assert.Equal(t, want, forTenSeconds(t, bodies{"prefill-0": both(ranks[:]...)}).allFigures().values("", "kv_transfer_failures"))
	}
}

func TestRanksCountOnceHoweverRareTheScrapes(t *testing.T) {
	var records []string
	for i, counts := range [][2]int{{0, 0}, {10, 0}, {10, 10}, {20, 10}, {20, 20}} {
		body := fmt.Sprintf("%s{tp_rank=\"0\"} %d\n%[1]s{tp_rank=\"1\"} %[3]d\n", "sglang:num_retracted_requests_total", counts[0], counts[1])
		records = append(records, scrape(10*float64(i), "agg-0", body))
	}
	assert.Equal(t, "20", during(t, 0, 40, raw(records...)).allFigures().values("", "preemptions"))
}

func TestFailuresOnABoundCountTowardsTheSourceThatSawMore(t *testing.T) {
	body := both(
		following(tokensTotal, 0, 1, 2, 3, 4, 5, 6),
		following(`vllm:request_success_total{finished_reason="abort"}`, 0, 0, 0, 2),
		following(`dynamo_component_errors_total{dynamo_endpoint="generate"}`, 0, 0, 0, 0, 0, 0, 10),
	)
	assert.Equal(t, "10", during(t, 1, 5.1, raw(every(9, bodies{"agg-0": body}))).allFigures().values("", "server_failed_requests"))
}

func TestACounterThatIsLostForGoodLeavesNoUpperBound(t *testing.T) {
	for _, rest := range []string{"", tokensTotal + " NaN"} {
		body := both(server("vllm:prompt_tokens_total +1"), fromSecond(8, server(tokensTotal+" +100"), server(rest)))
		assert.Equal(t, "500 500 - tokens measured", forTenSeconds(t, bodies{"agg-0": body}).allFigures().described("", "server_output_tokens"))
	}
}

func TestACounterThatWasNaNOrFellAloneDidNotRiseFromZero(t *testing.T) {
	for _, first := range []string{"NaN", "1e9"} {
		p := forTenSeconds(t, bodies{"agg-0": both(
			server("vllm:prompt_tokens_total +1"), fromSecond(8, server(tokensTotal+" "+first), server(tokensTotal+" +100")),
		)})
		assert.Equal(t, "-", p.allFigures().values("", "server_output_tokens"), first)
		assert.Contains(t, p.Windows[0].Warnings, "counter_odd")
		assert.Regexp(t, "^- - - ", p.stats()["agg-0 "+tokensTotal])
	}
}

func TestAQueueWasEmptyBeforeItsGaugeAppeared(t *testing.T) {
	const tokens = "dynamo_frontend_output_tokens_total"
	queue := server("dynamo_frontend_router_queue_pending_requests 50")
	fresh := both(since(-1, tokens, 1), onlyFrom(11, 15, queue))

	figures := forTenSeconds(t, bodies{"frontend-0": fresh}).allFigures()
	restarted := fromSecond(20, both(server(tokens+" +1"), queue), fresh)
	assert.Equal(t, "10", during(t, 22, 32, raw(every(35, bodies{"frontend-0": restarted}))).allFigures().values("", "frontend_waiting"))
	assert.Equal(t, "10", figures.values("", "frontend_waiting"), "50 for the last 2 s")
}
