package analysis

import (
	"cmp"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
)

// suspect is a finding that may be a window's limit.
type suspect struct {
	*sighting
	window *examinedWindow
	// worker is empty for a finding about the deployment. Its findings are all in seenThere.
	worker    *run.Worker
	seenThere []*sighting
}

func (s suspect) alsoHas(finding *reason.Reason) bool {
	return slices.ContainsFunc(s.seenThere, func(other *sighting) bool { return other.Code == finding.Code })
}

// team is empty for a frontend.
func (s suspect) team() *team { return cmp.Or(s.window.teams[s.worker.Role], &team{}) }

// cause is one explanation, with the workers of a window that it fits.
type cause struct {
	*explanation
	suspects []suspect // the one at which most requests wait comes first
	heldUp   float64
}

// leadingCause returns the one that holds up the most requests, or nil. It marks the findings that a limit's sentence tells.
func (w *examinedWindow) leadingCause() (leading *cause) {
	if !w.Valid {
		return nil
	}

	fitting := w.suspectsByExplanation()
	for _, e := range explanations {
		if len(fitting[e]) == 0 {
			continue
		}
		heldUp := e.heldUp(w, fitting[e])
		if leading == nil || heldUp > leading.heldUp {
			leading = &cause{explanation: e, suspects: fitting[e], heldUp: heldUp}
		}
	}
	if leading == nil {
		return nil
	}

	slices.SortStableFunc(leading.suspects, func(a, b suspect) int { return cmp.Compare(waitingAt(b.worker), waitingAt(a.worker)) })
	for _, told := range leading.tells() {
		told.toldByLimit = true
	}
	return leading
}

func (w *examinedWindow) suspectsByExplanation() map[*explanation][]suspect {
	byWorker := map[string][]*sighting{}
	for _, seen := range w.seen {
		if w.MetricsValid || seen.gpu != nil {
			byWorker[seen.Worker] = append(byWorker[seen.Worker], seen)
		}
	}

	fitting := map[*explanation][]suspect{}
	deployment := &run.Worker{}
	for _, worker := range slices.Concat([]*run.Worker{deployment}, w.Workers) {
		if e, s := explain(suspect{window: w, worker: worker, seenThere: byWorker[worker.Worker]}); e != nil {
			fitting[e] = append(fitting[e], s)
		}
	}
	return fitting
}

// explain returns the first explanation that fits one of a worker's findings, and the suspect with that finding.
func explain(s suspect) (*explanation, suspect) {
	for _, e := range explanations {
		for _, seen := range s.seenThere {
			s.sighting = seen
			isOfSoundFigures := e.finding != reason.Queue || waitingAt(s.worker) > 0
			if s.Code == e.finding.CodeFor(s.worker.Role) && isOfSoundFigures && (e.when == nil || e.when(s)) {
				return e, s
			}
		}
	}
	return nil, suspect{}
}

// tells returns the findings that its sentence stands for, beginning with the one that it quotes.
func (c *cause) tells() (told []*sighting) {
	for _, s := range c.suspects {
		told = append(told, s.sighting)
	}
	for _, s := range c.suspects {
		for _, other := range s.seenThere {
			isAlike := other.Code == s.Code && other != s.sighting
			if isAlike || (c.tellsQueue && other.Code == reason.Queue.CodeFor(s.worker.Role)) {
				told = append(told, other)
			}
		}
	}
	return told
}

// workers takes a nil cause.
func (c *cause) workers() (names []string) {
	if c == nil {
		return nil
	}
	for _, s := range c.suspects {
		names = append(names, s.Worker)
	}
	return names
}

// furtherWorkers names all but the first, in the order of the tables.
func (c *cause) furtherWorkers() (names []string) {
	first := c.suspects[0]
	for _, worker := range first.window.Workers {
		place := slices.IndexFunc(c.suspects, func(s suspect) bool { return s.worker == worker })
		if place < 1 {
			continue
		}

		name := worker.Worker
		if c.differs != nil {
			name += c.differs(c.suspects[place], first)
		}
		names = append(names, name)
	}
	return names
}

// The weights of causes, in requests.

func waitingAtThem(w *examinedWindow, suspects []suspect) (waiting float64) {
	for _, s := range suspects {
		waiting += w.waitingForItself(s.worker)
	}
	return waiting
}

// leadOverQueues is what a worker that leaves its work to the others weighs beyond their queues, so that it leads those.
const leadOverQueues = 1.0

// waitingAtTheirRole weighs such workers by all the queues of their role.
func waitingAtTheirRole(w *examinedWindow, suspects []suspect) float64 {
	waiting := leadOverQueues
	counted := map[*team]bool{}
	for _, s := range suspects {
		if !counted[s.team()] {
			counted[s.team()] = true
			for _, worker := range s.team().workers {
				waiting += w.waitingForItself(worker)
			}
		}
	}
	return waiting
}

func heldByFrontends(w *examinedWindow, suspects []suspect) float64 {
	forWorkers := maybe.Or(w.value("router_queue"), 0)
	return maybe.Max(w.onlyAtFrontends()-forWorkers, waitingAtThem(w, suspects))
}

func notSent(w *examinedWindow, _ []suspect) float64 { return maybe.Of(w.Concurrency) - w.meanHeld() }
