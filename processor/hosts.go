package processor

import (
	"context"
	"net/url"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/host"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// readCPUPackages adds srt-slurm's to the readings of the host targets.
func (p *pass) readCPUPackages(ctx context.Context) error {
	warnings, err := p.hosts.ReadCPUPackages(ctx, p.logs.place.LogDir, p.logs.place.CPUPackageFiles())
	p.logs.warnings = append(p.logs.warnings, warnings...)
	return err
}

// judgeHosts returns the energy of a window's CPUs and nodes.
func (m *measurer) judgeHosts(w *window.Window, gpus *deployedGPUs, power energy.Verdict) host.Verdict {
	if !m.hosts.Any() {
		return host.Unmeasured()
	}

	evidence := host.Evidence{
		Window:        w,
		GPUs:          power.Use,
		GPUsAreLogged: m.logs.log != nil,
		IsDamaged:     m.logs.damagedDuring(schema.StreamMetrics, w) != "",
	}
	if sidecars := m.logs.sidecarsOf(w); len(sidecars) > 0 {
		evidence.SidecarHost = sidecars[0].Host
	}
	evidence.Sources = m.hosts.SourcesIn(w, len(m.logs.attempts) < 2, evidence.SidecarHost)
	if grade, _ := figure.EnergyGrade(schema.Codes(power.Limits...)); grade == schema.GradeInvalid {
		evidence.GPUs = &energy.Use{}
	}
	fleet := gpus.all
	if evidence.GPUsAreLogged {
		fleet = energy.FleetOfPlan(m.logs.planOf(w).GPUs, nil)
	}
	evidence.Workers = m.workerHosts(w, fleet, evidence.SidecarHost)

	verdict := host.Judge(evidence)
	for _, note := range slices.Concat(verdict.CPUs.Notes, verdict.Nodes.Notes) {
		m.summary.Notes = distinct.Append(m.summary.Notes, note)
	}
	return verdict
}

// workerHosts says where a window's workers ran: by the plan and the GPUs, else by the servers' records.
func (m *measurer) workerHosts(w *window.Window, gpus energy.Fleet, sidecarHost string) (workers []host.Worker) {
	places := map[string]int{}
	named := func(name string) *host.Worker {
		if _, known := places[name]; !known {
			places[name] = len(workers)
			workers = append(workers, host.Worker{})
		}
		return &workers[places[name]]
	}

	for _, gpu := range gpus {
		names := host.NamesOf(gpu.Host, sidecarHost)
		if names == nil {
			continue
		}
		if len(gpu.Workers) == 0 {
			workers = append(workers, host.Worker{GPUs: []host.Names{names}})
		}
		for _, name := range gpu.Workers {
			worker := named(name)
			worker.GPUs = append(worker.GPUs, names)
		}
	}
	for _, sidecar := range m.logs.sidecarsOf(w) {
		for _, t := range sidecar.Plan.Servers() {
			if names := host.NamesOf(hostOfTarget(t), sidecar.Host); names != nil && t.Role != schema.RoleFrontend {
				worker := named(sidecar.WorkerName(t.Worker))
				worker.Reached = append(worker.Reached, names)
			}
		}
	}
	if len(workers) > 0 {
		return workers
	}

	for _, server := range m.servers.All {
		if names := host.NamesOf(server.Host, sidecarHost); names != nil && server.Role != schema.RoleFrontend && server.ScrapedIn(w) {
			workers = append(workers, host.Worker{Reached: []host.Names{names}})
		}
	}
	return workers
}

func hostOfTarget(t schema.Target) string {
	if parsed, err := url.Parse(t.URL); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return t.Host
}

// problemsOfHosts returns the warnings of a verdict, as problems of its window.
func problemsOfHosts(hosts host.Verdict) (problems []reason.Problem) {
	for _, warning := range hosts.Warnings() {
		problems = append(problems, reason.Problem{Detail: warning})
	}
	return problems
}
