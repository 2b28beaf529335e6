// Package engine is the one table of what we know about inference servers: how
// their metrics are named, what turns them on, and which of them give each signal.
//
// Each engine's signals stand in a file of its own. docs/reference/engines.md is generated from them.
package engine

import (
	"slices"
	"strings"
)

// Engine describes one kind of server.
type Engine struct {
	Name     string
	Prefixes []string
	// Unprefixed lists the families that it may send without any prefix.
	Unprefixed []string
	Enable     string // the setting that turns its metrics on
	Infers     bool   // it runs the model, as opposed to routing to it or watching it

	Options Options // of one that infers

	// Signals lists each signal's sources, best first: the first one present wins.
	Signals map[Signal][]Source
}

// Options are those of an engine that a finding suggests. One that it lacks is "".
type Options struct {
	Batch       string // the most requests that it runs at once
	TokenBudget string // the most tokens that it takes on in one step
	KVMemory    string // how much memory its KV cache gets
}

// Names of the engines.
const (
	VLLM           = "vllm"
	SGLang         = "sglang"
	TRTLLM         = "trtllm"
	LlamaCpp       = "llamacpp"
	DynamoFrontend = "dynamo-frontend"
	DynamoWorker   = "dynamo-worker"
	SGLangGateway  = "sglang-gateway"
	SGLangRouter   = "sglang-router"
	VLLMRouter     = "vllm-router"
	DCGM           = "dcgm"
)

// All lists the engines in order of precedence, for a body that holds several:
// a Dynamo worker serves its engine's metrics beside its own.
var All = []Engine{
	{
		Name: VLLM, Prefixes: []string{"vllm:", "vllm_", "ray_vllm:", "ray_vllm_"}, Infers: true, Signals: vllmSignals,
		Enable:  "vLLM: on unless --disable-log-stats is set",
		Options: Options{Batch: "--max-num-seqs", TokenBudget: "--max-num-batched-tokens", KVMemory: "--gpu-memory-utilization"},
	},
	{
		Name: SGLang, Prefixes: []string{"sglang:", "sglang_"}, Infers: true, Signals: sglangSignals,
		Enable:  "SGLang: --enable-metrics",
		Options: Options{Batch: "--max-running-requests", TokenBudget: "--chunked-prefill-size", KVMemory: "--mem-fraction-static"},
	},
	{
		Name: TRTLLM, Prefixes: []string{"trtllm_", "trtllm:"}, Unprefixed: trtllmUnprefixed, Infers: true, Signals: trtllmSignals,
		Enable: "TensorRT-LLM: return_perf_metrics and enable_iter_perf_stats, " +
			"and under Dynamo --publish-metrics (recipe key publish_metrics, older publish_events_and_metrics)",
		Options: Options{Batch: "--max_batch_size", TokenBudget: "--max_num_tokens", KVMemory: "kv_cache_config.free_gpu_memory_fraction"},
	},
	{
		Name: LlamaCpp, Prefixes: []string{"llamacpp:", "llamacpp_"}, Infers: true, Signals: llamaCppSignals,
		Enable:  "llama.cpp: --metrics",
		Options: Options{Batch: "--parallel", TokenBudget: "--batch-size"},
	},
	{Name: DynamoFrontend, Prefixes: []string{"dynamo_frontend_", "nv_llm_http_service_"}, Signals: dynamoFrontendSignals},
	{Name: DynamoWorker, Prefixes: []string{"dynamo_component_"}, Signals: dynamoWorkerSignals},
	{Name: SGLangGateway, Prefixes: []string{"smg_"}, Signals: sglangGatewaySignals},
	{Name: SGLangRouter, Prefixes: []string{"sgl_router_"}, Signals: sglangRouterSignals},
	{Name: VLLMRouter, Prefixes: []string{"vllm_router_", "vllm_tokenizer_"}, Signals: vllmRouterSignals},
	{Name: DCGM, Prefixes: []string{"DCGM_FI_"}},
}

// RankLabels are the labels of parallel ranks, whose series mostly repeat the same requests.
var RankLabels = []string{"tp_rank", "pp_rank", "moe_ep_rank"}

// SimulatedMetric is in every body of the simulated deployment.
const SimulatedMetric = "srtscope_simulated"

// SimulatedUUIDPrefix starts the UUID of every simulated GPU. In a power log, which has no metrics, it is the only sign of one.
const SimulatedUUIDPrefix = "GPU-simulated"

// Split returns the index in All of the engine that a metric belongs to, and
// its name without the prefix. The index is -1 for a metric of no engine.
func Split(metric string) (index int, name string) {
	index, name = -1, metric
	for i := range All {
		for _, prefix := range All[i].Prefixes {
			// The longest prefix wins, since vllm_router_ begins with vllm_.
			if rest, ok := strings.CutPrefix(metric, prefix); ok && len(rest) < len(name) {
				index, name = i, rest
			}
		}
	}
	if index >= 0 {
		return index, name
	}

	family := Stem(metric)
	return slices.IndexFunc(All, func(e Engine) bool { return slices.Contains(e.Unprefixed, family) }), metric
}

// Inferring returns the engine of a name, or nil unless it is one that runs the model.
func Inferring(name string) *Engine {
	index := slices.IndexFunc(All, func(e Engine) bool { return e.Infers && e.Name == name })
	if index < 0 {
		return nil
	}
	return &All[index]
}

// Stem returns the name of the histogram whose _bucket, _sum or _count a metric is, and else the metric's own.
func Stem(metric string) string {
	for _, suffix := range []string{"_bucket", "_sum", "_count"} {
		if stem, ok := strings.CutSuffix(metric, suffix); ok {
			return stem
		}
	}
	return metric
}

// EnableHint names the setting that turns on the metrics of the named engine,
// or those of all engines if that one is unknown.
func EnableHint(name string) string {
	var hints []string
	for _, e := range All {
		if e.Infers && e.Name == name {
			return e.Enable
		}
		if e.Infers {
			hints = append(hints, e.Enable)
		}
	}
	return strings.Join(hints, "; ")
}
