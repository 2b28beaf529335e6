package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// maxNamed is how many nodes a message names.
const maxNamed = 8

// Evidence is all that bears on the CPU and node energy of one window.
type Evidence struct {
	Window  *window.Window
	Sources []*Source
	Workers []Worker
	// GPUs is their energy, if that can be trusted. SidecarHost is what "localhost" means among their hosts.
	GPUs          *energy.Use
	SidecarHost   string
	GPUsAreLogged bool
	// IsDamaged means that the capture is, in or next to the window.
	IsDamaged bool
}

// Verdict is the energy of a window's CPUs, and of its whole nodes.
type Verdict struct {
	CPUs, Nodes Sum
}

// Sum is the energy of several nodes.
type Sum struct {
	Energy
	// Note says which sources were taken for which nodes without sharing a name, or is "".
	Note string

	nodes []string
}

// Unmeasured returns the verdict on a window of which nothing is known.
func Unmeasured() Verdict {
	unknown := Sum{Energy: Energy{Amount: stats.Unknown()}}
	return Verdict{CPUs: unknown, Nodes: unknown}
}

// Warnings returns those of the limits that users should act on.
func (v Verdict) Warnings() (warnings []schema.Detail) {
	for _, limit := range slices.Concat(v.CPUs.Limits, v.Nodes.Limits) {
		if reason.Of(limit.Code).Kind == reason.Warning {
			warnings = append(warnings, limit)
		}
	}
	return schema.Fold(warnings)
}

// Judge returns the verdict on the window.
func Judge(e Evidence) Verdict {
	w := e.Window
	if len(e.Sources) == 0 || !w.Completed() || !w.Bounded() || !w.Placed() {
		return Unmeasured()
	}

	deployed := deployedNodes(e.Workers, e.Sources)
	if e.GPUsAreLogged {
		if nodes := loggedNodes(e.GPUs); len(nodes) > len(deployed) { // only their number is to be relied on
			deployed = nodes
		}
	}

	v := Verdict{CPUs: e.sum(deployed, engine.CPUTotal), Nodes: e.sum(deployed, engine.NodeTotal)}
	if v.Nodes.severity() < reason.Invalidates { // the GPUs of a log may have no host
		checkAboveGPUs(&v.Nodes.Energy, listNodes(v.Nodes.nodes), e.GPUs.Amount())
	}
	return v
}

// totalNames has the totals as messages call them.
var totalNames = map[engine.HostTotal]string{engine.CPUTotal: "CPU energy", engine.NodeTotal: "node energy"}

func (e Evidence) sum(deployed []*node, total engine.HostTotal) Sum {
	r := newRoster(deployed, e.Sources, total)
	sum := Sum{Energy: Energy{Amount: stats.Unknown()}}

	hosts, gpus := e.GPUs.ByHost()
	for _, host := range hosts {
		if n := r.find(NamesOf(host, e.SidecarHost)); n != nil {
			n.gpus = n.gpus.Plus(gpus[host].Amount())
		}
	}

	missing := namesOf(r.missing)
	for _, n := range r.counted {
		part := e.ofNode(n, total)
		sum.Amount = sum.Plus(part.Amount)
		sum.Limits = append(sum.Limits, part.Limits...)
		if part.Known() {
			sum.nodes = append(sum.nodes, n.String())
		} else {
			missing = append(missing, n.String())
		}
	}
	if !sum.Known() {
		return sum
	}

	for _, n := range r.doubtful {
		sum.High += e.ofNode(n, total).High
		sum.limit(reason.HostUnmatched.Detailf("the %s leaves out %s, which may be a node that is counted already",
			totalNames[total], n.sources[0].Label))
	}
	if len(missing) > 0 {
		sum.High = maybe.Unknown
		sum.limit(reason.HostsMissing.Detailf("the %s is that of %s alone, and leaves out %s", totalNames[total], listNodes(sum.nodes), listNodes(missing)))
	}
	if len(r.standIns) > 0 {
		sum.Note = fmt.Sprintf("the %s takes the readings of %s for those of %s, though the names differ",
			totalNames[total], listNodes(namesOf(r.standIns)), listNodes(namesOf(r.standFor)))
	}
	if !e.Window.Exact() {
		sum.limit(reason.BoundsInferred.Detail())
	}
	return sum
}

// ofNode takes the best of a node's sources, and no other.
func (e Evidence) ofNode(n *node, total engine.HostTotal) Energy {
	var candidates []Energy
	for _, source := range n.sources {
		candidate := source.energy(total, e.Window)
		if source.IsScraped && e.IsDamaged {
			candidate.limit(reason.CaptureDamaged.Detail())
		}
		if total == engine.NodeTotal {
			checkAboveGPUs(&candidate, source.Label, n.gpus)
		}
		candidates = append(candidates, candidate)
	}
	return slices.MinFunc(candidates, compareWorth)
}

// compareWorth puts first the better grade, and then the narrower bounds.
func compareWorth(a, b Energy) int {
	switch {
	case a.Known() == b.Known():
		return cmp.Or(cmp.Compare(a.severity(), b.severity()), cmp.Compare(a.High-a.Low, b.High-b.Low))
	case a.Known():
		return -1
	}
	return +1
}

func checkAboveGPUs(nodes *Energy, name string, gpus stats.Amount) {
	if nodes.High < gpus.Low {
		nodes.limit(reason.NodeBelowGPUs.Detailf("%s gives %.0f J, and the GPUs there alone used %.0f J", name, nodes.Value, gpus.Value))
	}
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.String())
	}
	return names
}

// listNodes names the first few.
func listNodes(names []string) string {
	if len(names) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), len(names)-maxNamed)
	}
	return strings.Join(names, ", ")
}
