package host

import (
	"slices"

	"srtscope/internal/engine"
)

// machine is one thing that draws power. One name may lead to several, and several names to one.
type machine struct {
	Names
	node *node
	// witnesses have seen it. Only the first counts.
	witnesses []*witness
	// isDoubtful means that it may be another machine of the roster. isGuess means that it stands for a node that it may not be.
	isDoubtful bool
	isGuess    bool
	standsFor  *node
	// twin has the same counters, but a name that makes it another node.
	twin *machine
}

func (m *machine) best() *witness { return m.witnesses[0] }

func (m *machine) add(witnesses ...*witness) {
	m.witnesses = append(m.witnesses, witnesses...)
	slices.SortStableFunc(m.witnesses, compareWorth)
}

func (m *machine) isScraped() bool {
	return slices.ContainsFunc(m.witnesses, func(w *witness) bool { return w.IsScraped })
}

func (m *machine) isInPackage() bool {
	return slices.ContainsFunc(m.witnesses, func(w *witness) bool { return !w.IsScraped })
}

// roster says which machines one total is the sum of. docs/details/cpu-and-node-energy.md has its steps, under "Which nodes count".
type roster struct {
	nodeList
	total    engine.HostTotal
	machines []*machine
	// missing are the deployment's nodes without a source.
	missing []*node
}

func (e Evidence) newRoster(deployed []*node, total engine.HostTotal) *roster {
	r := &roster{total: total}
	for _, n := range deployed {
		r.add(n.Names).isPlanned = n.isPlanned
	}
	deployed = slices.Clone(r.all)

	for _, source := range e.Sources { // first, since one source may have the names of two others
		if len(source.Names) > 1 {
			r.add(source.Names)
		}
	}
	for _, source := range e.Sources {
		if source.tellsOf(total) {
			r.add(source.Names).addWitness(e.witness(source, total))
		}
	}

	r.joinAcrossNames()
	r.standIn(deployed, e.SidecarHost)
	return r
}

// addWitness gives a witness to the machine that it has seen. Only host targets can prove that a name leads to several.
func (n *node) addWitness(w *witness) {
	isDoubtful := false
	for _, m := range n.machines {
		other := m.best()
		areOfOneKind := w.IsScraped && other.IsScraped && w.hasCounters() == other.hasCounters()

		switch likeness := likenessOf(w, other); {
		case likeness == different && (areOfOneKind || len(n.machines) > 1):
		case likeness == undecided && areOfOneKind && w.isSound() && other.isSound():
			isDoubtful = true
		default:
			m.add(w)
			return
		}
	}
	n.machines = append(n.machines, &machine{node: n, witnesses: []*witness{w}, isDoubtful: isDoubtful})
}

// joinAcrossNames lists the machines, and makes one of those whose readings show it. Packages alone go by their names.
func (r *roster) joinAcrossNames() {
	var scraped []*machine
	for _, n := range r.all {
		for _, m := range n.machines {
			m.Names = n.Names
			others := scraped
			if m.isScraped() {
				others = r.machines
			}

			if same := r.findSame(m, others); same != nil {
				same.add(m.witnesses...)
				same.Names = slices.Concat(same.Names, m.Names)
				continue
			}
			r.machines = append(r.machines, m)
			if m.isScraped() {
				scraped = append(scraped, m)
			}
		}
	}
}

// findSame returns the one of some others that a machine is. If it only may be one, it is marked as doubtful.
func (r *roster) findSame(m *machine, others []*machine) *machine {
	for _, other := range others {
		if other.node == m.node {
			continue
		}
		arePlanned := m.node.isPlanned && other.node.isPlanned

		switch likeness := likenessOf(m.best(), other.best()); {
		case likeness == identical && m.node.isPlanned == other.node.isPlanned && m.areApart(other.Names):
			m.twin = other
			return nil
		case likeness == identical:
			return other
		case likeness == different || arePlanned || m.areApart(other.Names):
		case likeness == alike:
			return other
		default:
			m.isDoubtful = true
		}
	}
	return nil
}

// standIn gives each of the deployment's nodes that has no machine one that is left over, or else finds it missing.
func (r *roster) standIn(deployed []*node, sidecarHost string) {
	isDeployed := map[*node]bool{}
	for _, n := range deployed {
		isDeployed[n] = true
	}
	isTaken := func(m *machine) bool { return isDeployed[m.node] && m == m.node.machines[0] }
	spare := slices.DeleteFunc(slices.Clone(r.machines), isTaken)
	sidecar := NamesOf("localhost", sidecarHost)

	for _, n := range deployed {
		if len(n.machines) > 0 || r.hasByAnotherName(n) {
			continue
		}

		fits := func(wanted fit) int {
			return slices.IndexFunc(spare, func(m *machine) bool { return m.fitFor(n, sidecar, len(deployed)) == wanted })
		}
		place := fits(plainFit)
		isGuess := place < 0
		if isGuess {
			place = fits(guessedFit)
		}
		if place < 0 {
			r.missing = append(r.missing, n)
			continue
		}

		m := spare[place]
		m.standsFor = n
		m.isGuess = isGuess
		m.isDoubtful = false
		spare = slices.Delete(spare, place, place+1)
	}
}

// hasByAnotherName reports whether a source has shown the node to be another of the deployment's, such as the name of an address.
func (r *roster) hasByAnotherName(n *node) bool {
	return slices.ContainsFunc(r.byKey[n.Names[0].key()], func(other *node) bool {
		return len(other.machines) == 1 && other.meets(n.Names, name.isSame) && !other.areApart(n.Names)
	})
}

// fit is how well a machine can stand for a node with which it shares no name.
type fit int

const (
	noFit fit = iota
	guessedFit
	plainFit
)

func (m *machine) fitFor(n *node, sidecar Names, deployed int) fit {
	switch {
	case len(m.node.machines) > 1: // the name of a tunnel says nothing
		return plainFit
	case m.contradict(n.Names):
		return noFit
	case m.isInPackage() && (n.IsLocal() || deployed == 1): // a package is the job's own
		return plainFit
	case m.hasKind(controller), m.isLoopback() && n.isLoopback():
		return plainFit
	case n.IsLocal(), m.meets(sidecar, name.isSame), m.meets(n.Names, name.differs):
		return guessedFit
	}
	return plainFit
}

// countedOf returns the machines that are in the value.
func countedOf(machines []*machine) []*machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return m.isDoubtful })
}
