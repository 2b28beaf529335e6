package host

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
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

// Sum is the energy of several nodes.
type Sum struct {
	Energy
	// Notes say which sources were set aside, told apart, or taken for nodes of other names.
	Notes []string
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

// totalNames has the totals as messages call them.
var totalNames = map[engine.HostTotal]string{engine.CPUTotal: "CPU energy", engine.NodeTotal: "node energy"}

func (e Evidence) witness(source *Source, total engine.HostTotal) *witness {
	w := &witness{Source: source, Energy: source.energy(total, e.Window), addends: source.addends(total)}
	if source.IsScraped && e.IsDamaged {
		w.limit(reason.CaptureDamaged.Detail())
	}
	return w
}

// sum adds up a roster. That of the other total may show that a name leads to more machines than this one has.
func (e Evidence) sum(r, other *roster) Sum {
	title := totalNames[r.total]
	sum := Sum{Energy: Energy{Amount: stats.Unknown()}}

	var counted []string
	missing := namesOf(r.missing)
	for _, m := range r.machines {
		if m.isDoubtful && m.best().Known() {
			continue
		}
		part := m.energy(title)
		sum.Amount = sum.Plus(part.Amount)
		sum.Limits = append(sum.Limits, part.Limits...)
		switch {
		case part.Known():
			counted = append(counted, m.title())
		case !m.isDoubtful:
			missing = append(missing, m.title())
		}
	}
	if !sum.Known() {
		return sum
	}

	for _, m := range r.machines {
		if m.isDoubtful && m.best().Known() {
			sum.High += m.best().High
			sum.limit(reason.HostUnmatched.Detailf("the %s leaves out %s, which may be a node that is counted already", title, m.best().Label))
		}
	}
	if n := r.lacksMachinesOf(other); n != nil {
		sum.High = maybe.Unknown
		sum.limit(reason.HostUnmatched.Detailf("the %s may lack a node, since the %s shows more nodes behind %s", title, totalNames[other.total], n))
	}
	if len(missing) > 0 {
		sum.High = maybe.Unknown
		sum.limit(reason.HostsMissing.Detailf("the %s is that of %s alone, and leaves out %s",
			title, reason.ListNames(counted), reason.ListNames(missing)))
	}
	if !e.Window.Exact() {
		sum.limit(reason.BoundsInferred.Detail())
	}
	sum.Notes = r.allNotes()
	return sum
}

// title tells a machine from the others of its name.
func (m *machine) title() string {
	if len(m.node.machines) > 1 {
		return m.best().Label
	}
	return m.String()
}

// energy is that of the best witness, with bounds that also hold whatever else may be true.
func (m *machine) energy(title string) Energy {
	best := m.best()
	e := Energy{Amount: best.Amount, Limits: slices.Clone(best.Limits)}
	for _, other := range m.witnesses[1:] {
		if best.disagreesWith(other) {
			e.Low = min(e.Low, other.Low)
			e.High += other.High
			e.limit(reason.HostUnmatched.Detailf("the %s takes %.0f J from %s, and leaves out %s, which gives %.0f J for a node of that name",
				title, best.Value, best.Label, other.Label, other.Value))
		}
	}

	if m.twin != nil && !m.node.isPlanned && e.Known() {
		e.Low = 0
		e.limit(reason.HostUnmatched.Detailf("the %s counts both %s and %s, though they have the same counters", title, m.twin, m))
	}
	if m.isGuess && e.Known() {
		e.Low = 0
		e.High = maybe.Unknown
		e.limit(reason.HostUnmatched.Detailf("the %s takes %s for the node %s, which is a guess", title, best.Label, m.standsFor))
	}
	return e
}

// lacksMachinesOf returns a node of the deployment behind which another roster has more machines, or nil.
func (r *roster) lacksMachinesOf(other *roster) *node {
	if len(countedOf(r.machines)) >= len(countedOf(other.machines)) {
		return nil
	}
	for _, n := range r.all {
		if theirs := other.find(n.Names); theirs != nil && len(n.machines) > 0 && len(countedOf(theirs.machines)) > len(n.machines) {
			return n
		}
	}
	return nil
}

// allNotes say what was done to count each node once.
func (r *roster) allNotes() (notes []string) {
	var setAside, toldApart, twins, standIns, standFor []string
	for _, m := range countedOf(r.machines) {
		for _, w := range m.witnesses[1:] {
			setAside = append(setAside, fmt.Sprintf("%s (the node of %s)", w.Label, m.best().Label))
		}
		if len(countedOf(m.node.machines)) > 1 {
			toldApart = append(toldApart, m.best().Label)
		}
		if m.twin != nil && m.node.isPlanned {
			twins = append(twins, fmt.Sprintf("%s (with the same counters as %s)", m, m.twin))
		}
		if m.standsFor != nil && !m.isGuess {
			standIns = append(standIns, m.title())
			standFor = append(standFor, m.standsFor.String())
		}
	}

	note := func(text string) { notes = append(notes, "the "+totalNames[r.total]+" "+text) }
	if len(twins) > 0 {
		note("counts " + reason.ListNames(twins) + ", as the deployment names each of them")
	}
	if len(setAside) > 0 {
		slices.Sort(setAside)
		note("counts each node once, and so sets aside " + reason.ListNames(setAside))
	}
	if len(toldApart) > 0 {
		slices.Sort(toldApart)
		note("counts a node for each of " + reason.ListNames(toldApart) + ", since their readings cannot be of one")
	}
	if len(standIns) > 0 {
		note(fmt.Sprintf("takes the readings of %s for those of %s, though the names differ", reason.ListNames(standIns), reason.ListNames(standFor)))
	}
	return notes
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.String())
	}
	return names
}
