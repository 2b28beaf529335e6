package analysis

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
)

// clientBound goes by shares of the concurrency. A real vLLM shows 70% of it and more, since it sets its gauges only between steps.
func (w *examinedWindow) clientBound() []reason.Problem {
	const (
		minConcurrency = 4 // below it, the time on the wire is enough
		maxMeanShare   = 0.5
		// maxTenthShare keeps out a run that was full at first, and then waited for its last few requests.
		maxTenthShare = 0.75
	)
	concurrency := maybe.Of(w.Concurrency)
	if !w.hasCourse() || w.RequestRate != nil || !(concurrency >= minConcurrency) || w.has(reason.FrontendStalled) {
		return nil
	}

	held := w.meanHeld()
	nothingWaits := w.Course.Waiting.Mean(0, 1) < max(0.5, 0.05*held)
	farFewer := held < maxMeanShare*concurrency && slices.Max(w.Course.Held[:]) < maxTenthShare*concurrency
	if !nothingWaits || !farFewer || w.missesServers() || w.gaugesMissedTheLoad() {
		return nil
	}

	at := suspect{window: w}
	return []reason.Problem{{Detail: reason.ClientBound.Detailf("%s: try %s", describeHeld(at), clientAdvice(at))}}
}

func describeHeld(s suspect) string {
	return fmt.Sprintf("the servers had no queue, and on average held only %.1f of the %d requests that the client may have in flight",
		s.window.meanHeld(), *s.window.Concurrency)
}

func (w *examinedWindow) hasCourse() bool { return w.Valid && w.MetricsValid && w.Course != nil }

// meanHeld also goes by the time that requests spent in the engines, since one that lasts a single step is in no gauge.
func (w *examinedWindow) meanHeld() float64 {
	spentS := maybe.Unknown
	for _, phase := range []string{"prefill_queue_time_mean_s", "prefill_time_mean_s", "queue_time_mean_s", "decode_time_mean_s"} {
		spentS = maybe.Add(spentS, w.value(phase))
	}
	return maybe.Max(w.Course.Held.Mean(0, 1), spentS*w.servedPerS())
}

// missesServers reports whether much of the client's work was done by servers that were not scraped.
func (w *examinedWindow) missesServers() bool {
	const leastShare = 0.75
	count := "output_tokens"
	if !maybe.Known(w.Figures.Value("output_tokens_diff")) {
		count = "requests"
	}

	mismatch, found := w.Mismatch(count)
	return found && mismatch.Servers < leastShare*mismatch.Client
}

// gaugesMissedTheLoad reports whether the gauges show too few requests to have made the tokens, as in a window between two scrapes.
func (w *examinedWindow) gaugesMissedTheLoad() bool {
	const leastPerTokenS = 0.0001 // no engine is that fast
	running := maybe.Add(w.value("running"), w.value("prefill_running"))
	return running <= leastPerTokenS*maybe.Or(w.value("output_tokens_per_s"), 0)
}

func clientAdvice(s suspect) string {
	if sent := s.window.sent(); sent < maybe.Of(s.window.Concurrency) {
		return fmt.Sprintf("more requests: the client sent only %.0f", sent)
	}
	return "a client with more processes or free cores, and look for a pause or a limit on connections between it and the servers"
}

// sent returns how many requests the client made.
func (w *examinedWindow) sent() float64 {
	return w.value("client_requests") + maybe.Or(w.value("client_failed_requests"), 0)
}
