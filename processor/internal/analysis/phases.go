package analysis

import (
	"fmt"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Phase is a part of the mean request's time.
type Phase struct {
	// Where follows the time in a sentence, as in "2 s in the queue".
	Where   string
	Seconds float64
}

// Where a request spends its time.
const (
	AtFrontend      = "at the frontend"
	InPrefillQueue  = "in the prefill queue"
	InPrefill       = "in prefill"
	InTransferQueue = "in transfer queues"
	InQueue         = "in the queue"
	InDecodeQueue   = "in the decode queue"
	InDecode        = "in decode"
	// Running stands for both prefill and decode.
	Running = "running"
)

// Phases returns, for each of a run's windows, the known parts of its mean request's time, in their order.
// A window has none if the servers do not tell.
func Phases(r *run.Run) (byWindow [][]Phase) {
	engines := enginesOf(r)
	for _, measured := range r.Windows {
		phases, _ := newExaminedWindow(measured, engines).knownPhases()
		byWindow = append(byWindow, phases)
	}
	return byWindow
}

func (w *examinedWindow) knownPhases() (known []Phase, totalS float64) {
	for _, p := range w.phases() {
		if maybe.Known(p.Seconds) {
			known = append(known, p)
			totalS += p.Seconds
		}
	}
	if totalS > 2*maybe.Of(w.DurationS) { // such requests were not the client's
		return nil, 0
	}
	return known, totalS
}

// timeSpent returns a sentence on where a request's time went, or "" if nothing tells.
func (w *examinedWindow) timeSpent() string {
	phases, totalS := w.knownPhases()
	if phases == nil {
		return w.timeByClient()
	}

	const leastShare = 0.01
	var parts []string
	for _, p := range phases {
		if p.Seconds >= leastShare*totalS {
			parts = append(parts, cli.Duration(p.Seconds)+" "+p.Where)
		}
	}

	sentence := "On average a request spent " + reason.ListWithAnd(parts)
	if transferS := w.value("kv_transfer_time_mean_s"); transferS >= leastShare*totalS {
		sentence += ", and a KV transfer took " + cli.Duration(transferS)
	}
	return sentence + "."
}

// phases takes the engines' own times. Where one is missing, the mean number of requests in a phase over their rate is its mean time.
// It returns nil if the time that a request ran is unknown.
func (w *examinedWindow) phases() []Phase {
	servedPerS := w.servedPerS()
	meanS := func(timeFigure, levelFigure string) float64 {
		return maybe.Or(w.value(timeFigure), w.value(levelFigure)/servedPerS)
	}

	queue := Phase{InQueue, meanS("queue_time_mean_s", "waiting")}
	prefill := Phase{InPrefill, meanS("prefill_time_mean_s", "prefill_running")}
	decode := Phase{InDecode, meanS("decode_time_mean_s", "running")}
	frontend := Phase{AtFrontend, w.frontendS()}

	switch {
	case !(maybe.Known(decode.Seconds) && decode.Seconds > 0):
		return nil
	case len(w.teams[schema.RoleDecode].workers) > 0:
		queue.Where = InDecodeQueue
		prefillQueue := Phase{InPrefillQueue, meanS("prefill_queue_time_mean_s", "prefill_waiting")}
		transfer := Phase{InTransferQueue, max(w.teams[schema.RoleDecode].transferWaiting-w.atPrefill(), 0) / servedPerS}
		return []Phase{frontend, prefillQueue, prefill, transfer, queue, decode}
	case !maybe.Known(w.value("decode_time_mean_s")):
		return []Phase{frontend, queue, {Running, decode.Seconds}}
	}
	return []Phase{frontend, queue, prefill, decode}
}

// frontendS trusts the difference of two roles' gauges only if it is large, since they are not read at the same moment.
func (w *examinedWindow) frontendS() float64 {
	const leastShare = 0.25
	stagesS := maybe.Add(w.value("preprocess_time_mean_s"), w.value("route_time_mean_s"))
	if held := w.onlyAtFrontends(); held >= leastShare*w.value("frontend_running") {
		return maybe.Max(stagesS, held/w.servedPerS())
	}
	return stagesS
}

func (w *examinedWindow) timeByClient() string {
	firstS := w.value("client_ttft_mean_s")
	perTokenS := w.value("client_tpot_mean_s")
	if !maybe.Known(firstS + perTokenS) {
		return ""
	}
	return fmt.Sprintf("On average the client waited %s for a first token, and %s for each further one.",
		cli.Duration(firstS), cli.Duration(perTokenS))
}
