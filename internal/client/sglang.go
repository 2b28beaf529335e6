package client

import (
	"cmp"
	"slices"
)

func init() {
	register(generator{
		id:         "sglang",
		name:       "SGLang `bench_serving`",
		sign:       "`total_output_tokens_retokenized`, or a statistic of `e2e_latency`",
		bounds:     "Inferred",
		requests:   "With `--output-details`, which also tells the failures. No start times",
		recognizes: isSGLang,
		read:       readSGLang,
		options:    takeSGLangOptions,
	})
}

const sglangEndToEnd = "_e2e_latency_ms"

func isSGLang(run *run) bool {
	hasStatistic := func(statistic Statistic) bool { return run.has(string(statistic) + sglangEndToEnd) }
	return run.has("total_output_tokens_retokenized") || slices.ContainsFunc(statistics, hasStatistic)
}

// readSGLang reads vLLM's keys, of which SGLang renames two, and bounds if someone has added them.
func readSGLang(run *run) (Result, error) {
	r, err := readContract(run)
	r.readLatencyKeys(run.object, EndToEnd, sglangEndToEnd)
	r.TotalTokensPerS = cmp.Or(run.number("total_throughput"), r.TotalTokensPerS)

	server := run.child("server_info")
	r.Model = cmp.Or(server.text("served_model_name"), server.text("model_path"), r.Model)
	return r, err
}

var sglangOptions = underOwnNames("",
	"backend", "dataset_name", "sharegpt_output_len", "random_input_len", "random_output_len", "random_range_ratio",
)

// sglangServerOptions are those of server_info that bear on speed or energy. It has hundreds more, and the server's keys.
var sglangServerOptions = append(underOwnNames("",
	"model_path", "dtype", "quantization", "kv_cache_dtype", "context_length", "device",
	"nnodes", "tp_size", "pp_size", "dp_size", "ep_size", "enable_dp_attention", "load_balance_method",
	"max_running_requests", "max_queued_requests", "max_total_tokens", "max_prefill_tokens", "chunked_prefill_size",
	"schedule_policy", "schedule_conservativeness", "enable_mixed_chunk", "disable_overlap_schedule", "stream_interval",
	"num_continuous_decode_steps", "scheduler_recv_interval", "tokenizer_worker_num",
	"mem_fraction_static", "page_size", "disable_radix_cache", "radix_eviction_policy", "cpu_offload_gb",
	"enable_hierarchical_cache", "hicache_ratio", "enable_lmcache", "enable_lora",
	"attention_backend", "prefill_attention_backend", "decode_attention_backend", "sampling_backend",
	"moe_a2a_backend", "moe_runner_backend", "deepep_mode", "enable_eplb", "enable_two_batch_overlap",
	"disable_cuda_graph", "cuda_graph_max_bs", "cuda_graph_max_bs_decode", "enable_torch_compile",
	"disable_custom_all_reduce", "enable_symm_mem", "enable_deterministic_inference",
	"speculative_algorithm", "speculative_draft_model_path", "speculative_num_steps", "speculative_eagle_topk",
	"speculative_num_draft_tokens", "disaggregation_mode", "disaggregation_transfer_backend",
), option{"sglang_version", "version"})

func takeSGLangOptions(run *run, own, server options) {
	own.take(run.object, sglangOptions)
	server.take(run.child("server_info"), sglangServerOptions)
}
