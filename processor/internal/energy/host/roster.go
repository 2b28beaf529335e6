package host

import (
	"slices"

	"srtscope/internal/engine"
)

// roster says which nodes one total is the sum of.
type roster struct {
	nodeList
	counted []*node
	// missing are the deployment's nodes without a source. doubtful may be counted ones, by another kind of name.
	missing  []*node
	doubtful []*node
	// standIns are the counted ones that were taken for the deployment's nodes standFor, though they share no name.
	standIns []*node
	standFor []*node
}

// newRoster gives each source that tells of a total to its node.
func newRoster(deployed []*node, sources []*Source, total engine.HostTotal) *roster {
	r := &roster{}
	for _, n := range deployed {
		r.add(n.Names)
	}
	count := len(r.all)

	for _, source := range sources { // first, since one source may have the names of two others
		if len(source.Names) > 1 {
			r.add(source.Names)
		}
	}
	for _, source := range sources {
		if source.tellsOf(total) {
			n := r.add(source.Names)
			n.sources = append(n.sources, source)
		}
	}

	var strangers []*node
	for i, n := range r.all {
		switch isDeployed, isSeen := i < count, len(n.sources) > 0; {
		case isDeployed && isSeen:
			r.counted = append(r.counted, n)
		case isDeployed:
			r.missing = append(r.missing, n)
		case isSeen:
			strangers = append(strangers, n)
		}
	}
	r.admit(strangers)
	return r
}

// admit settles the nodes that have none of the deployment's names.
func (r *roster) admit(strangers []*node) {
	if r.areTheMissing(strangers) {
		r.counted = append(r.counted, strangers...)
		r.standIns, r.standFor = strangers, r.missing
		r.missing = nil
		return
	}

	for _, n := range strangers {
		if mayBeAmong(r.counted, n.Names) {
			r.doubtful = append(r.doubtful, n)
		} else { // such as the frontend's
			r.counted = append(r.counted, n)
		}
	}
}

// areTheMissing reports whether strangers are as many as the missing nodes, may be those, and cannot be counted ones.
func (r *roster) areTheMissing(strangers []*node) bool {
	if len(strangers) != len(r.missing) {
		return false
	}
	// The only node, reached by loopback, may have any name: the sidecar's own may be a container's.
	if len(r.counted) == 0 && len(r.missing) == 1 && r.missing[0].IsLocal() {
		return true
	}

	isAnother := func(n *node) bool { return !mayBeAmong(r.missing, n.Names) || mayBeAmong(r.counted, n.Names) }
	return !slices.ContainsFunc(strangers, isAnother)
}
