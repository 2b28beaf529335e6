package engine

var (
	llamaCppComputed = metric("prompt_tokens_total")
	llamaCppCached   = metric("prompt_tokens_cached_total")
)

// It counts no requests, so its seconds of prefill and decode give no mean.
var llamaCppSignals = map[Signal][]Source{
	Running: named("requests_processing"),
	Waiting: named("requests_deferred"),

	PromptTokens: {
		sum(llamaCppComputed, llamaCppCached),
		sum(llamaCppComputed).atLeast(),
	},
	OutputTokens: named("tokens_predicted_total"),

	CachedTokens: {sum(llamaCppCached)},
	CacheHitRate: {sum(llamaCppCached).over(llamaCppComputed, llamaCppCached)},

	AcceptanceRate: {sum(acceptedTokens).over(draftTokens)},
	AcceptedLength: {sum(drafts, acceptedTokens).over(drafts)},
}
