package host

import (
	"slices"

	"srtscope/processor/internal/energy"
)

// Worker says where a worker runs.
type Worker struct {
	// Reached has the hosts of its URLs, and GPUs those of its GPUs.
	Reached []Names
	GPUs    []Names
}

// node is all that goes by one name, or by names that are known to belong together.
type node struct {
	Names
	// isPlanned means that a worker, a GPU or a power log names it, and not only a source.
	isPlanned bool
	// machines are those that sources have seen under its names.
	machines []*machine
}

// nodeList has each node once. The zero value is empty.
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
		n = &node{}
		l.all = append(l.all, n)
	}
	l.addNames(n, names)
	return n
}

// addNames gives a node further names.
func (l *nodeList) addNames(n *node, names Names) {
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

// deployedNodes returns those of the workers, or of the power logs if those are more. If none is known, they are those of the sources.
func (e Evidence) deployedNodes() []*node {
	nodes := nodesOfWorkers(e.Workers)
	if len(nodes) == 0 {
		nodes = nodesOfSources(e.Sources)
	}
	if e.GPUsAreLogged {
		if logged := nodesOfLogs(e.GPUs, e.Sources); len(logged) > len(nodes) {
			return logged
		}
	}
	return nodes
}

func nodesOfWorkers(workers []Worker) []*node {
	var nodes nodeList
	for _, worker := range workers {
		for _, names := range worker.GPUs {
			nodes.add(names).isPlanned = true
		}
	}
	nodes.learnURLs(workers)

	for _, worker := range workers {
		if len(worker.GPUs) > 0 {
			continue
		}
		for _, names := range worker.Reached {
			nodes.add(names).isPlanned = true
		}
	}
	return nodes.all
}

// nodesOfSources leaves out a host target that may be one of the others by another kind of name.
func nodesOfSources(sources []*Source) []*node {
	var nodes nodeList
	for _, source := range sources {
		if !source.IsScraped {
			nodes.add(source.Names)
		}
	}
	for _, source := range sources {
		mayBeIt := func(n *node) bool { return !n.areApart(source.Names) }
		if source.IsScraped && (nodes.find(source.Names) != nil || !slices.ContainsFunc(nodes.all, mayBeIt)) {
			nodes.add(source.Names)
		}
	}
	return nodes.all
}

// nodesOfLogs takes the names of power logs for those of hosts if a source has one of them. Otherwise only their number tells.
func nodesOfLogs(gpus *energy.Use, sources []*Source) []*node {
	var ofHosts, ofFiles nodeList
	hosts, _ := gpus.ByHost()
	for _, host := range hosts {
		ofFiles.add(Names{{kind: logged, text: host}}).isPlanned = true
		if names := LooseNamesOf(host); names != nil {
			ofHosts.add(names).isPlanned = true
		}
	}

	isLogged := func(source *Source) bool { return ofHosts.find(source.Names) != nil }
	if len(ofHosts.all) == len(ofFiles.all) && slices.ContainsFunc(sources, isLogged) {
		return ofHosts.all
	}
	return ofFiles.all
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
			r := byHost[host.String()]
			if r == nil {
				r = &route{host, map[*node]bool{}}
				byHost[host.String()] = r
				routes = append(routes, r)
			}
			for _, names := range worker.GPUs {
				r.behind[l.find(names)] = true
			}
		}
	}

	for _, r := range routes {
		for n := range r.behind {
			if len(r.behind) == 1 && l.find(r.host) == nil {
				l.addNames(n, r.host)
			}
		}
	}
}
