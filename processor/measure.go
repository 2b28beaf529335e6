package processor

import (
	"cmp"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// measurer joins, for each window, the client's result, the servers' metrics and the GPUs' power.
type measurer struct {
	summary *schema.Summary
	servers *stats.Servers
	gpus    *stats.GPUs

	fleet        energy.Fleet
	fleetWorkers []string
	gpusOf       map[string]energy.Fleet // by worker
}

func (p *pass) newMeasurer(summary *schema.Summary) *measurer {
	m := &measurer{summary: summary, servers: p.servers, gpus: p.gpus, fleet: p.fleet()}
	m.fleetWorkers, m.gpusOf = m.fleet.ByWorker()
	return m
}

func byConcurrency(windows []*window.Window) []*window.Window {
	return slices.SortedStableFunc(slices.Values(windows), func(a, b *window.Window) int {
		return cmp.Compare(maybe.Of(a.Concurrency), maybe.Of(b.Concurrency))
	})
}

// window returns all that is known of w, with its figures graded and in their columns.
func (m *measurer) window(w *window.Window, power energy.Verdict) *run.MeasuredWindow {
	deployment := m.servers.In(w)
	measured := &run.MeasuredWindow{WindowRow: rowWithVerdict(w, power)}
	measured.RunID = m.summary.RunID
	measured.Simulated = m.summary.Simulated
	if deployment.CountedRole != "" {
		measured.ServerLevel = new(deployment.CountedRole)
	}

	facts := energyFacts(w, power)
	facts.Servers = deployment.Totals
	facts.GPUs = m.gpus.Total(m.fleet.UUIDs(), w)
	measured.Figures = figure.Compute(figure.Deployment, facts)
	if w.Bounded() {
		measured.Workers = m.workers(w, deployment.Workers, power.Use)
		measured.Throttled = m.throttled(w)
	}

	measured.PowerDetails = power.Details
	addProblems(measured, slices.Concat(deployment.Problems, measured.Apply(reason.Faults)))
	gradeAndFill(measured)
	return measured
}

// workers returns those that have metrics or were planned, and then those that only have GPUs.
func (m *measurer) workers(w *window.Window, scraped []stats.Worker, use *energy.Use) (workers []*run.Worker) {
	listed := map[string]bool{}
	for _, worker := range scraped {
		listed[worker.Name] = true
		workers = append(workers, m.worker(w, worker, use))
	}

	for _, name := range m.fleetWorkers {
		if !listed[name] { // it was not scraped, or under another name
			unscraped := stats.Worker{Role: stats.RoleOfWorker(name), Name: name, Totals: stats.Unscraped(), LoadShare: maybe.Unknown}
			workers = append(workers, m.worker(w, unscraped, use))
		}
	}
	return workers
}

func (m *measurer) worker(w *window.Window, worker stats.Worker, use *energy.Use) *run.Worker {
	gpus := m.gpusOf[worker.Name]
	facts := figure.NewFacts(w)
	facts.Servers = worker.Totals
	facts.LoadShare = worker.LoadShare
	facts.GPUs = m.gpus.Total(gpus.UUIDs(), w)
	facts.Energy = use.OfWorker(gpus)

	return &run.Worker{
		WorkerRow: schema.WorkerRow{RunID: m.summary.RunID, InWindow: w.InWindow, Role: worker.Role, Worker: worker.Name},
		Figures:   figure.Compute(figure.Worker, facts),
	}
}

func (m *measurer) throttled(w *window.Window) (gpus []run.ThrottledGPU) {
	for _, gpu := range m.fleet {
		if share, by := m.gpus.In(gpu.UUID(), w).Throttling(); share > 0 {
			gpus = append(gpus, run.ThrottledGPU{GPU: gpu.String(), Worker: cmp.Or(gpu.Workers...), Share: share, By: by})
		}
	}
	return gpus
}

// addProblems settles the verdict on a window's metrics. A problem that leaves them valid is a warning.
func addProblems(w *run.MeasuredWindow, problems []reason.Problem) {
	w.Problems = problems
	w.MetricsReasons = []string{}
	for _, problem := range problems {
		if reason.Of(problem.Code).Servers == reason.Invalidates {
			w.MetricsReasons = appendNew(w.MetricsReasons, problem.Code)
		} else {
			w.Warnings = appendNew(w.Warnings, problem.Code)
		}
	}

	w.MetricsValid = len(w.MetricsReasons) == 0
	w.Reasons = appendNew(slices.Clone(w.MetricsReasons), w.PowerReasons...)
}

// appendNew appends the codes that the list lacks.
func appendNew(list []string, codes ...string) []string {
	for _, code := range codes {
		if !slices.Contains(list, code) {
			list = append(list, code)
		}
	}
	return list
}

func gradeAndFill(w *run.MeasuredWindow) {
	w.Figures.Grade(&w.WindowRow)
	w.Figures.FillWindow(&w.WindowRow)
	for _, worker := range w.Workers {
		worker.Figures.Grade(&w.WindowRow)
		worker.Figures.FillWorker(&worker.WorkerRow, &w.WindowRow)
	}
}
