package analysis

import (
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const (
	// Shares of the median work of the role's other workers.
	idleShare    = 0.05
	laggingShare = 2.0 / 3
	// laggingLatency is a multiple of the others' median time between tokens.
	laggingLatency = 2
)

// imbalances compares each worker with the others of its role.
func imbalances(w *run.MeasuredWindow) (seen []reason.Problem) {
	for _, role := range []string{schema.RolePrefill, schema.RoleDecode, schema.RoleAgg} {
		team := newTeam(w, role)
		for _, worker := range team.workers {
			if detail, found := team.judge(worker); found {
				seen = append(seen, reason.Problem{Detail: detail, Worker: worker.Worker})
			}
		}
	}
	return seen
}

// team is the workers of one role that were scraped in a window.
type team struct {
	workers []*run.Worker
	// requestsEach is the requests in flight per worker. Below 1, some are bound to have little to do.
	requestsEach float64

	workByUnit     map[string][]float64
	betweenTokensS []float64
}

func newTeam(w *run.MeasuredWindow, role string) team {
	t := team{workByUnit: map[string][]float64{}}
	for _, worker := range w.Workers {
		if worker.Role != role || worker.Coverage <= 0 {
			continue
		}

		amount, unit := workOf(worker)
		t.workers = append(t.workers, worker)
		t.workByUnit[unit] = append(t.workByUnit[unit], amount)
		t.betweenTokensS = append(t.betweenTokensS, worker.Figures.Value("itl_p50_s"))
	}

	inFlight := maybe.Of(w.Concurrency)
	if w.RequestRate != nil || w.Concurrency == nil { // a limit that there may be is seldom reached
		inFlight = maybe.Add(w.Figures.Value("running"), w.Figures.Value("waiting"))
	}
	t.requestsEach = inFlight / float64(len(t.workers))
	return t
}

func (t team) judge(worker *run.Worker) (detail schema.Detail, found bool) {
	amount, unit := workOf(worker)
	othersAmount := medianWithout(t.workByUnit[unit], amount)

	betweenS := worker.Figures.Value("itl_p50_s")
	othersBetweenS := medianWithout(t.betweenTokensS, betweenS)
	inHigherBucket := worker.Figures.Low("itl_p50_s") > othersBetweenS

	switch {
	case t.requestsEach >= 1 && amount < idleShare*othersAmount:
		return reason.IdleWorker.Detailf("%s handled %.0f %s, and the median of the other %s workers is %.0f",
			worker.Worker, amount, unit, worker.Role, othersAmount), true
	case t.requestsEach >= 2 && amount < laggingShare*othersAmount:
		return reason.LaggingWorker.Detailf("%s handled %.0f %s, which is %.0f%% of the median of the other %s workers, %.0f",
			worker.Worker, amount, unit, 100*amount/othersAmount, worker.Role, othersAmount), true
	case betweenS >= laggingLatency*othersBetweenS && inHigherBucket:
		return reason.LaggingWorker.Detailf("%s took about %.1f ms between tokens, and the median of the other %s workers is about %.1f ms",
			worker.Worker, 1000*betweenS, worker.Role, 1000*othersBetweenS), true
	}
	return schema.Detail{}, false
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

// medianWithout returns the median of the known values, less one that equals own.
func medianWithout(values []float64, own float64) float64 {
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !maybe.Known(v) })
	if i := slices.Index(values, own); i >= 0 {
		values = slices.Delete(values, i, i+1)
	}
	if len(values) == 0 {
		return maybe.Unknown
	}

	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
