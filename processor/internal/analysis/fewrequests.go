package analysis

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
)

// shownPercentiles are those of the terminal and the report, from the highest, with the requests that leave one above each.
var shownPercentiles = []struct {
	name     string
	requests float64
	figures  []string
}{
	{"99th percentile", 100, []string{"client_ttft_p99_s", "ttft_p99_s"}},
	{"median", 2, []string{"client_ttft_p50_s", "client_tpot_p50_s", "client_e2e_p50_s"}},
}

// minRequestsPerUser leaves at most half of the requests in the first wave and the last, which meet an empty or an emptying server.
const minRequestsPerUser = 4

func (w *examinedWindow) fewRequests() []reason.Problem {
	requests := w.value("client_requests")

	var purposes []string
	var needed float64
	if concurrency := maybe.Of(w.Concurrency); w.RequestRate == nil && requests < minRequestsPerUser*concurrency {
		purposes = append(purposes, fmt.Sprintf("a steady load of %.0f at a time", concurrency))
		needed = minRequestsPerUser * concurrency
	}

	isShown := func(name string) bool { return maybe.Known(w.value(name)) }
	for _, percentile := range shownPercentiles {
		if requests < percentile.requests && slices.ContainsFunc(percentile.figures, isShown) {
			purposes = append(purposes, "a "+percentile.name)
			needed = max(needed, percentile.requests)
			break
		}
	}

	if len(purposes) == 0 {
		return nil
	}
	detail := reason.FewRequests.Detailf("the client completed %s, too few for %s: try at least %.0f",
		reason.HowMany(requests, "request"), listWithAnd(purposes), needed)
	return []reason.Problem{{Detail: detail}}
}
