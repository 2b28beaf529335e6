package processor

import (
	"fmt"
	"net"
	"net/url"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/internal/hostname"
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
	label string
	// reached is the host of its URL.
	reached host.Names

	// nodes has one, unless the URL serves the series of several.
	nodes    []*targetNode
	byOrigin map[signals.HostOrigin]*targetNode
	// raplReadInPart means that some scrape had counters before one that node_exporter could not read.
	raplReadInPart bool
}

type targetNode struct {
	signals.HostOrigin
	source host.Source
	// nodeName is what it calls itself, if it does.
	nodeName string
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
	for _, point := range h.tracker.Add(s) {
		node := t.node(point.HostOrigin)
		for _, reading := range point.Readings {
			node.source.Add(reading.Sensor, schema.Unix(s.TimestampNS), maybe.Or(maybe.Of(s.DurationS), 0), reading.Value)
		}
		if point.NodeName != "" {
			node.nodeName = point.NodeName
		}
		t.raplReadInPart = t.raplReadInPart || point.RAPLReadInPart
	}
}

func (t *hostTarget) node(origin signals.HostOrigin) *targetNode {
	if t.byOrigin[origin] == nil {
		label := t.label
		if origin.Instance != "" {
			label = origin.Instance + " in " + label
		}
		if origin.Repeat > 0 {
			label = fmt.Sprintf("series %d of %s", origin.Repeat+1, label)
		}
		t.byOrigin[origin] = &targetNode{HostOrigin: origin, source: host.Source{Label: label, IsScraped: true}}
		t.nodes = append(t.nodes, t.byOrigin[origin])
	}
	return t.byOrigin[origin]
}

// sources returns one for each of its nodes, with their names.
func (t *hostTarget) sources() (sources []*host.Source) {
	if len(t.nodes) == 0 {
		return []*host.Source{{Names: t.reached, Label: t.label, IsScraped: true}}
	}

	for _, node := range t.nodes {
		instance := node.Instance
		if withoutPort, _, err := net.SplitHostPort(instance); err == nil {
			instance = withoutPort
		}

		reached := t.reached
		if len(t.nodes) > 1 && instance != "" && !hostname.Same(instance, "localhost") {
			reached = host.NamesOf(instance, "")
		}
		own := slices.Concat(host.LooseNamesOf(node.nodeName), host.LooseNamesOf(instance))

		node.source.Names = slices.Concat(reached, own)
		if reached.IsLocal() { // it may be a tunnel
			node.source.Names = slices.Concat(own, reached)
		}
		sources = append(sources, &node.source)
	}
	return sources
}

func newHostTarget(key hostTargetKey, sidecar *attempts.Sidecar) *hostTarget {
	e := key.endpoint
	t := &hostTarget{hostTargetKey: key, label: e.Worker + " at " + e.Address, byOrigin: map[signals.HostOrigin]*targetNode{}}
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
			const inPart = " could read only some of its RAPL zones, so those scrapes give no CPU energy: "
			warnings = distinct.Append(warnings, t.label+inPart+engine.RAPLRemedy)
		}
	}
	return warnings
}

// sourcesIn returns those of a window's attempt. Of several attempts, a package is that of the windows during which it ran.
func (h *hostReadings) sourcesIn(w *window.Window, isOnlyAttempt bool, sidecarHost string) (sources []*host.Source) {
	for _, t := range h.targets {
		if t.attempt == 0 || t.attempt == w.Attempt {
			sources = append(sources, t.sources()...)
		}
	}
	for _, pkg := range h.packages {
		if ranDuring := pkg.FirstUnix < w.End && pkg.LastUnix > w.Start; ranDuring || isOnlyAttempt {
			sources = append(sources, pkg.SeenFrom(sidecarHost)...)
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
		GPUs:          power.Use,
		GPUsAreLogged: m.logs.log != nil,
		IsDamaged:     m.logs.damagedDuring(schema.StreamMetrics, w) != "",
	}
	if sidecars := m.logs.sidecarsOf(w); len(sidecars) > 0 {
		evidence.SidecarHost = sidecars[0].Host
	}
	evidence.Sources = m.hosts.sourcesIn(w, len(m.logs.attempts) < 2, evidence.SidecarHost)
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
