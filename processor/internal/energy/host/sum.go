package host

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
)

// Sum is the energy of several nodes.
type Sum struct {
	Energy
	// Notes say which sources were set aside, told apart, or taken for nodes of other names.
	Notes []string
}

// totalNames has the totals as messages call them.
var totalNames = map[engine.HostTotal]string{engine.CPUTotal: "CPU energy", engine.NodeTotal: "node energy"}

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
			sum.limit(reason.HostUnmatched.Detailf(
				"the %s leaves out %s, which may be a node that is counted already", title, m.best().Label))
		}
	}
	if n := r.lacksMachinesOf(other); n != nil {
		sum.High = maybe.Unknown
		sum.limit(reason.HostUnmatched.Detailf(
			"the %s may lack a node, since the %s shows more nodes behind %s", title, totalNames[other.total], n))
	}
	if len(missing) > 0 {
		sum.High = maybe.Unknown
		sum.limit(reason.HostsMissing.Detailf("the %s is that of %s alone, and leaves out %s",
			title, reason.ListNames(counted), reason.ListNames(missing)))
	}
	if !e.Window.Exact() {
		sum.limit(reason.BoundsInferred.Detail())
	}

	sum.Notes = r.notes()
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
			e.limit(reason.HostUnmatched.Detailf(
				"the %s takes %.0f J from %s, and leaves out %s, which gives %.0f J for a node of that name",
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
		theirs := other.find(n.Names)
		if theirs != nil && len(n.machines) > 0 && len(countedOf(theirs.machines)) > len(n.machines) {
			return n
		}
	}
	return nil
}

// notes say what was done to count each node once.
func (r *roster) notes() (notes []string) {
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
		note(fmt.Sprintf("takes the readings of %s for those of %s, though the names differ",
			reason.ListNames(standIns), reason.ListNames(standFor)))
	}
	return notes
}

func namesOf(nodes []*node) (names []string) {
	for _, n := range nodes {
		names = append(names, n.String())
	}
	return names
}
