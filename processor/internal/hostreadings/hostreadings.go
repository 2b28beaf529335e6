// Package hostreadings gathers the power of CPUs and nodes, from the scrapes of host targets and from srt-slurm's CPU packages.
package hostreadings

import (
	"fmt"
	"net"
	"net/url"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/internal/hostname"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/energy/host"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// Readings are those of a whole run.
type Readings struct {
	tracker  *signals.HostTracker
	targets  []*target // in order of appearance
	byKey    map[targetKey]*target
	packages []*host.Package
}

// targetKey keeps the attempts apart, since a counter's rise between two is neither's.
type targetKey struct {
	endpoint *capture.Endpoint
	attempt  int // 0 if it is not known
}

type target struct {
	targetKey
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

// New returns empty Readings.
func New() *Readings {
	return &Readings{tracker: signals.NewHostTracker(), byKey: map[targetKey]*target{}}
}

// Any reports whether there is a host target or a package.
func (h *Readings) Any() bool { return len(h.targets)+len(h.packages) > 0 }

// Add takes a scrape of a host target. One that never answers still tells of a node.
func (h *Readings) Add(s *capture.Scrape) {
	key := targetKey{s.Endpoint, s.Attempt()}
	if h.byKey[key] == nil {
		h.byKey[key] = newTarget(key, s.Sidecar)
		h.targets = append(h.targets, h.byKey[key])
	}
	if s.Error != "" || s.Superseded {
		return
	}

	t := h.byKey[key]
	durationS := maybe.Or(maybe.Of(s.DurationS), 0)
	for _, point := range h.tracker.Add(s) {
		node := t.node(point.HostOrigin)
		for _, reading := range point.Readings {
			node.source.Add(reading.Sensor, schema.Unix(s.TimestampNS), durationS, reading.Value)
		}
		if point.NodeName != "" {
			node.nodeName = point.NodeName
		}
		t.raplReadInPart = t.raplReadInPart || point.RAPLReadInPart
	}
}

func (t *target) node(origin signals.HostOrigin) *targetNode {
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
func (t *target) sources() (sources []*host.Source) {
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

func newTarget(key targetKey, sidecar *attempts.Sidecar) *target {
	e := key.endpoint
	t := &target{targetKey: key, label: e.Worker + " at " + e.Address, byOrigin: map[signals.HostOrigin]*targetNode{}}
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

// Warnings follows the pass. Of a node_exporter that read no counter at all, the count of targets tells.
func (h *Readings) Warnings() (warnings []string) {
	for _, t := range h.targets {
		if t.raplReadInPart {
			const inPart = " could read only some of its RAPL zones, so those scrapes give no CPU energy: "
			warnings = distinct.Append(warnings, t.label+inPart+engine.RAPLRemedy)
		}
	}
	return warnings
}

// SourcesIn returns those of a window's attempt. Of several attempts, a package is that of the windows during which it ran.
func (h *Readings) SourcesIn(w *window.Window, isOnlyAttempt bool, sidecarHost string) (sources []*host.Source) {
	for _, t := range h.targets {
		if t.attempt == 0 || t.attempt == w.Attempt {
			sources = append(sources, t.sources()...)
		}
	}
	for _, pkg := range h.packages {
		ranDuring := pkg.FirstUnix < w.End && pkg.LastUnix > w.Start
		if ranDuring || isOnlyAttempt {
			sources = append(sources, pkg.SeenFrom(sidecarHost)...)
		}
	}
	return sources
}
