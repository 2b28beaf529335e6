package load

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Window is what the servers did in one window.
type Window struct {
	schema.ServerFigures
	schema.Latencies
	Workers  []schema.WorkerRow // without their energy
	Problems []Problem          // none if its metrics are valid
}

// Window follows Finish.
func (t *Tracker) Window(w *sweep.Window) (out Window) {
	whole := func(code, message string) {
		out.Problems = append(out.Problems, Problem{Detail: schema.Detail{Code: code, Message: message}})
	}
	if !w.Bounded() {
		whole(schema.MetricsNoBounds, "the window has no start and end")
		return out
	}
	processes := t.processes(w)
	if len(processes) == 0 {
		whole(schema.MetricsMissing, "no server was scraped")
		return out
	}
	if w.Status == schema.WindowCompleted && !maybe.Known(w.UncertaintyS) {
		whole(schema.WindowBoundsInferred, "the window holds more than the client's run, and could not be narrowed")
	}
	if step := t.dir.Stepped(w.StartNS, w.EndNS); step != nil {
		whole(schema.ClockStepped, fmt.Sprintf("the wall clock stepped by %+.2f s", step.StepS))
	}
	for _, p := range processes {
		out.Problems = append(out.Problems, t.problems(p, w)...)
	}
	out.addServers(processes, w)
	out.addWorkers(processes, w)
	return out
}

func (out *Window) addServers(processes []*process, w *sweep.Window) {
	byRole, level := map[string]total{}, ""
	for _, role := range roleOrder {
		byRole[role] = addUp(processes, w, func(p *process) bool { return p.role == role })
	}
	// The role that generates tokens. srt-slurm calls a direct vLLM server a frontend.
	generating := schema.RoleFrontend
	for _, p := range processes {
		if p.role == schema.RoleDecode || p.role == schema.RoleAgg {
			generating = p.role
		}
		if slices.ContainsFunc(p.servers, func(s *Server) bool { return s.InTotal }) {
			level = p.role
		}
	}
	counted, workers := byRole[cmp.Or(level, generating)], byRole[generating]
	frontend, prefill := byRole[schema.RoleFrontend], byRole[schema.RolePrefill]

	f := &out.ServerFigures
	if level != "" {
		f.ServerLevel = &level
		f.ServerRequests, f.ServerPromptTokens, f.ServerOutputTokens = counted.get(engine.Requests), counted.get(engine.PromptTokens), counted.get(engine.OutputTokens)
		out.reconcile(counted, w)
	}
	f.Running, f.Waiting, f.KVUsage, f.KVUsageMax = workers.get(engine.Running), workers.get(engine.Waiting), workers.get(engine.KVUsage), maybe.Ptr(workers.kvMax)
	f.PrefillRunning, f.PrefillWaiting, f.PrefillKVUsage = prefill.get(engine.Running), prefill.get(engine.Waiting), prefill.get(engine.KVUsage)
	f.FrontendRunning, f.FrontendWaiting, f.FrontendFigures = frontend.get(engine.Running), frontend.get(engine.Waiting), frontend.frontend()
	f.Preemptions = addUp(processes, w, func(p *process) bool { return p.role == generating || p.role != schema.RoleFrontend }).get(engine.Preemptions)
	// Prompts are looked up where they are computed.
	f.CacheHitRate = maybe.Ptr(maybe.Or(prefill.cacheHitRate(), maybe.Or(workers.cacheHitRate(), frontend.cacheHitRate())))

	out.Latencies = latencies(func(signal engine.Signal) histogram {
		if h := counted.histograms[signal]; h.count() > 0 {
			return h
		}
		return workers.histograms[signal]
	})
}

// reconcile puts the servers' counts beside the client's.
func (out *Window) reconcile(counted total, w *sweep.Window) {
	client := cmp.Or(w.Result, &schema.Result{})
	compare := func(signal engine.Signal, theirs *float64) (rate, diff, tolerance *float64) {
		ours := counted.values[signal]
		if diff = maybe.Ptr(ours - maybe.Of(theirs)); diff != nil {
			tolerance = maybe.Ptr(counted.edges[signal])
		}
		return maybe.Ptr(ours / w.DurationS()), diff, tolerance
	}
	out.ServerRequestsPerS, out.RequestsDiff, out.RequestsTolerance = compare(engine.Requests, client.Completed)
	out.ServerPromptTokensPerS, out.PromptTokensDiff, out.PromptTokensTolerance = compare(engine.PromptTokens, client.InputTokens)
	out.ServerOutputTokensPerS, out.OutputTokensDiff, out.OutputTokensTolerance = compare(engine.OutputTokens, client.OutputTokens)
}

// addWorkers takes the processes in their order, in which those of a worker are neighbours.
func (out *Window) addWorkers(processes []*process, w *sweep.Window) {
	var work []float64
	roleWork := map[string]float64{}
	for len(processes) > 0 {
		first, count := processes[0], 1
		for count < len(processes) && processes[count].worker == first.worker {
			count++
		}
		t := addUp(processes[:count], w, func(*process) bool { return true })
		processes = processes[count:]

		row := schema.WorkerRow{
			InWindow: w.InWindow, Role: first.role, Worker: first.worker, Coverage: t.coverage, MaxGapS: maybe.Ptr(t.gapS),
			Requests: t.get(engine.Requests), PromptTokens: t.get(engine.PromptTokens), CachedTokens: t.get(engine.CachedTokens),
			OutputTokens: t.get(engine.OutputTokens), OutputTokensPerS: maybe.Ptr(t.values[engine.OutputTokens] / w.DurationS()),
			CacheHitRate: maybe.Ptr(t.cacheHitRate()), Preemptions: t.get(engine.Preemptions),
			Running: t.get(engine.Running), Waiting: t.get(engine.Waiting), TransferWaiting: t.get(engine.TransferWaiting),
			KVUsage: t.get(engine.KVUsage), KVUsageMax: maybe.Ptr(t.kvMax), FrontendFigures: t.frontend(),
			Latencies: latencies(func(signal engine.Signal) histogram { return t.histograms[signal] }),
		}
		if maybe.Known(t.restarts) {
			row.Restarts = new(int64(t.restarts))
		}
		out.Workers, work = append(out.Workers, row), append(work, t.work(first.role))
		roleWork[first.role] += t.work(first.role)
	}
	for i := range out.Workers {
		out.Workers[i].LoadShare = maybe.Ptr(work[i] / roleWork[out.Workers[i].Role])
	}
}
