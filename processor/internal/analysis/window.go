package analysis

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// examinedWindow is a window with what was seen in it.
type examinedWindow struct {
	*run.MeasuredWindow
	// engines has, by their names, the workers that run the model. srt-slurm calls such a server a frontend if clients reach it directly.
	engines map[string]*engine.Engine
	teams   map[string]*team // by role

	seen  []*sighting
	cause *cause
}

// sighting is one finding of a window, before it is made a sentence.
type sighting struct {
	reason.Problem
	gpu         *run.ThrottledGPU // of a finding about one
	toldByLimit bool
}

func examine(r *run.Run) (windows []*examinedWindow) {
	engines := enginesOf(r)
	for _, measured := range r.Windows {
		w := newExaminedWindow(measured, engines)
		w.add(w.repeatedProblems(), w.mismatch(), w.batchLimits(), w.Apply(reason.Findings), w.imbalances())
		w.addThrottling()
		w.add(w.clientBound(), w.rateNotSustained())

		w.cause = w.leadingCause()
		windows = append(windows, w)
	}
	return windows
}

func newExaminedWindow(measured *run.MeasuredWindow, engines map[string]*engine.Engine) *examinedWindow {
	return &examinedWindow{MeasuredWindow: measured, engines: engines, teams: teamsOf(measured)}
}

func enginesOf(r *run.Run) map[string]*engine.Engine {
	knownAs := map[string]string{} // by the name in the records
	if r.Inventory != nil {
		for _, server := range r.Inventory.Servers {
			_, name := server.Name()
			knownAs[server.Worker] = name
		}
	}

	engines := map[string]*engine.Engine{}
	for _, target := range r.Summary.Targets {
		if target.Engine == nil {
			continue
		}
		if found := engine.Inferring(*target.Engine); found != nil {
			engines[target.Worker] = found
			engines[knownAs[target.Worker]] = found
		}
	}
	delete(engines, "")
	return engines
}

func (w *examinedWindow) add(lists ...[]reason.Problem) {
	for _, problem := range slices.Concat(lists...) {
		w.seen = append(w.seen, &sighting{Problem: problem})
	}
}

func (w *examinedWindow) has(finding *reason.Reason) bool {
	return slices.ContainsFunc(w.seen, func(s *sighting) bool { return s.Code == finding.Code })
}

// finding makes a sentence of what was seen.
func (w *examinedWindow) finding(seen reason.Problem) schema.Finding {
	place := "In window " + w.Name
	if w.Concurrency != nil && w.Name == w.Label() {
		place = fmt.Sprintf("At concurrency %d", *w.Concurrency)
	}

	finding := schema.Finding{
		Code:        seen.Code,
		WindowID:    w.WindowID,
		Concurrency: w.Concurrency,
		Message:     place + ", " + seen.Message + ".",
	}
	if seen.Worker != "" {
		finding.Worker = &seen.Worker
	}
	return finding
}

// onlyRoutes reports whether a worker is a frontend or a router, which runs no model.
func (w *examinedWindow) onlyRoutes(worker *run.Worker) bool {
	return worker.Role == schema.RoleFrontend && w.engines[worker.Worker] == nil
}

// value returns a figure of the deployment, or NaN if it is invalid.
func (w *examinedWindow) value(name string) float64 { return usable(w.Figures, name) }

func usable(figures figure.Set, name string) float64 {
	if figures.IsInvalid(name) {
		return maybe.Unknown
	}
	return figures.Value(name)
}

// servedPerS returns the requests that ended each second.
func (w *examinedWindow) servedPerS() float64 {
	return maybe.Or(w.value("server_requests_per_s"), w.value("client_requests_per_s"))
}

// served returns the requests that ended in the window.
func (w *examinedWindow) served() float64 { return w.servedPerS() * maybe.Of(w.DurationS) }

// waitingAt returns the mean number in all a worker's queues, or 0 if that is unknown.
func waitingAt(worker *run.Worker) float64 {
	return maybe.Or(maybe.Add(usable(worker.Figures, "waiting"), usable(worker.Figures, "transfer_waiting")), 0)
}

// onlyAtFrontends returns the mean number of requests that the frontends held and no worker had, or NaN.
func (w *examinedWindow) onlyAtFrontends() float64 {
	atWorkers := maybe.Unknown
	for _, worker := range w.Workers {
		if w.onlyRoutes(worker) {
			continue
		}

		running := usable(worker.Figures, "running")
		if !maybe.Known(running) {
			return maybe.Unknown
		}
		atWorkers = maybe.Add(atWorkers, running+waitingAt(worker))
	}
	return max(w.value("frontend_running")-atWorkers, 0)
}
