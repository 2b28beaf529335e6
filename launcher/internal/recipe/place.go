package recipe

import (
	"srtscope/internal/engine"
	"srtscope/schema"
)

// worker is a placed worker. It has the same GPUs on each of its nodes.
type worker struct {
	role     *role
	index    int
	nodes    []string
	gpus     []int
	hetGroup *int
}

// packing is the rule for one list of nodes: those of the job, or one group of a heterogeneous job.
type packing struct {
	roles       []role
	gpusPerNode int
	spread      bool
	colocate    bool // decode workers go on where prefill workers end
}

// spot is where a worker goes. Its nodes are counted from 0, and end before endNode.
type spot struct {
	firstNode, endNode int
	gpus               []int
}

func (j *job) packings(groups int) []packing {
	p := packing{gpusPerNode: j.gpusPerNode, colocate: j.colocates()}
	if groups == 1 {
		p.roles = j.roles
		p.spread = j.root.Get("resources.spread_workers").Bool(false)
		return []packing{p}
	}

	both := []packing{p, p}
	for _, r := range j.roles {
		group := oneIf(r.name == schema.RoleDecode)
		both[group].roles = append(both[group].roles, r)
	}
	return both
}

// colocates reports whether vLLM's decode workers go on where its prefill workers end.
func (j *job) colocates() bool {
	settings := j.roles[0].engine
	if settings.name != engine.VLLM || !settings.keys.Get("allow_prefill_decode_colocation").Bool(false) {
		return false
	}
	gpus := 0
	for _, r := range j.roles {
		gpus += r.workers * r.gpus
	}
	return gpus <= j.gpusPerNode || settings.keys.Get("allow_prefill_decode_colocation_across_nodes").Bool(false)
}

// place needs nodes that are enough.
func (j *job) place(n nodes) (workers []worker) {
	for group, p := range j.packings(len(n.groups)) {
		var hetGroup *int
		if len(n.groups) > 1 {
			hetGroup = new(group)
		}
		list := n.groups[group]
		p.pack(len(list), func(r *role, index int, s spot) {
			workers = append(workers, worker{r, index, list[s.firstNode:s.endNode], s.gpus, hetGroup})
		})
	}
	return workers
}

// nodesNeeded returns the fewest nodes on which the workers stand where srt-slurm puts them.
func (p packing) nodesNeeded() int {
	// With fewer nodes than the recipe asks for, its workers might fit, but elsewhere.
	needed := 1
	if !p.colocate {
		declared := 0
		for _, r := range p.roles {
			declared += r.nodes
		}
		needed = max(needed, declared)
	}

	// Decode takes a fresh node once there is one, so the first count may call for a second.
	for range 2 {
		p.pack(needed, func(_ *role, _ int, s spot) { needed = max(needed, s.endNode) })
	}
	return needed
}

// pack visits each worker. Its spot may lie beyond the nodes that are available.
func (p packing) pack(available int, visit func(r *role, index int, s spot)) {
	c := cursor{allGPUs: sequence(p.gpusPerNode), spread: p.spread}
	for i := range p.roles {
		r := &p.roles[i]
		wantsFreshNode := r.name == schema.RoleDecode && !p.colocate && c.node+1 < available
		if c.offset > 0 && (wantsFreshNode || len(r.slots) > 0) {
			c.nextNode()
		}

		for index := range r.workers {
			if len(r.slots) > 0 {
				visit(r, index, c.takeSlot(r, index))
			} else {
				visit(r, index, c.take(r.gpus))
			}
		}
	}
}

func sequence(length int) []int {
	list := make([]int, length)
	for i := range list {
		list[i] = i
	}
	return list
}

// cursor hands out the GPUs of nodes, in order.
type cursor struct {
	allGPUs      []int // of one node
	spread       bool
	node, offset int
}

func (c *cursor) nextNode() {
	c.node++
	c.offset = 0
}

func (c *cursor) take(gpus int) spot {
	perNode := len(c.allGPUs)
	if gpus >= perNode {
		first := c.node
		c.node += (gpus + perNode - 1) / perNode
		return spot{first, c.node, c.allGPUs}
	}

	if c.offset+gpus > perNode {
		c.nextNode()
	}
	s := spot{c.node, c.node + 1, c.allGPUs[c.offset : c.offset+gpus]}
	c.offset += gpus
	if c.offset == perNode || c.spread {
		c.nextNode()
	}
	return s
}

// takeSlot leaves a node once its slots are used up, or the role's workers are.
func (c *cursor) takeSlot(r *role, index int) spot {
	slot := index % len(r.slots)
	s := spot{c.node, c.node + 1, r.slots[slot]}
	if slot == len(r.slots)-1 || index == r.workers-1 {
		c.nextNode()
	}
	return s
}
