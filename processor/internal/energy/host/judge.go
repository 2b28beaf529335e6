package host

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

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

	deployed := e.deployedNodes()
	cpus := e.newRoster(deployed, engine.CPUTotal)
	nodes := e.newRoster(deployed, engine.NodeTotal)

	v := Verdict{CPUs: e.sum(cpus, nodes), Nodes: e.sum(nodes, cpus)}
	e.checkEachNode(&v.Nodes.Energy, nodes, cpus)
	if v.Nodes.severity() < reason.Invalidates { // the GPUs of a log may have no host
		checkAboveParts(&v.Nodes.Energy, nodes.machines, cpus.machines, e.GPUs.Amount())
	}
	return v
}
