package analysis

import (
	"fmt"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// phase is a part of the mean request's time.
type phase struct {
	where   string
	seconds float64
}

// timeSpent returns a sentence on where a request's time went, or "" if nothing tells.
func (w *examinedWindow) timeSpent() string {
	phases := w.phases()
	totalS := 0.0
	for _, p := range phases {
		totalS = maybe.Add(totalS, p.seconds)
	}
	if phases == nil || totalS > 2*maybe.Of(w.DurationS) { // such requests were not the client's
		return w.timeByClient()
	}

	const leastShare = 0.01
	var parts []string
	for _, p := range phases {
		if maybe.Known(p.seconds) && p.seconds >= leastShare*totalS {
			parts = append(parts, cli.Duration(p.seconds)+" "+p.where)
		}
	}

	sentence := "On average a request spent " + listWithAnd(parts)
	if transferS := w.value("kv_transfer_time_mean_s"); transferS >= leastShare*totalS {
		sentence += ", and a KV transfer took " + cli.Duration(transferS)
	}
	return sentence + "."
}

// phases takes the engines' own times. Where one is missing, the mean number of requests in a phase over their rate is its mean time.
// It returns nil if the time that a request ran is unknown.
func (w *examinedWindow) phases() []phase {
	servedPerS := w.servedPerS()
	meanS := func(timeFigure, levelFigure string) float64 {
		return maybe.Or(w.value(timeFigure), w.value(levelFigure)/servedPerS)
	}

	queue := phase{"in the queue", meanS("queue_time_mean_s", "waiting")}
	prefill := phase{"in prefill", meanS("prefill_time_mean_s", "prefill_running")}
	decode := phase{"in decode", meanS("decode_time_mean_s", "running")}
	frontend := phase{"at the frontend", w.frontendS()}

	switch {
	case !(maybe.Known(decode.seconds) && decode.seconds > 0):
		return nil
	case len(w.teams[schema.RoleDecode].workers) > 0:
		queue.where = "in the decode queue"
		prefillQueue := phase{"in the prefill queue", meanS("prefill_queue_time_mean_s", "prefill_waiting")}
		transfer := phase{"in transfer queues", max(w.teams[schema.RoleDecode].transferWaiting-w.atPrefill(), 0) / servedPerS}
		return []phase{frontend, prefillQueue, prefill, transfer, queue, decode}
	case !maybe.Known(w.value("decode_time_mean_s")):
		return []phase{frontend, queue, {"running", decode.seconds}}
	}
	return []phase{frontend, queue, prefill, decode}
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
