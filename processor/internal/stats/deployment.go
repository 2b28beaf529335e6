package stats

import (
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Totals adds up the servers of a window in the ways that figures need. None is nil.
// For one worker each is that worker's own total, so that one formula serves both.
type Totals struct {
	// Counted is the one role at which a request counts: the frontends if they report tokens, else Generating.
	Counted *Total
	// Generating is the workers that generate tokens: decode or agg.
	Generating *Total
	Prefill    *Total
	Frontend   *Total
	// Workers is all that run the model.
	Workers *Total
}

func sameTotals(t *Total) Totals {
	return Totals{Counted: t, Generating: t, Prefill: t, Frontend: t, Workers: t}
}

// Unscraped returns totals in which everything is unknown.
func Unscraped() Totals { return sameTotals(unscraped()) }

// Deployment is what the servers did in one window.
type Deployment struct {
	Totals      Totals
	CountedRole string // "" if no server of it was scraped
	Workers     []Worker
	Course      *Course          // nil if it is unknown
	Problems    []reason.Problem // none if its metrics are valid
}

// Worker is what one worker or frontend did in one window.
type Worker struct {
	Role   string
	Name   string
	Totals Totals
	// LoadShare is its part of its role's work.
	LoadShare float64
	// Batch is nil if no request was seen to wait at it.
	Batch *Batch
	// BehindTransfers is the mean of its engines' [signals.EngineLoad.BehindTransfers], added up.
	BehindTransfers float64
}

// In returns what the servers did in w. It follows Finish.
func (ss *Servers) In(w *window.Window) Deployment {
	if !w.Bounded() {
		return withoutMetrics(reason.NoBounds)
	}
	processes := ss.processes(w)
	if len(processes) == 0 {
		d := withoutMetrics(reason.MetricsMissing)
		d.Problems = append(d.Problems, ss.clockStep(w)...)
		return d
	}

	giveBack := ss.shelf.lend(processes, w)
	defer giveBack()

	d := Deployment{Workers: workersOf(processes, w), Problems: ss.problemsOfWindow(w)}
	for _, p := range processes {
		d.Problems = append(d.Problems, p.problems(w)...)
		if ss.isInTotal(p, w) {
			d.CountedRole = p.role
		}
	}
	d.Totals = totalsOf(processes, d.CountedRole, w)
	d.Course = courseOf(d.Workers, processes, w)
	return d
}

func withoutMetrics(why *reason.Reason) Deployment {
	return Deployment{Totals: Unscraped(), Problems: []reason.Problem{{Detail: why.Detail()}}}
}

// problemsOfWindow returns those that are no one server's.
func (ss *Servers) problemsOfWindow(w *window.Window) (problems []reason.Problem) {
	if w.Completed() && !w.Placed() {
		detail := reason.BoundsInferred.Detailf("the client gave no bounds, and no work of the servers fits its run, so their figures cover the wrong time")
		problems = append(problems, reason.Problem{Detail: detail})
	}
	return append(problems, ss.clockStep(w)...)
}

func (ss *Servers) clockStep(w *window.Window) []reason.Problem {
	step := ss.dir.Stepped(w.StartNS, w.EndNS)
	if step == nil {
		return nil
	}
	return []reason.Problem{{Detail: reason.ClockStepped.Detailf("the wall clock stepped by %+.2f s", step.StepS)}}
}

func totalsOf(processes []*process, countedRole string, w *window.Window) Totals {
	ofRole := map[string]*Total{"": unscraped()} // no role is counted
	for _, role := range roleOrder {
		others := func(p *process) bool { return p.role != role }
		ofRole[role] = addUp(slices.DeleteFunc(slices.Clone(processes), others), w)
	}
	generating := generatingRole(processes)
	onlyRoutes := func(p *process) bool { return p.role == schema.RoleFrontend && p.role != generating }

	return Totals{
		Counted:    ofRole[countedRole],
		Generating: ofRole[generating],
		Prefill:    ofRole[schema.RolePrefill],
		Frontend:   ofRole[schema.RoleFrontend],
		Workers:    addUp(slices.DeleteFunc(slices.Clone(processes), onlyRoutes), w),
	}
}

func generatingRole(processes []*process) string {
	role := schema.RoleFrontend // as srt-slurm calls a direct vLLM server
	for _, p := range processes {
		if p.role == schema.RoleDecode || p.role == schema.RoleAgg {
			role = p.role
		}
	}
	return role
}

func workersOf(processes []*process, w *window.Window) (workers []Worker) {
	workOfRole := map[string]float64{}
	groups := byWorker(processes)
	for _, ranks := range groups {
		role := ranks[0].role
		total := addUp(ranks, w)
		name := ranks[0].knownAs
		engines := enginesOf(ranks, w)
		workers = append(workers, Worker{
			Role: name.Role, Name: name.Worker, Totals: sameTotals(total),
			Batch: fullestBatch(engines), BehindTransfers: behindTransfers(engines),
		})
		workOfRole[role] += total.work(role)
	}

	for i, worker := range workers {
		role := groups[i][0].role
		workers[i].LoadShare = worker.Totals.Counted.work(role) / workOfRole[role]
	}
	return workers
}

// byWorker cuts the processes where the worker changes.
func byWorker(processes []*process) (groups [][]*process) {
	for i, p := range processes {
		if i == 0 || p.knownAs.Worker != processes[i-1].knownAs.Worker {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], p)
	}
	return groups
}
