package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// engineCase is one server, and some of its figures over 10 s.
type engineCase struct {
	name, role string
	lines      []string
	want       string
}

// checkEngines gives each case a worker of its own, and holds the named figures against what it wants.
func checkEngines(t *testing.T, figures string, cases ...engineCase) {
	servers := bodies{}
	for i, c := range cases {
		servers[fmt.Sprint(c.role, "-", i)] = server(c.lines...)
	}

	rows := forTenSeconds(t, servers).allFigures()
	for i, c := range cases {
		assert.Equal(t, c.want, rows.values(fmt.Sprint(c.role, "-", i), strings.Fields(figures)...), c.name)
	}
}

func TestPrefixCaches(t *testing.T) {
	bySource := []string{
		"vllm:prompt_tokens_total +100",
		"vllm:prompt_tokens_cached_total +99",
		`vllm:prompt_tokens_by_source_total{source="local_compute"} +1`,
		`vllm:prompt_tokens_by_source_total{source="local_cache_hit"} +10`,
		`vllm:prompt_tokens_by_source_total{source="external_kv_transfer"} +89`,
	}
	checkEngines(t, "prompt_tokens cached_tokens cache_hit_rate",
		engineCase{"vLLM's cached tokens win", "agg", []string{
			"vllm:prompt_tokens_total +100", "vllm:prompt_tokens_cached_total +40",
			"vllm:prefix_cache_hits_total +150", "vllm:prefix_cache_queries_total +300",
		}, "1000 400 0.4"},
		engineCase{"vLLM looks a waiting request up three times", "agg", []string{
			"vllm:prompt_tokens_total +100", "vllm:prefix_cache_hits_total +150", "vllm:prefix_cache_queries_total +300",
		}, "1000 500 0.5"},
		engineCase{"vLLM's older names", "agg", []string{
			"vllm:prompt_tokens_total +100", "vllm:gpu_prefix_cache_hits_total +20", "vllm:gpu_prefix_cache_queries_total +100",
		}, "1000 200 0.2"},
		engineCase{"hits are never divided by prompt tokens", "agg", []string{
			"vllm:prompt_tokens_total +100", "vllm:prefix_cache_hits_total +20",
		}, "1000 200 -"},
		engineCase{"the cache is off", "agg", []string{
			"vllm:prompt_tokens_total +100", "vllm:prefix_cache_hits_total 0", "vllm:prefix_cache_queries_total 0",
		}, "1000 0 -"},
		engineCase{"engines add up before the division", "agg", []string{
			`vllm:prompt_tokens_total{engine="0"} +90`, `vllm:prompt_tokens_cached_total{engine="0"} 0`,
			`vllm:prompt_tokens_total{engine="1"} +10`, `vllm:prompt_tokens_cached_total{engine="1"} +10`,
		}, "1000 100 0.1"},
		engineCase{"KV from prefill is no hit on decode", "decode", bySource, "1000 100 0.1"},
		engineCase{"an outside cache is one elsewhere", "prefill", bySource, "1000 990 0.99"},
		engineCase{"Ray Serve", "agg", []string{
			`ray_vllm_prompt_tokens_total{ReplicaId="a"} +60`, `ray_vllm:prompt_tokens_total{ReplicaId="b"} +40`, "ray_vllm_prompt_tokens_cached_total +30",
		}, "1000 300 0.3"},
		engineCase{"SGLang's total is one source among others", "agg", []string{
			"sglang:prompt_tokens_total +100", "sglang:cache_hit_rate 0",
			`sglang:cached_tokens_total{cache_source="device"} +30`, `sglang:cached_tokens_total{cache_source="host"} +20`,
			`sglang:cached_tokens_total{cache_source="total"} +5`,
		}, "1000 550 0.55"},
		engineCase{"TensorRT-LLM's tokens", "agg", []string{
			"trtllm_prompt_tokens_total +100", "trtllm_prompt_cached_tokens_total +60",
			"trtllm_kv_cache_reused_blocks_total +1", "trtllm_kv_cache_missed_blocks_total +3",
		}, "1000 600 0.6"},
		engineCase{"TensorRT-LLM's blocks", "agg", []string{
			"trtllm_prompt_tokens_total +100", "trtllm_kv_cache_reused_blocks_total +1", "trtllm_kv_cache_missed_blocks_total +3",
		}, "1000 - 0.25"},
		engineCase{"llama.cpp counts cached tokens apart", "agg", []string{
			"llamacpp:prompt_tokens_total +30", "llamacpp:prompt_tokens_cached_total +70",
		}, "1000 700 0.7"},
		engineCase{"Dynamo's frontend, and not its router's forecast", "frontend", []string{
			"dynamo_frontend_input_sequence_tokens_sum +100", "dynamo_frontend_cached_tokens_sum +35", "dynamo_component_router_kv_hit_rate_sum +0.9",
		}, "1000 350 0.35"},
	)
}

func TestAWorkerBeforeItsFirstHitCountsInTheDeploymentsRate(t *testing.T) {
	rows := forTenSeconds(t, bodies{
		"agg-0": server("sglang:prompt_tokens_total +100", "sglang:cached_tokens_total +60"),
		"agg-1": server("sglang:prompt_tokens_total +200"),
	}).allFigures()
	assert.Equal(t, "0.2", rows.values("", "cache_hit_rate"))
}

func TestOlderLlamaCppsPromptTokensAreOnlyALowerBound(t *testing.T) {
	p := forTenSeconds(t, bodies{"agg-0": server("llamacpp:prompt_tokens_total +30", "llamacpp:tokens_predicted_total +50")})
	assert.Equal(t, "300 300 - tokens measured", p.allFigures().described("", "server_prompt_tokens"))
	assert.Empty(t, p.found(), "the client sent 1000")
}

func TestWaiting(t *testing.T) {
	const stage = "dynamo_frontend_stage_requests"
	queue := []string{
		`dynamo_frontend_router_queue_pending_requests{worker_type="prefill"} 6`,
		`dynamo_frontend_router_queue_pending_requests{worker_type="decode"} 1`,
		stage + `{stage="preprocess"} 2`,
		stage + `{stage="dispatch"} 50`,
	}
	checkEngines(t, "waiting router_queue transfer_waiting",
		engineCase{"the router's queue is in the stage route", "frontend",
			append([]string{stage + `{stage="route",phase="prefill"} 7`, stage + `{stage="route",phase="decode"} 1`}, queue...), "10 7 -"},
		engineCase{"without that stage", "frontend", queue, "9 7 -"},
		engineCase{"the old gauge includes prefill", "frontend", []string{"dynamo_frontend_queued_requests 50"}, "- - -"},
		engineCase{"SGLang's queues", "prefill", []string{
			"sglang:num_queue_reqs 1", "sglang:num_prefill_bootstrap_queue_reqs 2", "sglang:num_prefill_inflight_queue_reqs 3",
			"sglang:num_decode_prealloc_queue_reqs 4", "sglang:num_decode_transfer_queue_reqs 5",
		}, "1 - 14"},
		engineCase{"the older name", "prefill", []string{
			"sglang:num_prefill_prealloc_queue_reqs 2", "sglang:num_prefill_inflight_queue_reqs 3",
		}, "- - 5"},
		engineCase{"both names", "prefill", []string{
			"sglang:num_prefill_prealloc_queue_reqs 2", "sglang:num_prefill_bootstrap_queue_reqs 2", "sglang:num_prefill_inflight_queue_reqs 3",
		}, "- - 5"},
		engineCase{"a router has no queue", "frontend", []string{
			`vllm_router_running_requests{worker="a"} 3`, `smg_worker_requests_active{worker="a"} 3`,
		}, "- - -"},
	)
}

func TestFailures(t *testing.T) {
	ended := func(metric, label string, rates ...any) (lines []string) {
		for i := 0; i < len(rates); i += 2 {
			lines = append(lines, fmt.Sprintf("%s{%s=%q} +%v", metric, label, rates[i], rates[i+1]))
		}
		return lines
	}
	const generate = `{dynamo_endpoint="generate"}`

	checkEngines(t, "requests server_failed_requests",
		engineCase{"vLLM", "agg",
			ended("vllm:request_success_total", "finished_reason", "stop", 1, "length", 2, "repetition", 4, "abort", 8, "error", 16), "70 240"},
		engineCase{"none has failed yet", "agg", ended("vllm:request_success_total", "finished_reason", "stop", 1), "10 0"},
		engineCase{"none has succeeded yet", "agg", ended("vllm:request_success_total", "finished_reason", "error", 1), "0 10"},
		engineCase{"no outcome is told", "agg", []string{"vllm:request_success_total +1"}, "10 -"},
		engineCase{"SGLang's aborts are not taken away", "agg", []string{
			"sglang:num_requests_total +5", "sglang:num_aborted_requests_total +1",
		}, "50 10"},
		engineCase{"TensorRT-LLM", "agg", append(
			ended("trtllm_request_success_total", "finished_reason", "stop", 1, "length", 2, "timeout", 4),
			`trtllm_request_error_total{http_code="400"} +8`, "trtllm_num_aborted_requests_total +16",
		), "30 280"},
		engineCase{"Dynamo's frontend", "frontend", ended("dynamo_frontend_requests_total", "status", "success", 2, "error", 8), "20 80"},
		engineCase{"Dynamo's worker counts arrivals", "decode", []string{
			"dynamo_component_requests_total" + generate + " +10", `dynamo_component_requests_total{dynamo_endpoint="load"} +99`,
			"dynamo_component_errors_total" + generate + " +2", `dynamo_component_errors_total{dynamo_endpoint="load"} +9`,
			"dynamo_component_cancellation_total" + generate + " +1",
		}, "70 30"},
		engineCase{"its failures are not taken from its engine's requests", "decode", []string{
			"sglang:num_requests_total +7", "dynamo_component_requests_total" + generate + " +10", "dynamo_component_errors_total" + generate + " +3",
		}, "70 30"},
		engineCase{"SGLang's gateway counts arrivals", "frontend", append(
			ended("smg_router_request_errors_total", "error_type", "timeout", 1, "upstream", 2), "smg_router_requests_total +10",
		), "70 30"},
		engineCase{"vLLM's router", "frontend", []string{
			`vllm_router_requests_total{route="/v1/completions"} +7`, `vllm_router_request_errors_total{error_type="x"} +3`,
		}, "70 30"},
		engineCase{"vLLM's router, disaggregated", "frontend", []string{"vllm_router_pd_requests_total +10", "vllm_router_pd_errors_total +3"}, "70 30"},
		engineCase{"SGLang's router", "frontend", append(
			ended("sgl_router_responses_total", "status_code", "200", 7, "400", 1, "503", 2),
			`sgl_router_responses_total{method="GET",status_code="200"} +1`, `sgl_router_requests_total{method="POST"} +10`,
		), "70 30"},
		engineCase{"the gateway under its older prefix", "frontend", []string{"sgl_router_requests_total +7", "sgl_router_request_errors_total +3"}, "70 30"},
		engineCase{"llama.cpp counts none", "agg", []string{"llamacpp:tokens_predicted_total +50"}, "- -"},
	)
}

func TestFailuresAreCountedAtOneLevel(t *testing.T) {
	failing := func(perS int) func(int) string {
		return server(fmt.Sprint(`vllm:request_success_total{finished_reason="error"} +`, perS), `vllm:request_success_total{finished_reason="stop"} +1`)
	}
	router := server("smg_router_requests_total +3", "smg_router_request_errors_total +2")

	for want, servers := range map[string]bodies{
		"20 20": {"frontend-0": router, "agg-0": failing(1), "agg-1": failing(4)},
		"20 50": {"agg-0": failing(1), "agg-1": failing(4)},
		"10 30": {"prefill-0": failing(3), "decode-0": failing(1)},
		"10 20": {"frontend-0": router, "agg-0": server("llamacpp:tokens_predicted_total +50")},
	} {
		assert.Equal(t, want, forTenSeconds(t, servers).allFigures().values("", "server_requests", "server_failed_requests"))
	}
}

func TestARouterIsNoWorker(t *testing.T) {
	p := forTenSeconds(t, bodies{
		"frontend-0": server("vllm_router_requests_total +1", "vllm_tokenizer_encode_requests_total +1", `smg_router_tokens_total{token_type="output"} +9`),
		"frontend-1": server("vllm_router_requests_total +1"),
		"agg-0":      steady,
	})
	assert.Equal(t, "agg 500", *p.Windows[0].ServerLevel+" "+shown(p.Windows[0].ServerOutputTokens))
	assert.Equal(t, "vllm-router", *p.Targets[2].Engine)
}

// meanOf returns the lines of a histogram with some observations each second.
func meanOf(metric, labels string, perS, mean float64) []string {
	return []string{
		fmt.Sprintf("%s_sum{%s} +%v", metric, labels, perS*mean),
		fmt.Sprintf("%s_count{%s} +%v", metric, labels, perS),
	}
}

func join(groups ...[]string) (lines []string) {
	for _, group := range groups {
		lines = append(lines, group...)
	}
	return lines
}

func phases(prefix string, perS, queueS, prefillS, decodeS float64) []string {
	return join(
		meanOf(prefix+"request_queue_time_seconds", "", perS, queueS),
		meanOf(prefix+"request_prefill_time_seconds", "", perS, prefillS),
		meanOf(prefix+"request_decode_time_seconds", "", perS, decodeS),
	)
}

func TestPhases(t *testing.T) {
	const stage = "sglang:per_stage_req_latency_seconds"
	sglang := join(
		meanOf("sglang:queue_time_seconds", `tp_rank="0"`, 2, 0.5), meanOf("sglang:queue_time_seconds", `tp_rank="1"`, 2, 0.5),
		meanOf(stage, `stage="prefill_forward"`, 2, 0.25), meanOf(stage, `stage="chunked_prefill"`, 8, 0.125), meanOf(stage, `stage="prefill_bootstrap"`, 2, 9),
		meanOf("sglang:time_to_first_token_seconds", "", 4, 0.75), meanOf("sglang:e2e_request_latency_seconds", "", 2, 3),
	)

	checkEngines(t, "queue_time_mean_s prefill_time_mean_s decode_time_mean_s preprocess_time_mean_s route_time_mean_s",
		engineCase{"vLLM", "agg", phases("vllm:", 2, 0.5, 0.25, 3), "0.5 0.25 3 - -"},
		engineCase{"no request ends", "agg", phases("vllm:", 0, 0.5, 0.25, 3), "- - - - -"},
		engineCase{"TensorRT-LLM", "agg", phases("trtllm_", 2, 0.5, 0.25, 3), "0.5 0.25 3 - -"},
		engineCase{"older trtllm-serve", "agg", phases("", 2, 0.5, 0.25, 3), "0.5 0.25 3 - -"},
		engineCase{"SGLang", "agg", sglang, "0.5 0.25 2.25 - -"},
		engineCase{"SGLang's prefill does not decode", "prefill", sglang, "0.5 0.25 - - -"},
		engineCase{"llama.cpp has no count to divide by", "agg", []string{
			"llamacpp:prompt_seconds_total +0.25", "llamacpp:tokens_predicted_seconds_total +0.75",
		}, "- - - - -"},
		engineCase{"a frontend's stages are not an engine's", "frontend", join(
			meanOf("dynamo_frontend_stage_duration_seconds", `stage="preprocess"`, 2, 0.125),
			meanOf("dynamo_frontend_stage_duration_seconds", `stage="route"`, 2, 0.5),
			meanOf("dynamo_frontend_stage_duration_seconds", `stage="transport_roundtrip"`, 2, 9),
		), "- - - 0.125 0.5"},
	)
}

func TestADeploymentsPhasesComeFromTheirRoles(t *testing.T) {
	rows := forTenSeconds(t, bodies{
		"prefill-0": server(phases("vllm:", 4, 2, 0.25, 0)...),
		"decode-0":  server(phases("vllm:", 3, 1, 0.01, 2)...),
		"decode-1":  server(phases("vllm:", 1, 5, 0.01, 6)...),
	}).allFigures()

	// The means of decode's four requests are (3×1 + 5) / 4 and (3×2 + 6) / 4.
	assert.Equal(t, "2 0.25 2 3", rows.values("", "prefill_queue_time_mean_s", "prefill_time_mean_s", "queue_time_mean_s", "decode_time_mean_s"))
}

func TestSpeculation(t *testing.T) {
	drafts := func(prefix string) []string {
		return []string{
			prefix + "spec_decode_num_drafts_total +10", prefix + "spec_decode_num_draft_tokens_total +30", prefix + "spec_decode_num_accepted_tokens_total +12",
			prefix + `spec_decode_num_accepted_tokens_per_pos_total{position="0"} +8`,
		}
	}
	checkEngines(t, "spec_acceptance_rate spec_accepted_length",
		engineCase{"vLLM", "agg", drafts("vllm:"), "0.4 2.2"},
		engineCase{"llama.cpp", "agg", drafts("llamacpp:"), "0.4 2.2"},
		engineCase{"it is off", "agg", []string{
			"sglang:generation_tokens_total +50", "sglang:spec_verify_calls_total 0", "sglang:spec_accept_rate 0",
		}, "- -"},
		engineCase{"SGLang's tokens include the bonus", "agg", []string{
			"sglang:generation_tokens_total +50", "sglang:spec_verify_calls_total +20", "sglang:spec_accept_length 9", "sglang:spec_accept_rate 0.5",
		}, "0.5 2.5"},
		engineCase{"TensorRT-LLM, by position", "agg", append(drafts("trtllm_"),
			`trtllm_spec_decode_drafted_tokens_total{token_position="0"} +10`, `trtllm_spec_decode_drafted_tokens_total{token_position="1"} +10`,
			`trtllm_spec_decode_accepted_tokens_total{token_position="0"} +9`, `trtllm_spec_decode_accepted_tokens_total{token_position="1"} +6`,
		), "0.75 2.5"},
		engineCase{"TensorRT-LLM, by iteration", "agg", drafts("trtllm_"), "0.4 -"},
	)
}

func TestSGLangsAcceptanceRateIsAnEstimateFromItsTimeUnderLoad(t *testing.T) {
	// It works from 2 s to 6 s. The last reading then stays.
	p := forTenSeconds(t, bodies{"agg-0": both(
		following("sglang:num_running_reqs", 0, 0, 0, 4, 4, 4, 4, 0),
		following("sglang:spec_accept_rate", 0.1, 0.1, 0.1, 0.5, 0.5, 0.6, 0.8),
	)})
	assert.Equal(t, "0.6 0.5 0.8 share estimated only_recent_batches", p.allFigures().described("", "spec_acceptance_rate"))
	assert.Contains(t, strings.Join(p.Notes, "\n"), "c=4: spec_acceptance_rate: ")
	assert.Empty(t, p.Warnings)
}

func TestKVTransfer(t *testing.T) {
	checkEngines(t, "kv_transfer_bytes kv_transfer_time_mean_s kv_transfer_failures",
		engineCase{"vLLM", "decode", join(
			meanOf("vllm:nixl_bytes_transferred", "", 4, 1000), meanOf("vllm:nixl_xfer_time_seconds", "", 4, 0.25),
			[]string{"vllm:nixl_num_failed_transfers_total +1", "vllm:nixl_num_failed_notifications_total +2", "vllm:nixl_num_kv_expired_reqs_total +4"},
		), "40000 0.25 70"},
		// Each of two ranks sends 10 MiB, and both count the same failures.
		engineCase{"SGLang", "prefill", join(
			meanOf("sglang:kv_transfer_total_mb", `tp_rank="0"`, 2, 0.5), meanOf("sglang:kv_transfer_total_mb", `tp_rank="1"`, 2, 0.5),
			meanOf("sglang:kv_transfer_latency_ms", `tp_rank="0"`, 2, 40), meanOf("sglang:kv_transfer_latency_ms", `tp_rank="1"`, 2, 40),
			[]string{
				`sglang:num_transfer_failed_reqs_total{tp_rank="0"} +1`, `sglang:num_transfer_failed_reqs_total{tp_rank="1"} +1`,
				`sglang:num_bootstrap_failed_reqs_total{tp_rank="0"} +2`,
			},
		), "2.09715e+07 0.04 30"},
		engineCase{"TensorRT-LLM counts no failures", "decode", join(
			meanOf("trtllm_kv_transfer_bytes", "", 4, 1000), meanOf("trtllm_kv_transfer_latency_seconds", "", 4, 0.25),
		), "40000 0.25 -"},
		engineCase{"a router's upper bound is not used", "frontend",
			meanOf("dynamo_component_router_kv_transfer_estimated_latency_seconds", "", 4, 0.25), "- - -"},
	)
}

func TestFailuresAreFindingsOnTheirWorkers(t *testing.T) {
	once := following(`vllm:request_success_total{finished_reason="error"}`, 7, 7, 7, 7, 8)
	before := following(`vllm:request_success_total{finished_reason="error"}`, 7, 8)
	p := forTenSeconds(t, bodies{
		"prefill-0": both(before, server("vllm:nixl_num_kv_expired_reqs_total +0.3")),
		"decode-0":  both(once, server(`vllm:request_success_total{finished_reason="stop"} +1`, "vllm:nixl_num_failed_transfers_total +0.2")),
	})

	assert.Equal(t, []string{"kv_transfer_failures prefill-0", "kv_transfer_failures decode-0", "server_failures decode-0"}, p.found())
	assert.Contains(t, p.Findings[0].Message, "the limit is the KV transfer: prefill-0 counted 3 KV transfers as failed or expired; likewise decode-0.")
	assert.Equal(t, "At concurrency 4, decode-0 counted 1 request as failed or aborted, and 10 as served.", p.Findings[2].Message)
	assert.Equal(t, "5", p.allFigures().values("", "kv_transfer_failures"))
}

func TestOlderDynamoFrontends(t *testing.T) {
	checkEngines(t, "output_tokens",
		engineCase{"the counter wins", "frontend", []string{
			"dynamo_frontend_output_tokens_total +50", "dynamo_frontend_output_sequence_tokens_sum +49",
		}, "500"},
		engineCase{"only the histogram", "frontend", []string{"dynamo_frontend_output_sequence_tokens_sum +49"}, "490"},
		engineCase{"the first prefix", "frontend", []string{"nv_llm_http_service_output_sequence_tokens_sum +48"}, "480"},
	)
}

func TestAttentionDP(t *testing.T) {
	lastRank := []string{"trtllm_num_requests_running 3", "trtllm_kv_cache_utilization 0.9"}
	ofDynamo := []string{`dynamo_component_gpu_cache_usage_percent{dp_rank="0"} 0.2`, `dynamo_component_gpu_cache_usage_percent{dp_rank="1"} 0.4`}
	ofEngine := []string{`trtllm_kv_cache_utilization{dp_rank="0"} 0.5`, `trtllm_kv_cache_utilization{dp_rank="1"} 0.7`}

	p := forTenSeconds(t, bodies{
		"agg-0": server(lastRank...),
		"agg-1": server(join(lastRank, ofDynamo)...),
		"agg-2": server(join(lastRank, ofDynamo, ofEngine)...),
	})
	rows := p.allFigures()
	assert.Equal(t, "0.9 0.9", rows.values("agg-0", "kv_usage", "kv_usage_max"))
	assert.Equal(t, "0.3 0.4", rows.values("agg-1", "kv_usage", "kv_usage_max"))
	assert.Equal(t, "0.6 0.7", rows.values("agg-2", "kv_usage", "kv_usage_max"))

	assert.Equal(t, "3 - - requests measured", rows.described("agg-0", "running"))
	assert.Equal(t, "3 - - requests invalid only_last_rank", rows.described("agg-1", "running"))
	assert.Equal(t, "9 - - requests invalid only_last_rank", rows.described("", "running"))
	assert.True(t, p.Windows[0].MetricsValid)
}

func TestRanksThatReportAtDifferentMomentsCountOnce(t *testing.T) {
	const metric = "sglang:num_retracted_requests_total"
	rows := forTenSeconds(t, bodies{"agg-0": both(
		following(metric+`{tp_rank="0"}`, 0, 0, 0, 0, 5),
		following(metric+`{tp_rank="1"}`, 0, 0, 0, 0, 0, 5),
	)}).allFigures()
	assert.Equal(t, "5", rows.values("", "preemptions"))
}
