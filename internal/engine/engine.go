// Package engine is the one table of what we know about inference servers: how
// their metrics are named, what turns them on, and which of them give each signal.
package engine

import "strings"

// Engine describes one kind of server.
type Engine struct {
	Name     string
	Prefixes []string
	Enable   string // the setting that turns its metrics on
	Infers   bool   // it runs the model, as opposed to routing to it or watching it

	// Signals lists each signal's sources, best first: the first one present wins.
	Signals map[Signal][]Source
}

// Names of the engines.
const (
	VLLM           = "vllm"
	SGLang         = "sglang"
	TRTLLM         = "trtllm"
	LlamaCpp       = "llamacpp"
	DynamoFrontend = "dynamo-frontend"
	DynamoWorker   = "dynamo-worker"
	DCGM           = "dcgm"
)

// All lists the engines in order of precedence, for a body that holds several:
// a Dynamo worker serves its engine's metrics beside its own.
var All = []Engine{
	{
		Name: VLLM, Prefixes: []string{"vllm:", "vllm_"}, Infers: true, Signals: vllmSignals,
		Enable: "vLLM: on unless --disable-log-stats is set",
	},
	{
		Name: SGLang, Prefixes: []string{"sglang:", "sglang_"}, Infers: true, Signals: sglangSignals,
		Enable: "SGLang: --enable-metrics",
	},
	{
		Name: TRTLLM, Prefixes: []string{"trtllm_", "trtllm:"}, Infers: true, Signals: trtllmSignals,
		Enable: "TensorRT-LLM: return_perf_metrics and enable_iter_perf_stats, " +
			"and under Dynamo --publish-metrics (recipe key publish_metrics, older publish_events_and_metrics)",
	},
	{
		Name: LlamaCpp, Prefixes: []string{"llamacpp:", "llamacpp_"}, Infers: true, Signals: llamaCppSignals,
		Enable: "llama.cpp: --metrics",
	},
	{Name: DynamoFrontend, Prefixes: []string{"dynamo_frontend_"}, Signals: dynamoFrontendSignals},
	{Name: DynamoWorker, Prefixes: []string{"dynamo_component_"}, Signals: dynamoWorkerSignals},
	{Name: DCGM, Prefixes: []string{"DCGM_FI_"}},
}

// SimulatedMetric is in every body of the simulated deployment.
const SimulatedMetric = "srtscope_simulated"

// Split returns the index in All of the engine that a metric belongs to, and
// its name without the prefix. The index is -1 for a metric of no engine.
func Split(metric string) (index int, name string) {
	for i, e := range All {
		for _, prefix := range e.Prefixes {
			if name, ok := strings.CutPrefix(metric, prefix); ok {
				return i, name
			}
		}
	}
	// Older trtllm-serve has no prefix.
	for i, e := range All {
		if e.Name == TRTLLM && isBareTRTLLM(metric) {
			return i, metric
		}
	}
	return -1, metric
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
