package processor

import (
	"cmp"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/hostreadings"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// measurer joins, for each window, the client's result, the servers' metrics and the GPUs' power.
type measurer struct {
	logs    *logDir
	good    map[*window.Window]float64
	summary *schema.Summary
	servers *stats.Servers
	gpus    *stats.GPUs
	hosts   *hostreadings.Readings
}

func (p *pass) newMeasurer(summary *schema.Summary) *measurer {
	return &measurer{logs: p.logs, good: p.good, summary: summary, servers: p.servers, gpus: p.gpuStats(), hosts: p.hosts}
}

// window returns all that is known of w, with its figures graded and in their columns.
func (m *measurer) window(w *window.Window, gpus *deployedGPUs, power energy.Verdict) *run.MeasuredWindow {
	deployment := m.servers.In(w)
	measured := &run.MeasuredWindow{WindowRow: m.identify(w)}
	if deployment.CountedRole != "" {
		measured.ServerLevel = new(deployment.CountedRole)
	}
	if w.Concurrency == nil {
		measured.NamedConcurrency = w.NamedConcurrency
	}

	// Verdicts come first, since they decide what kind of figures the energy gives.
	hosts := m.judgeHosts(w, gpus, power)
	problems := slices.Concat(problemsOf(w), m.logs.damageIn(w), deployment.Problems, problemsOfHosts(hosts))
	verdicts := verdicts{window: w, power: power, hasPower: m.logs.measuredPower(w), fromLog: m.logs.log != nil}
	verdicts.settle(measured, problems)

	facts := energyFacts(w, power)
	facts.Servers = deployment.Totals
	facts.GPUs = m.gpuTotal(gpus.all, w)
	facts.Hosts = hosts
	facts.Good = m.goodRequests(w)
	verdicts.addTo(facts)
	measured.Figures = figure.Compute(figure.Deployment, facts)
	if w.Bounded() {
		measured.Workers = m.workers(w, deployment.Workers, gpus, &verdicts)
		measured.Throttled = m.throttled(gpus.all, w)
		measured.Batches = batchesOf(deployment.Workers)
		measured.Course = deployment.Course
		for _, worker := range deployment.Workers {
			measured.BehindTransfers += worker.BehindTransfers
		}
	}

	if ruled := measured.Apply(reason.Faults); len(ruled) > 0 {
		verdicts.settle(measured, slices.Concat(problems, ruled))
	}
	shared := noteOtherTraffic(measured)
	gradeAndFill(measured, verdicts.energyReasons)
	if shared && measured.HasEnergyGrade(schema.GradeMeasured) { // only now, since the joules themselves stay measured
		measured.EnergyGrade = new(schema.GradeEstimated)
	}
	return measured
}

// identify returns a window's row with what it is and when it was, and no verdict or figure yet.
func (m *measurer) identify(w *window.Window) schema.WindowRow {
	place := m.logs.places[w]
	row := schema.WindowRow{
		RunID:       m.summary.RunID,
		Bounds:      w.Bounds(),
		Simulated:   m.summary.Simulated,
		Name:        place.name,
		RequestRate: w.RequestRate,
		Labels:      w.Labels,
		PointID:     nonZero(place.pointID),
		Repeat:      nonZero(place.repeat),
		Attempt:     new(int64(w.Attempt)),
	}
	if w.Result != nil {
		row.Client = nonZero(w.Result.Client)
		row.Model = nonZero(w.Result.Model)
	}
	return row
}

// nonZero returns nil for the zero value.
func nonZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func (m *measurer) goodRequests(w *window.Window) *float64 {
	if !m.logs.Goodput.given() {
		return nil
	}
	if good, known := m.good[w]; known {
		return &good
	}
	return new(maybe.Unknown)
}

// workers returns those that have metrics or were planned, and then those that only have GPUs.
func (m *measurer) workers(w *window.Window, scraped []stats.Worker, gpus *deployedGPUs, v *verdicts) (workers []*run.Worker) {
	listed := map[string]bool{}
	for _, worker := range scraped {
		listed[worker.Name] = true
		workers = append(workers, m.worker(w, worker, gpus.byWorker[worker.Name], v))
	}

	for _, name := range gpus.workers {
		if !listed[name] { // it was not scraped, or under another name
			unscraped := stats.Worker{Role: stats.RoleOfWorker(name), Name: name, Totals: stats.Unscraped(), LoadShare: maybe.Unknown}
			workers = append(workers, m.worker(w, unscraped, gpus.byWorker[name], v))
		}
	}
	return workers
}

func (m *measurer) worker(w *window.Window, worker stats.Worker, gpus energy.Fleet, v *verdicts) *run.Worker {
	facts := figure.NewFacts(w)
	facts.Servers = worker.Totals
	facts.LoadShare = worker.LoadShare
	facts.GPUs = m.gpuTotal(gpus, w)
	facts.Energy = v.power.Use.OfWorker(gpus)
	v.addTo(facts)

	return &run.Worker{
		WorkerRow: schema.WorkerRow{RunID: m.summary.RunID, InWindow: w.InWindow, Role: worker.Role, Worker: worker.Name},
		Figures:   figure.Compute(figure.Worker, facts),
	}
}

// batchesOf returns nil if no request waited.
func batchesOf(workers []stats.Worker) map[string]*run.Batch {
	batches := map[string]*run.Batch{}
	for _, worker := range workers {
		if worker.Batch != nil {
			batches[worker.Name] = worker.Batch
		}
	}
	if len(batches) == 0 {
		return nil
	}
	return batches
}

// gpuTotal knows only their count if the exporters' records are damaged.
func (m *measurer) gpuTotal(gpus energy.Fleet, w *window.Window) stats.GPUTotal {
	total := m.gpus.Total(gpus.Keys(), w)
	if !m.exportersDamaged(w) {
		return total
	}

	counted := stats.NoGPUs()
	counted.Count = total.Count
	return counted
}

func (m *measurer) exportersDamaged(w *window.Window) bool {
	return m.logs.log == nil && m.logs.damagedDuring(schema.StreamGPU, w) != ""
}

func (m *measurer) throttled(fleet energy.Fleet, w *window.Window) (gpus []run.ThrottledGPU) {
	if m.exportersDamaged(w) {
		return nil
	}

	for _, gpu := range fleet {
		seen := m.gpus.In(gpu.Key(), w)
		if share, by := seen.Throttling(); share > 0 {
			gpus = append(gpus, run.ThrottledGPU{
				GPU: gpu.String(), Worker: cmp.Or(gpu.Workers...), Share: share, By: by, CappedShare: seen.CappedShare(),
			})
		}
	}
	return gpus
}

func gradeAndFill(w *run.MeasuredWindow, energyReasons []string) {
	w.Figures.Grade(&w.WindowRow, energyReasons)
	w.Figures.FillWindow(&w.WindowRow)
	for _, worker := range w.Workers {
		worker.Figures.Grade(&w.WindowRow, energyReasons)
		worker.Figures.FillWorker(&worker.WorkerRow, &w.WindowRow)
	}
}
