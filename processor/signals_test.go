package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func signalsOf(t *testing.T, bodies ...string) []schema.SignalRow {
	var records []string
	for i, body := range bodies {
		records = append(records, scrape(float64(i), "agg-0", strings.ReplaceAll(body, ";", "\n")))
	}
	return process(t, raw(records...).write(t)).signals()
}

func TestLevels(t *testing.T) {
	for name, c := range map[string]struct{ body, runningWaitingKVMax string }{
		"engines add, and KV takes their mean": {
			`vllm:num_requests_running{engine="0"} 3;vllm:num_requests_running{engine="1"} 4;` +
				`vllm:kv_cache_usage_perc{engine="0"} 0.2;vllm:kv_cache_usage_perc{engine="1"} 0.6`, "7 - 0.4 0.6",
		},
		"ranks repeat within a dp_rank": {
			`sglang:num_running_reqs{dp_rank="0",tp_rank="0"} 5;sglang:num_running_reqs{dp_rank="0",tp_rank="1",pp_rank="1",moe_ep_rank="1"} 4;` +
				`sglang:num_running_reqs{dp_rank="1",tp_rank="2"} 2;sglang:token_usage{tp_rank="0"} 0.5;sglang:token_usage{tp_rank="1"} 0.1`, "7 - 0.5 0.5",
		},
		"pids repeat": {`trtllm_num_requests_waiting{pid="1"} 3;trtllm_num_requests_waiting{pid="2"} 2`, "- 3 - -"},
		"priorities": {
			`sglang:num_running_reqs{priority="1"} 3;sglang:num_running_reqs{priority=""} 5;sglang:num_running_reqs{priority="2"} 2;` +
				`sglang:num_queue_reqs{priority="1"} 3;sglang:num_queue_reqs{priority="2"} 1`, "5 4 - -",
		},
		"the first name present wins": {`vllm:gpu_cache_usage_perc 0.9;vllm:kv_cache_usage_perc 0.1`, "- - 0.1 0.1"},
		"other prefixes":              {`sglang_num_running_reqs 1;trtllm:num_requests_waiting 2;kv_cache_utilization 0.3`, "1 2 0.3 0.3"},
		"llama.cpp":                   {`llamacpp:requests_processing 1;llamacpp:requests_deferred 2`, "1 2 - -"},
		"the engine wins over Dynamo": {
			`dynamo_component_inflight_requests{dynamo_endpoint="generate"} 9;vllm:num_requests_running 1;dynamo_component_kvstats_gpu_cache_usage_percent 0.5`, "1 - 0.5 0.5",
		},
		"only generate": {`dynamo_component_inflight_requests{dynamo_endpoint="generate"} 2;dynamo_component_inflight_requests{dynamo_endpoint="load"} 7`, "2 - - -"},
		"a frontend's queue": {
			`dynamo_frontend_inflight_requests 9;dynamo_frontend_queued_requests 50;dynamo_frontend_router_queue_pending_requests 4;` +
				`dynamo_frontend_stage_requests{stage="preprocess"} 1;dynamo_frontend_stage_requests{stage="route"} 2;dynamo_frontend_stage_requests{stage="dispatch"} 50`, "9 3 - -",
		},
		"non-finite values": {`sglang:token_usage{dp_rank="0"} NaN;sglang:token_usage{dp_rank="1"} 0.5;sglang:num_queue_reqs +Inf`, "- - 0.5 0.5"},
		"an unknown engine": {`other_requests_running 5`, "- - - -"},
	} {
		row := signalsOf(t, c.body)[0]
		assert.Equal(t, c.runningWaitingKVMax, shown(row.Running, row.Waiting, row.KVUsage, row.KVUsageMax), name)
	}
	row := signalsOf(t, "sglang:num_queue_reqs 1;sglang:num_decode_prealloc_queue_reqs 2;sglang:num_decode_transfer_queue_reqs 3")[0]
	assert.Equal(t, "1 5", shown(row.Waiting, row.TransferWaiting))
}

func TestIncreases(t *testing.T) {
	const a, b = `vllm:generation_tokens_total{engine="0"} `, `vllm:generation_tokens_total{engine="1"} `
	for name, c := range map[string]struct {
		bodies   []string
		want     string
		restarts int
	}{
		"a fall is a restart":       {[]string{a + "100", a + "160", a + "20", a + "50"}, "- 60 20 30", 1},
		"per series, then added":    {[]string{a + "100;" + b + "100", a + "5;" + b + "300"}, "- 205", 0},
		"one that appears is new":   {[]string{"x 1", "x 1", a + "7", a + "8;" + b + "2"}, "- - 7 3", 0},
		"one that returns goes on":  {[]string{a + "10", "x 1", a + "NaN", a + "15"}, "- - - 5", 0},
		"an empty body starts none": {[]string{"", a + "1000", "", a + "1001"}, "- - - 1", 0},
		"one restart, seen twice":   {[]string{a + "9;" + b + "9", a + "1", a + "2;" + b + "1"}, "- 1 2", 1},
		"_created is no count":      {[]string{a + "1;vllm:generation_tokens_created 5", a + "2;vllm:generation_tokens_created 1"}, "- 1", 0},
		"split by a label": {[]string{
			`sglang:generation_tokens_total{is_streaming="true"} 1;sglang:generation_tokens_total{is_streaming="false"} 1`,
			`sglang:generation_tokens_total{is_streaming="true"} 3;sglang:generation_tokens_total{is_streaming="false"} 4`,
		}, "- 5", 0},
	} {
		var increases []*float64
		restarts := 0
		for _, row := range signalsOf(t, c.bodies...) {
			if increases = append(increases, row.OutputTokens); row.Restarted != nil && *row.Restarted {
				restarts++
			}
		}
		assert.Equal(t, c.want, shown(increases...), name)
		assert.Equal(t, c.restarts, restarts, name)
	}
}

func TestAFailedScrapeIsAGap(t *testing.T) {
	fs := raw(scrape(0, "agg-0", "vllm:prompt_tokens_total 10\n"), scrape(2, "agg-0", "vllm:prompt_tokens_total 30\n"))
	fs["scrape_errors.jsonl"] = failure(1, "agg-0", "timeout")
	rows := process(t, fs.write(t)).signals()
	assert.Len(t, rows, 2)
	assert.Equal(t, "20 2", shown(rows[1].PromptTokens, rows[1].IntervalS))
}

func TestARequestIsCountedAtOneLevel(t *testing.T) {
	worker := rising(map[string]float64{`vllm:generation_tokens_total{dynamo_component="backend"}`: 10})
	for want, bodies := range map[string]map[string]func(int) string{
		"frontend 120": {"frontend-0": rising(map[string]float64{"dynamo_frontend_output_tokens_total": 12}), "prefill-0": worker, "decode-0": worker},
		"decode 200":   {"frontend-0": rising(map[string]float64{"router_requests": 1}), "prefill-0": worker, "decode-0": worker, "decode-1": worker},
		"agg 100":      {"agg-0": worker},
	} {
		p, w := inWindow(t, raw(every(15, bodies)))
		assert.Equal(t, want, *w.ServerLevel+" "+shown(w.ServerOutputTokens))
		for _, row := range p.signals() {
			assert.Equal(t, row.Role == *w.ServerLevel, row.InTotal, want)
		}
	}
}

func TestAFrontendBehindNginxGetsNullIncreases(t *testing.T) {
	fs := raw(every(15, map[string]func(int) string{
		"frontend-0": func(second int) string {
			return fmt.Sprintln("dynamo_frontend_output_tokens_total", second+second%2*1000)
		},
		"decode-0": rising(map[string]float64{"vllm:generation_tokens_total": 50}),
	}))
	fs["capture.json"] = `{"schema_version":1,"stopped_ns":1,"plan":{"unverified":true}}`
	p, w := inWindow(t, fs)
	for _, row := range p.signals() {
		assert.True(t, row.Role == "decode" || (row.OutputTokens == nil && !row.InTotal))
	}
	assert.Equal(t, "500", shown(w.ServerOutputTokens))
	assert.Regexp(t, "(?s)go back and forth.*plan is unverified", p.warnings())
	assert.Empty(t, p.found())
}

func TestOverlappingScrapersAreCountedOnce(t *testing.T) {
	body := rising(map[string]float64{"vllm:generation_tokens_total": 50})
	fs := files{"raw_prometheus.2.jsonl": every(15, map[string]func(int) string{"agg-0": body})}
	for second := -5; second < 20; second++ {
		fs["raw_prometheus.jsonl"] += foreignScrape(t, float64(second)+0.5, "http://agg-0:1/metrics", "frontend", body(second+10))
		if second >= 0 && second < 14 { // a second sidecar, whose answers come late
			fs["raw_prometheus.3.jsonl"] += scrape(float64(second)+1.1, "agg-0", body(second))
		}
	}
	p, w := inWindow(t, fs)
	assert.Equal(t, "500", shown(w.ServerOutputTokens))
	assert.True(t, w.MetricsValid, w.MetricsReasons)
	total := 0.0
	for _, row := range p.signals() {
		if row.InTotal && row.OutputTokens != nil && row.TimestampNS > ns(0) && row.TimestampNS <= ns(15) {
			total += *row.OutputTokens
		}
	}
	assert.Equal(t, 15*50.0, total)
	assert.EqualValues(t, 16+25+14, p.Samples, "every record is still in samples.parquet")
}
