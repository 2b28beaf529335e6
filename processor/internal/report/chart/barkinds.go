package chart

import (
	"cmp"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
)

// The charts of the deployment's figures, window by window. Each is drawn only when a link leads to it.
var (
	ClientRequests = &BarsKind{id: "client", title: "The client's requests", bars: []barSource{
		{name: "completed", value: func(w *run.MeasuredWindow) float64 { return w.Figures.Value("client_requests") }},
		{name: "failed", value: failures},
	}}

	OutputCounts  = countsOfBoth("output", "Output tokens", "client_output_tokens", "server_output_tokens")
	PromptCounts  = countsOfBoth("prompt", "Input tokens", "client_input_tokens", "server_prompt_tokens")
	RequestCounts = countsOfBoth("requests", "Requests", "client_requests", "server_requests")

	Rates = &BarsKind{id: "rates", title: "Requests a second, offered and served", bars: []barSource{
		{name: "offered", value: func(w *run.MeasuredWindow) float64 { return maybe.Of(w.RequestRate) }},
		figureBar("served", "client_requests_per_s"),
	}}
	InFlight = &BarsKind{id: "in-flight", title: "Requests in flight", bars: []barSource{
		{name: "as the client's concurrency", value: func(w *run.MeasuredWindow) float64 { return maybe.Of(w.Concurrency) }},
		{name: "at the servers, on average", value: heldByServers, gradedAs: "running"},
	}}

	HostEnergy = &BarsKind{id: "hosts", title: "Energy of GPUs, CPUs and nodes", bars: []barSource{
		figureBar("J for the GPUs", "total_gpu_energy_j"),
		figureBar("J for the CPUs", "cpu_energy_j"),
		figureBar("J for the whole nodes", "node_energy_j"),
	}}
)

func countsOfBoth(id, counted, clientFigure, serverFigure string) *BarsKind {
	return &BarsKind{id: id, title: counted + ", by client and by servers", bars: []barSource{
		figureBar("by the client", clientFigure),
		figureBar("by the servers", serverFigure),
	}}
}

// failures gives no bar for none.
func failures(w *run.MeasuredWindow) float64 {
	return cmp.Or(w.Figures.Value("client_failed_requests"), maybe.Unknown)
}

func heldByServers(w *run.MeasuredWindow) float64 {
	if w.Course == nil {
		return maybe.Unknown
	}
	return w.Course.Held.Mean(0, 1)
}
