package engine

import "strings"

// Signal is a quantity that means the same for every engine.
type Signal int

// The signals, by kind: levels come from gauges, increases from counters, and
// latencies from histograms in seconds.
const (
	Running Signal = iota
	Waiting
	KVUsage
	TransferWaiting
	RouterQueue

	PromptTokens
	CachedTokens
	OutputTokens
	Requests
	Preemptions
	EventLoopStalls

	FirstToken
	BetweenTokens
	EndToEnd
	EventLoopDelay

	NumSignals
)

// IsLevel reports whether s comes from gauges.
func (s Signal) IsLevel() bool { return s < PromptTokens }

// IsLatency reports whether s comes from a histogram.
func (s Signal) IsLatency() bool { return s >= FirstToken }

// Source is one way to get a signal: the sum of its parts.
type Source []Part

// Part selects series by their name without the engine's prefix (for a
// histogram, without _bucket) and, if Label is set, by its being one of Values.
type Part struct {
	Name   string
	Label  string
	Values []string
}

// named returns one source for each name: the current one, then its old aliases.
func named(names ...string) []Source {
	sources := make([]Source, len(names))
	for i, name := range names {
		sources[i] = Source{{Name: name}}
	}
	return sources
}

var vllmSignals = map[Signal][]Source{
	Running:       named("num_requests_running"),
	Waiting:       named("num_requests_waiting"),
	KVUsage:       named("kv_cache_usage_perc", "gpu_cache_usage_perc"),
	PromptTokens:  named("prompt_tokens_total"),
	CachedTokens:  named("prefix_cache_hits_total", "gpu_prefix_cache_hits_total"),
	OutputTokens:  named("generation_tokens_total"),
	Requests:      named("request_success_total"),
	Preemptions:   named("num_preemptions_total"),
	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("inter_token_latency_seconds", "time_per_output_token_seconds"),
	EndToEnd:      named("e2e_request_latency_seconds"),
}

var sglangSignals = map[Signal][]Source{
	Running: named("num_running_reqs"),
	Waiting: named("num_queue_reqs"),
	KVUsage: named("token_usage"),
	TransferWaiting: {{
		{Name: "num_prefill_bootstrap_queue_reqs"},
		{Name: "num_prefill_inflight_queue_reqs"},
		{Name: "num_decode_prealloc_queue_reqs"},
		{Name: "num_decode_transfer_queue_reqs"},
	}},
	PromptTokens:  named("prompt_tokens_total"),
	CachedTokens:  named("cached_tokens_total"), // cache_hit_rate mostly reads 0
	OutputTokens:  named("generation_tokens_total"),
	Requests:      named("num_requests_total"),
	Preemptions:   named("num_retracted_requests_total"),
	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("inter_token_latency_seconds", "time_per_output_token_seconds"),
	EndToEnd:      named("e2e_request_latency_seconds"),
}

var trtllmSignals = map[Signal][]Source{
	Running:       named("num_requests_running"),
	Waiting:       named("num_requests_waiting"),
	KVUsage:       named("kv_cache_utilization"),
	PromptTokens:  named("prompt_tokens_total"),
	CachedTokens:  named("prompt_cached_tokens_total"),
	OutputTokens:  named("generation_tokens_total"),
	Requests:      named("request_success_total"),
	FirstToken:    named("time_to_first_token_seconds"),
	BetweenTokens: named("time_per_output_token_seconds"),
	EndToEnd:      named("e2e_request_latency_seconds"),
}

var llamaCppSignals = map[Signal][]Source{
	Running:      named("requests_processing"),
	Waiting:      named("requests_deferred"),
	PromptTokens: named("prompt_tokens_total"),
	OutputTokens: named("tokens_predicted_total"),
}

var dynamoFrontendSignals = map[Signal][]Source{
	Running: named("active_requests", "inflight_requests", "inflight_requests_total"),
	// Stage "dispatch" and the old queued_requests include prefill time: they are no queue.
	Waiting: {{
		{Name: "stage_requests", Label: "stage", Values: []string{"preprocess", "route"}},
		{Name: "router_queue_pending_requests"},
	}},
	RouterQueue:     named("router_queue_pending_requests"),
	PromptTokens:    named("input_sequence_tokens_sum"),
	CachedTokens:    named("cached_tokens_sum"),
	OutputTokens:    named("output_tokens_total"),
	Requests:        named("requests_total"),
	EventLoopStalls: named("event_loop_stall_total"),
	FirstToken:      named("time_to_first_token_seconds"),
	BetweenTokens:   named("inter_token_latency_seconds"),
	EndToEnd:        named("request_duration_seconds"),
	EventLoopDelay:  named("event_loop_delay_seconds"),
}

var dynamoWorkerSignals = map[Signal][]Source{
	Running:  ofGenerate("inflight_requests"),
	KVUsage:  named("gpu_cache_usage_percent", "kvstats_gpu_cache_usage_percent"),
	Requests: ofGenerate("requests_total"),
	EndToEnd: ofGenerate("request_duration_seconds"),
}

// ofGenerate leaves out a Dynamo worker's housekeeping endpoints.
func ofGenerate(name string) []Source {
	return []Source{{{Name: name, Label: "dynamo_endpoint", Values: []string{"generate"}}}}
}

func isBareTRTLLM(metric string) bool {
	name := strings.TrimSuffix(metric, "_bucket")
	for _, sources := range trtllmSignals {
		if sources[0][0].Name == name {
			return true
		}
	}
	return false
}
