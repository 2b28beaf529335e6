package analysis

import (
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

var workerRoles = []string{schema.RolePrefill, schema.RoleDecode, schema.RoleAgg}

// team is the workers of one role that were scraped in a window.
type team struct {
	workers []*run.Worker
	// requestsEach is the requests in flight per worker. Below 1, some are bound to have little to do.
	requestsEach float64
	// waiting is the requests in all their queues, and transferWaiting those in the queues for KV transfers.
	waiting, transferWaiting float64

	// These have the known values, in order.
	workByUnit     map[string][]float64
	betweenTokensS []float64
	perTokenS      []float64
}

func teamsOf(w *run.MeasuredWindow) map[string]*team {
	teams := map[string]*team{}
	for _, role := range workerRoles {
		teams[role] = newTeam(w, role)
	}
	return teams
}

func newTeam(w *run.MeasuredWindow, role string) *team {
	t := &team{workByUnit: map[string][]float64{}}
	for _, worker := range w.Workers {
		if worker.Role != role || worker.Coverage <= 0 {
			continue
		}

		amount, unit := workOf(worker)
		t.workers = append(t.workers, worker)
		t.workByUnit[unit] = append(t.workByUnit[unit], amount)
		t.betweenTokensS = append(t.betweenTokensS, worker.Figures.Value("itl_p50_s"))
		t.perTokenS = append(t.perTokenS, perTokenS(worker))
		t.waiting += waitingAt(worker)
		t.transferWaiting = maybe.Add(t.transferWaiting, usable(worker.Figures, "transfer_waiting"))
	}

	for unit, amounts := range t.workByUnit {
		t.workByUnit[unit] = knownInOrder(amounts)
	}
	t.betweenTokensS = knownInOrder(t.betweenTokensS)
	t.perTokenS = knownInOrder(t.perTokenS)

	inFlight := maybe.Of(w.Concurrency)
	if w.RequestRate != nil || w.Concurrency == nil { // under a rate, a concurrency is only a cap, and seldom reached
		inFlight = maybe.Add(w.Figures.Value("running"), w.Figures.Value("waiting"))
	}
	t.requestsEach = inFlight / float64(len(t.workers))
	return t
}

// mostWork returns that of the busiest worker, or NaN.
func (t *team) mostWork(unit string) float64 {
	if amounts := t.workByUnit[unit]; len(amounts) > 0 {
		return amounts[len(amounts)-1]
	}
	return maybe.Unknown
}

// workOf judges by counters: older SGLang prefill workers report no running requests while busy.
func workOf(worker *run.Worker) (amount float64, unit string) {
	figures := worker.Figures
	tokens, unit := figures.Value("output_tokens"), "output tokens"
	if worker.Role == schema.RolePrefill {
		tokens, unit = figures.Value("prompt_tokens"), "prompt tokens"
	}
	// Counters appear with the first request.
	neverAsked := worker.Restarts == nil && worker.Coverage > 0.99 && figures.Value("running") == 0

	switch {
	case maybe.Known(tokens):
		return tokens, unit
	case maybe.Known(figures.Value("requests")):
		return figures.Value("requests"), "requests"
	case neverAsked:
		return 0, unit
	}
	return maybe.Unknown, unit
}

// perTokenS is NaN, and not infinite, for a worker that made no token.
func perTokenS(worker *run.Worker) float64 {
	return maybe.Or(usable(worker.Figures, "running")/worker.Figures.Value("output_tokens_per_s"), maybe.Unknown)
}

func knownInOrder(values []float64) []float64 {
	values = slices.DeleteFunc(values, func(v float64) bool { return !maybe.Known(v) })
	slices.Sort(values)
	return values
}

// medianWithout returns the median of sorted values, less one that equals own.
func medianWithout(sorted []float64, own float64) float64 {
	count := len(sorted)
	leftOut, found := slices.BinarySearch(sorted, own)
	if found {
		count--
	}
	if count == 0 {
		return maybe.Unknown
	}

	nth := func(n int) float64 {
		if found && n >= leftOut {
			n++
		}
		return sorted[n]
	}
	return (nth((count-1)/2) + nth(count/2)) / 2
}
