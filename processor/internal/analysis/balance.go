package analysis

import (
	"cmp"
	"fmt"
	"math"

	"srtscope/internal/cli"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const (
	// Shares of the median work of the role's other workers.
	idleShare    = 0.05
	laggingShare = 2.0 / 3
	// evenShare is the most that a worker does if the router deals requests out in turn. One that gets more is slower for that.
	evenShare = 1.1
	// laggingLatency is a multiple of the others' median time between tokens.
	laggingLatency = 2
)

// imbalances compares each worker with the others of its role.
func (w *examinedWindow) imbalances() (seen []reason.Problem) {
	for _, role := range workerRoles {
		for _, worker := range w.teams[role].workers {
			if detail, found := w.teams[role].judge(worker); found {
				seen = append(seen, reason.Problem{Detail: detail, Worker: worker.Worker})
			}
		}
	}
	return seen
}

func (t *team) judge(worker *run.Worker) (detail schema.Detail, found bool) {
	amount, unit := workOf(worker)
	othersAmount := medianWithout(t.workByUnit[unit], amount)
	slowness := t.slowness(worker)
	slowerPerToken := t.slowerPerToken(worker)

	switch most := t.mostWork(unit); {
	case t.requestsEach >= 1 && max(amount, othersAmount) < idleShare*most:
		return reason.IdleWorker.Detailf("%s handled %.0f %s, and the busiest %s worker %.0f",
			worker.Worker, amount, unit, worker.Role, most), true
	case t.requestsEach >= 1 && amount < idleShare*othersAmount:
		return reason.IdleWorker.Detailf("%s handled %.0f %s, and the median of the other %s workers is %.0f",
			worker.Worker, amount, unit, worker.Role, othersAmount), true
	case t.requestsEach >= 2 && amount < laggingShare*othersAmount:
		return reason.LaggingWorker.Detailf("%s handled %.0f %s, which is %.0f%% of the median of the other %s workers, %.0f",
			worker.Worker, amount, unit, 100*amount/othersAmount, worker.Role, othersAmount), true
	case slowness != "":
		return reason.LaggingWorker.Detailf("%s", slowness), true
	case waitingAt(worker) >= 1 && amount <= evenShare*othersAmount && slowerPerToken != "":
		return reason.LaggingWorker.Detailf("%s", slowerPerToken), true
	}
	return schema.Detail{}, false
}

// slowness returns a clause if a worker takes far longer between tokens than the others, and else "".
func (t *team) slowness(worker *run.Worker) string {
	betweenS := worker.Figures.Value("itl_p50_s")
	othersS := medianWithout(t.betweenTokensS, betweenS)
	inHigherBucket := worker.Figures.Low("itl_p50_s") > othersS

	if betweenS >= laggingLatency*othersS && inHigherBucket {
		return fmt.Sprintf("%s took about %.1f ms between tokens, and the median of the other %s workers is about %.1f ms",
			worker.Worker, 1000*betweenS, worker.Role, 1000*othersS)
	}
	return ""
}

func isSlower(s suspect) bool { return describeSlower(s) != "" }

func describeSlower(s suspect) string {
	return cmp.Or(s.team().slowerPerToken(s.worker), s.team().slowness(s.worker))
}

// slowerPerToken is like slowness, by the mean time per token, which a histogram's buckets can hide.
func (t *team) slowerPerToken(worker *run.Worker) string {
	const slower = 1.5
	ownS := perTokenS(worker)
	othersS := medianWithout(t.perTokenS, ownS)

	if worker.Role != schema.RolePrefill && ownS >= slower*othersS && othersS > 0 {
		return fmt.Sprintf("%s took %s for each token of a reply, and the median of the other %s workers is %s",
			worker.Worker, cli.Duration(ownS), worker.Role, cli.Duration(othersS))
	}
	return ""
}

// isMissed reports whether the others would gain from a worker's doing its share. With few requests for each, one more or less
// makes the difference. And a prefill worker often has nothing to do, so there the others must have a queue.
func isMissed(s suspect) bool {
	const minRequestsEach = 4
	switch {
	case mayBeChance(s):
		return false
	case s.worker.Role == schema.RolePrefill:
		return s.team().waiting >= 1
	}
	return s.team().requestsEach >= minRequestsEach || s.team().waiting >= 1
}

// mayBeChance reports whether a router that picks workers at random could have left one with that few of the requests.
func mayBeChance(s suspect) bool {
	amount, unit := workOf(s.worker)
	fairShare := mean(s.team().workByUnit[unit])
	fairRequests := s.window.sent() / float64(len(s.team().workers))

	missing := fairRequests * (1 - amount/fairShare)
	return missing < 3*math.Sqrt(fairRequests)
}
