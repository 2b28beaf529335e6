package allocation

import (
	"strings"

	"srtscope/internal/hostname"
)

// nodeTable has the job's GPUs on each node, and finds a node however it is spelt.
type nodeTable struct {
	byNode map[string][]int    // in lower case
	byKey  map[string][]string // the nodes that a host with that hostname.Key may be
}

func newNodeTable(byNode map[string][]int) nodeTable {
	t := nodeTable{byNode: byNode, byKey: map[string][]string{}}
	for node := range byNode {
		t.byKey[hostname.Key(node)] = append(t.byKey[hostname.Key(node)], node)
	}
	return t
}

// find wants one node that the host may be, and no more.
func (t nodeTable) find(host string) (indexes []int, found bool) {
	if indexes, found := t.byNode[strings.ToLower(host)]; found {
		return indexes, true
	}

	matches := 0
	for _, node := range t.byKey[hostname.Key(host)] {
		if hostname.Same(node, host) {
			indexes = t.byNode[node]
			matches++
		}
	}
	return indexes, matches == 1
}
