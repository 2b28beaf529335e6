package analysis

import (
	"fmt"
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
)

// shownPercentiles are those of the terminal and the report, from the highest.
var shownPercentiles = []struct {
	name    string
	percent float64
	figures []string
}{
	{"99th percentile", 99, []string{"client_ttft_p99_s", "ttft_p99_s"}},
	{"median", 50, []string{"client_ttft_p50_s", "client_tpot_p50_s", "client_e2e_p50_s"}},
}

// minRequestsPerUser leaves at most half of the requests in the first wave and the last, which meet an empty or an emptying server.
const minRequestsPerUser = 4

// requestsForSteadyLoad is NaN under a request rate, and without a concurrency.
func requestsForSteadyLoad(w *run.MeasuredWindow) float64 {
	if w.RequestRate != nil {
		return maybe.Unknown
	}
	return minRequestsPerUser * maybe.Of(w.Concurrency)
}

// requestsForPercentile leaves one beyond it. The least and the greatest value, like any other figure, need none.
func requestsForPercentile(percent float64) float64 {
	return maybe.Or(math.Round(100/min(percent, 100-percent)), 0)
}

// HasFewRequestsFor applies the rule of few_requests to one figure.
func HasFewRequestsFor(w *run.MeasuredWindow, name string) bool {
	requests := maybe.Of(w.ClientRequests)
	return requests < requestsForSteadyLoad(w) || requests < requestsForPercentile(figure.Named(name).Percentile)
}

func (w *examinedWindow) fewRequests() []reason.Problem {
	requests := w.value("client_requests")

	var purposes []string
	var needed float64
	if steady := requestsForSteadyLoad(w.MeasuredWindow); requests < steady {
		purposes = append(purposes, fmt.Sprintf("a steady load of %d at a time", *w.Concurrency))
		needed = steady
	}

	isShown := func(name string) bool { return maybe.Known(w.value(name)) }
	for _, percentile := range shownPercentiles {
		enough := requestsForPercentile(percentile.percent)
		if requests < enough && slices.ContainsFunc(percentile.figures, isShown) {
			purposes = append(purposes, "a "+percentile.name)
			needed = max(needed, enough)
			break
		}
	}

	if len(purposes) == 0 {
		return nil
	}
	detail := reason.FewRequests.Detailf("the client completed %s, too few for %s: try at least %.0f",
		reason.HowMany(requests, "request"), reason.ListWithAnd(purposes), needed)
	return []reason.Problem{{Detail: detail}}
}
