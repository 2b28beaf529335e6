package processor

import (
	"net/url"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/host"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// hostReadings gathers the power of CPUs and nodes, from host targets and from srt-slurm's CPU packages.
type hostReadings struct {
	tracker  *signals.HostTracker
	targets  []*hostTarget // in order of appearance
	byKey    map[hostTargetKey]*hostTarget
	packages []*host.Package
}

// hostTargetKey keeps the attempts apart, since a counter's rise between two is neither's.
type hostTargetKey struct {
	endpoint *capture.Endpoint
	attempt  int // 0 if it is not known
}

type hostTarget struct {
	hostTargetKey
	source host.Source

	// reached is the host of its URL, and nodeName what the node calls itself, if it does.
	reached  host.Names
	nodeName string
	// raplReadInPart means that some scrape had counters before one that node_exporter could not read.
	raplReadInPart bool
}

func newHostReadings(reader *capture.Reader) *hostReadings {
	return &hostReadings{tracker: signals.NewHostTracker(reader), byKey: map[hostTargetKey]*hostTarget{}}
}

func (h *hostReadings) any() bool { return len(h.targets)+len(h.packages) > 0 }

// add takes a scrape of a host target. One that never answers still tells of a node.
func (h *hostReadings) add(s *capture.Scrape) {
	key := hostTargetKey{s.Endpoint, s.Attempt()}
	if h.byKey[key] == nil {
		h.byKey[key] = newHostTarget(key, s.Sidecar)
		h.targets = append(h.targets, h.byKey[key])
	}
	if s.Error != "" || s.Superseded {
		return
	}

	t := h.byKey[key]
	point := h.tracker.Add(s)
	for _, reading := range point.Readings {
		t.source.Add(reading.Sensor, schema.Unix(s.TimestampNS), maybe.Or(maybe.Of(s.DurationS), 0), reading.Value)
	}
	if point.NodeName != "" {
		t.nodeName = point.NodeName
	}
	t.raplReadInPart = t.raplReadInPart || point.RAPLReadInPart
}

func newHostTarget(key hostTargetKey, sidecar *attempts.Sidecar) *hostTarget {
	e := key.endpoint
	t := &hostTarget{hostTargetKey: key, source: host.Source{Label: e.Worker + " at " + e.Address, IsScraped: true}}
	t.reached = host.NamesOf(e.Host, hostOf(sidecar))

	// ipmi_exporter can ask another node's BMC.
	if parsed, err := url.Parse(e.URL); err == nil && parsed.Query().Get("target") != "" {
		t.reached = host.NamesOfController(parsed.Query().Get("target"))
	}
	return t
}

func hostOf(sidecar *attempts.Sidecar) string {
	if sidecar == nil {
		return ""
	}
	return sidecar.Host
}

// warnings follows the pass. Of a node_exporter that read no counter at all, the count of targets tells.
func (h *hostReadings) warnings() (warnings []string) {
	for _, t := range h.targets {
		if t.raplReadInPart {
			warnings = appendNew(warnings, t.source.Label+" could read only some of its RAPL zones, so those scrapes give no CPU energy: "+engine.RAPLRemedy)
		}
	}
	return warnings
}

// sourcesIn returns those of a window's attempt. Of several attempts, a package is that of the windows during which it ran.
func (h *hostReadings) sourcesIn(w *window.Window, isOnlyAttempt bool) (sources []*host.Source) {
	ofOthers := func(t *hostTarget) bool { return t.attempt != 0 && t.attempt != w.Attempt }
	targets := slices.DeleteFunc(slices.Clone(h.targets), ofOthers)

	// Ports of the sidecar's node that lead to several nodes are tunnels.
	localNodes := map[string]bool{}
	for _, t := range targets {
		if t.reached.IsLocal() && t.nodeName != "" {
			localNodes[t.nodeName] = true
		}
	}
	for _, t := range targets {
		t.source.Names = host.NamesOf(t.nodeName, "")
		if isTunnel := t.reached.IsLocal() && t.nodeName != "" && len(localNodes) > 1; !isTunnel {
			t.source.Names = append(t.source.Names, t.reached...)
		}
		sources = append(sources, &t.source)
	}

	for _, pkg := range h.packages {
		if ranDuring := pkg.FirstUnix < w.End && pkg.LastUnix > w.Start; ranDuring || isOnlyAttempt {
			sources = append(sources, pkg.Sources...)
		}
	}
	return sources
}

// judgeHosts returns the energy of a window's CPUs and nodes.
func (m *measurer) judgeHosts(w *window.Window, gpus *deployedGPUs, power energy.Verdict) host.Verdict {
	if !m.hosts.any() {
		return host.Unmeasured()
	}

	evidence := host.Evidence{
		Window:        w,
		Sources:       m.hosts.sourcesIn(w, len(m.logs.attempts) < 2),
		GPUs:          power.Use,
		GPUsAreLogged: m.logs.log != nil,
		IsDamaged:     m.logs.damagedDuring(schema.StreamMetrics, w) != "",
	}
	if sidecars := m.logs.sidecarsOf(w); len(sidecars) > 0 {
		evidence.SidecarHost = sidecars[0].Host
	}
	if grade, _ := figure.EnergyGrade(schema.Codes(power.Limits...)); grade == schema.GradeInvalid {
		evidence.GPUs = &energy.Use{}
	}
	fleet := gpus.all
	if evidence.GPUsAreLogged {
		fleet = energy.FleetOfPlan(attempts.Plan(m.logs.sidecarsOf(w)).GPUs, nil)
	}
	evidence.Workers = m.workerHosts(w, fleet, evidence.SidecarHost)

	verdict := host.Judge(evidence)
	for _, sum := range []host.Sum{verdict.CPUs, verdict.Nodes} {
		if sum.Note != "" {
			m.summary.Notes = appendNew(m.summary.Notes, sum.Note)
		}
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
