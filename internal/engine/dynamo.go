package engine

var (
	// Stage "dispatch" and the old queued_requests include prefill time: they are no queue.
	dynamoPreprocessing = metric("stage_requests").with("stage", "preprocess")
	dynamoRouting       = metric("stage_requests").with("stage", "route")
	dynamoRouterQueue   = metric("router_queue_pending_requests")

	dynamoPrompt = metric("input_sequence_tokens_sum")
	dynamoCached = metric("cached_tokens_sum")
	dynamoEnded  = metric("requests_total")
	dynamoStage  = metric("stage_duration_seconds")
)

var dynamoFrontendSignals = map[Signal][]Source{
	Running: named("active_requests", "inflight_requests", "inflight_requests_total"),
	// A request in the router's queue is also in the stage "route".
	Waiting: {
		sum(dynamoRouting, dynamoPreprocessing.ifPresent()),
		sumOfAny(dynamoRouterQueue, dynamoPreprocessing),
	},
	RouterQueue: {sum(dynamoRouterQueue)},

	PromptTokens: {sum(dynamoPrompt)},
	OutputTokens: named("output_tokens_total", "output_sequence_tokens_sum"),

	CachedTokens: {sum(dynamoCached)},
	CacheHitRate: {sumOfAny(dynamoCached).over(dynamoPrompt)},

	Requests:       {sum(dynamoEnded.counting("status", "success", ""))},
	FailedRequests: {sum(dynamoEnded.countingAllBut("status", "success", ""))},

	PreprocessTime: {meanOf(dynamoStage.with("stage", "preprocess"))},
	RouteTime:      {meanOf(dynamoStage.with("stage", "route"))},

	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("inter_token_latency_seconds"),
	EndToEnd:      named("request_duration_seconds"),

	EventLoopStalls: named("event_loop_stall_total"),
	EventLoopDelay:  named("event_loop_delay_seconds"),
}

// ofGenerate leaves out a Dynamo worker's housekeeping endpoints.
func ofGenerate(name string) Part { return metric(name).with("dynamo_endpoint", "generate") }

var dynamoWorkerFailures = []Part{ofGenerate("errors_total"), ofGenerate("cancellation_total")}

var dynamoWorkerSignals = map[Signal][]Source{
	Running: {sum(ofGenerate("inflight_requests"))},
	KVUsage: named("gpu_cache_usage_percent", "kvstats_gpu_cache_usage_percent"),

	// It counts arrivals, whatever their outcome.
	Requests:       {sum(ofGenerate("requests_total")).less(dynamoWorkerFailures...)},
	FailedRequests: {sumOfAny(dynamoWorkerFailures...)},

	EndToEnd: {sum(ofGenerate("request_duration_seconds"))},
}
