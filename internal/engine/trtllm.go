package engine

var (
	trtllmPrompt       = metric("prompt_tokens_total")
	trtllmCached       = metric("prompt_cached_tokens_total")
	trtllmReusedBlocks = metric("kv_cache_reused_blocks_total")

	trtllmEnded = metric("request_success_total")

	trtllmDrafted  = metric("spec_decode_drafted_tokens_total")
	trtllmDrafts   = trtllmDrafted.with("token_position", "0")
	trtllmAccepted = metric("spec_decode_accepted_tokens_total")
)

var trtllmSignals = map[Signal][]Source{
	// Under attention-DP every rank writes over the gauges that have no dp_rank.
	Running: {sum(metric("num_requests_running")).ofLastRank()},
	Waiting: {sum(metric("num_requests_waiting")).ofLastRank()},
	KVUsage: {
		sum(metric("kv_cache_utilization").without("dp_rank", "")),
		sum(metric("gpu_cache_usage_percent").of(DynamoWorker).without("dp_rank", "")),
		sum(metric("kv_cache_utilization")),
	},

	PromptTokens: {sum(trtllmPrompt)},
	OutputTokens: named("generation_tokens_total"),

	CachedTokens: {sum(trtllmCached)},
	CacheHitRate: {
		sum(trtllmCached).over(trtllmPrompt),
		sumOfAny(trtllmReusedBlocks).over(trtllmReusedBlocks.ifPresent(), metric("kv_cache_missed_blocks_total")),
	},

	Requests: {sum(trtllmEnded.counting("finished_reason", "stop", "length", ""))},
	FailedRequests: {sumOfAny(
		trtllmEnded.countingAllBut("finished_reason", "stop", "length", ""),
		metric("request_error_total"),
		metric("num_aborted_requests_total"),
	)},

	QueueTime:   {meanOf(metric("request_queue_time_seconds"))},
	PrefillTime: {meanOf(metric("request_prefill_time_seconds"))},
	DecodeTime:  {meanOf(metric("request_decode_time_seconds"))},

	AcceptanceRate: {
		sum(trtllmAccepted).over(trtllmDrafted),
		sum(acceptedTokens).over(draftTokens),
	},
	AcceptedLength: {sum(trtllmDrafts, trtllmAccepted).over(trtllmDrafts)},

	TransferBytes: named("kv_transfer_bytes_sum"),
	TransferTime:  {meanOf(metric("kv_transfer_latency_seconds"))},

	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("time_per_output_token_seconds"),
	EndToEnd:      named("e2e_request_latency_seconds"),
}

// trtllmUnprefixed are the families that older trtllm-serve sends without a prefix. Other names could be any server's.
var trtllmUnprefixed = []string{
	"num_requests_running",
	"num_requests_waiting",
	"kv_cache_utilization",
	"kv_cache_reused_blocks_total",
	"kv_cache_missed_blocks_total",
	"prompt_tokens_total",
	"prompt_cached_tokens_total",
	"generation_tokens_total",
	"request_success_total",
	"request_queue_time_seconds",
	"request_prefill_time_seconds",
	"request_decode_time_seconds",
	"time_to_first_token_seconds",
	"time_per_output_token_seconds",
	"e2e_request_latency_seconds",
}
