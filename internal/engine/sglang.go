package engine

const (
	bytesPerMiB  = 1 << 20
	secondsPerMS = 0.001
)

var (
	sglangPrompt = metric("prompt_tokens_total")
	sglangOutput = metric("generation_tokens_total")
	// It is absent until the first hit. The gauge cache_hit_rate mostly reads 0.
	sglangCached = metric("cached_tokens_total")

	sglangPrefillInFlight = metric("num_prefill_inflight_queue_reqs").ifPresent()
	sglangDecodePrealloc  = metric("num_decode_prealloc_queue_reqs").ifPresent().waitingForPlace()
	sglangDecodeTransfer  = metric("num_decode_transfer_queue_reqs").ifPresent()
)

var sglangSignals = map[Signal][]Source{
	Running: named("num_running_reqs"),
	Waiting: named("num_queue_reqs"),
	KVUsage: named("token_usage"),
	TransferWaiting: {
		sum(metric("num_prefill_bootstrap_queue_reqs"), sglangPrefillInFlight, sglangDecodePrealloc, sglangDecodeTransfer),
		sumOfAny(metric("num_prefill_prealloc_queue_reqs"), sglangPrefillInFlight, sglangDecodePrealloc, sglangDecodeTransfer),
	},

	PromptTokens: {sum(sglangPrompt)},
	OutputTokens: {sum(sglangOutput)},
	Preemptions:  named("num_retracted_requests_total"),

	CachedTokens: {sum(sglangCached)},
	CacheHitRate: {sumOfAny(sglangCached).over(sglangPrompt)},

	// The second counts calls to abort, which need not be among the first.
	Requests:       named("num_requests_total"),
	FailedRequests: named("num_aborted_requests_total"),

	QueueTime:   {meanOf(metric("queue_time_seconds"))},
	PrefillTime: {meanOf(metric("per_stage_req_latency_seconds").with("stage", "prefill_forward"))},
	DecodeStart: {meanOf(metric("time_to_first_token_seconds")).exceptOnPrefill()},
	DecodeEnd:   {meanOf(metric("e2e_request_latency_seconds")).exceptOnPrefill()},

	RecentAcceptance: named("spec_accept_rate"),
	AcceptedLength:   {sum(sglangOutput).over(metric("spec_verify_calls_total"))},

	TransferBytes: {sum(metric("kv_transfer_total_mb_sum").times(bytesPerMiB).ofEachRank())},
	TransferTime:  {meanOf(metric("kv_transfer_latency_ms").times(secondsPerMS))},
	TransferFailures: {sumOfAny(
		metric("num_transfer_failed_reqs_total"),
		metric("num_bootstrap_failed_reqs_total"),
	)},

	FirstToken: named("time_to_first_token_seconds"),
	// A prefill worker has no second token, and its histogram can go below zero.
	BetweenTokens: {
		sum(metric("inter_token_latency_seconds")).exceptOnPrefill(),
		sum(metric("time_per_output_token_seconds")).exceptOnPrefill(),
	},
	EndToEnd: named("e2e_request_latency_seconds"),
}
