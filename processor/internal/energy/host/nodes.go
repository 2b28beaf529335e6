package host

import (
	"slices"

	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/stats"
)

// Worker says where a worker runs.
type Worker struct {
	// Reached has the hosts of its URLs, and GPUs those of its GPUs.
	Reached []Names
	GPUs    []Names
}

// node is one machine, and the sources that have seen it.
type node struct {
	Names
	sources []*Source
	// gpus is the energy of its own GPUs, if that is known.
	gpus stats.Amount
}

// mayBeAmong reports whether a node that shares no name with some others may be one of them all the same.
func mayBeAmong(nodes []*node, names Names) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.mayBe(names) })
}

// nodeList has each machine once. The zero value is empty.
type nodeList struct {
	all   []*node
	byKey map[string][]*node
}

// find returns the node that has one of some names, or nil.
func (l *nodeList) find(names Names) *node {
	for _, wanted := range names {
		for _, n := range l.byKey[wanted.key()] {
			if slices.ContainsFunc(n.Names, wanted.isSame) {
				return n
			}
		}
	}
	return nil
}

// add returns the node of some names, which is new unless the list has it.
func (l *nodeList) add(names Names) *node {
	n := l.find(names)
	if n == nil {
		n = &node{gpus: stats.Unknown()}
		l.all = append(l.all, n)
	}
	l.call(n, names)
	return n
}

// call gives a node further names.
func (l *nodeList) call(n *node, names Names) {
	if l.byKey == nil {
		l.byKey = map[string][]*node{}
	}
	for _, added := range names {
		if !slices.Contains(n.Names, added) {
			n.Names = append(n.Names, added)
			l.byKey[added.key()] = append(l.byKey[added.key()], n)
		}
	}
}

// addIfCertain leaves out a node that the list may have by another kind of name.
func (l *nodeList) addIfCertain(names Names) {
	if l.find(names) != nil || !mayBeAmong(l.all, names) {
		l.add(names)
	}
}

// deployedNodes returns those of the workers. If none is known, they are those of the sources.
func deployedNodes(workers []Worker, sources []*Source) []*node {
	var nodes nodeList
	for _, worker := range workers {
		for _, names := range worker.GPUs {
			nodes.add(names)
		}
	}
	nodes.learnURLs(workers)

	for _, worker := range workers {
		for _, names := range worker.Reached {
			if len(worker.GPUs) == 0 {
				nodes.addIfCertain(names)
			}
		}
	}
	if len(nodes.all) > 0 {
		return nodes.all
	}

	for _, source := range sources {
		nodes.addIfCertain(source.Names)
	}
	return nodes.all
}

// loggedNodes returns those of some GPUs from power logs.
func loggedNodes(gpus *energy.Use) []*node {
	var nodes nodeList
	hosts, _ := gpus.ByHost()
	for _, host := range hosts {
		nodes.add(namesOfKind(logged, host))
	}
	return nodes.all
}

// learnURLs gives a node the host of its workers' URLs as another name. A host that leads to several nodes is a proxy's.
func (l *nodeList) learnURLs(workers []Worker) {
	type route struct {
		host   Names
		behind map[*node]bool
	}
	var routes []*route
	byHost := map[string]*route{}

	for _, worker := range workers {
		for _, host := range worker.Reached {
			if byHost[host.String()] == nil {
				byHost[host.String()] = &route{host, map[*node]bool{}}
				routes = append(routes, byHost[host.String()])
			}
			for _, names := range worker.GPUs {
				byHost[host.String()].behind[l.find(names)] = true
			}
		}
	}

	for _, r := range routes {
		for n := range r.behind {
			if len(r.behind) == 1 && l.find(r.host) == nil {
				l.call(n, r.host)
			}
		}
	}
}
