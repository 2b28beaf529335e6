package engine

var (
	vllmPrompt    = metric("prompt_tokens_total")
	vllmCached    = metric("prompt_tokens_cached_total")
	vllmLocalHits = metric("prompt_tokens_by_source_total").counting("source", "local_cache_hit")
	// A request that stays queued may be looked up again and again, so hits are never divided by prompt tokens.
	vllmHits    = metric("prefix_cache_hits_total")
	vllmQueries = metric("prefix_cache_queries_total")
	vllmOldHits = metric("gpu_prefix_cache_hits_total")

	vllmEnded = metric("request_success_total")

	// llama.cpp has these names too.
	drafts         = metric("spec_decode_num_drafts_total")
	draftTokens    = metric("spec_decode_num_draft_tokens_total")
	acceptedTokens = metric("spec_decode_num_accepted_tokens_total")
)

var vllmSignals = map[Signal][]Source{
	Running: named("num_requests_running"),
	Waiting: named("num_requests_waiting"),
	KVUsage: named("kv_cache_usage_perc", "gpu_cache_usage_perc"),

	PromptTokens: {sum(vllmPrompt)},
	OutputTokens: named("generation_tokens_total"),
	Preemptions:  named("num_preemptions_total"),

	// On a decode worker, the KV that prefill sent counts as cached.
	CachedTokens: {
		sum(vllmLocalHits).onlyOnDecode(),
		sum(vllmHits).onlyOnDecode(),
		sum(vllmCached),
		sum(vllmHits),
		sum(vllmOldHits),
	},
	CacheHitRate: {
		sum(vllmLocalHits).over(vllmPrompt).onlyOnDecode(),
		sum(vllmHits).over(vllmQueries).onlyOnDecode(),
		sum(vllmCached).over(vllmPrompt),
		sum(vllmHits).over(vllmQueries),
		sum(vllmOldHits).over(metric("gpu_prefix_cache_queries_total")),
	},

	Requests:       {sum(vllmEnded.countingAllBut("finished_reason", "abort", "error"))},
	FailedRequests: {sum(vllmEnded.counting("finished_reason", "abort", "error"))},

	QueueTime:   {meanOf(metric("request_queue_time_seconds"))},
	PrefillTime: {meanOf(metric("request_prefill_time_seconds"))},
	DecodeTime:  {meanOf(metric("request_decode_time_seconds"))},

	AcceptanceRate: {sum(acceptedTokens).over(draftTokens)},
	AcceptedLength: {sum(drafts, acceptedTokens).over(drafts)},

	TransferBytes: named("nixl_bytes_transferred_sum"),
	TransferTime:  {meanOf(metric("nixl_xfer_time_seconds"))},
	TransferFailures: {sumOfAny(
		metric("nixl_num_failed_transfers_total"),
		metric("nixl_num_failed_notifications_total"),
		metric("nixl_num_kv_expired_reqs_total"),
	)},

	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("inter_token_latency_seconds", "time_per_output_token_seconds"),
	EndToEnd:      named("e2e_request_latency_seconds"),
}
