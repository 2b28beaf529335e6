package recipe

import (
	"srtscope/internal/engine"
	"srtscope/schema"
)

// worker is a placed worker. It has the same GPUs on each of its nodes.
type worker struct {
	role     role
	index    int
	nodes    []string
	gpus     []int
	hetGroup *int
}

// cursor hands out the GPUs of a list of nodes, in order.
type cursor struct {
	nodes        []string
	gpusPerNode  int
	spread       bool
	node, offset int
}

func (c *cursor) nextNode() { c.node, c.offset = c.node+1, 0 }

// take returns no nodes if there are too few.
func (c *cursor) take(gpus int) (nodes []string, indexes []int) {
	whole := gpus >= c.gpusPerNode
	if !whole && c.offset+gpus > c.gpusPerNode {
		c.nextNode()
	}
	span := (gpus + c.gpusPerNode - 1) / c.gpusPerNode
	if c.node+span > len(c.nodes) {
		return nil, nil
	}
	nodes = c.nodes[c.node : c.node+span]
	if whole {
		c.node += span
		return nodes, sequence(0, c.gpusPerNode)
	}
	indexes = sequence(c.offset, gpus)
	if c.offset += gpus; c.offset == c.gpusPerNode || c.spread {
		c.nextNode()
	}
	return nodes, indexes
}

func sequence(first, length int) []int {
	list := make([]int, length)
	for i := range list {
		list[i] = first + i
	}
	return list
}

func (r *Recipe) place(n nodes) (workers []worker, err error) {
	c := &cursor{nodes: n.groups[0], gpusPerNode: r.gpusPerNode, spread: r.root.Get("resources.spread_workers").Bool(false)}
	colocate, declared, reserved := r.colocates(), 0, n.reserved
	for _, role := range r.roles {
		var hetGroup *int
		if len(n.groups) > 1 {
			hetGroup = new(count(role.name == schema.RoleDecode))
			c, declared, reserved = &cursor{nodes: n.groups[*hetGroup], gpusPerNode: r.gpusPerNode}, 0, n.reserved*(1-*hetGroup)
		} else if role.name == schema.RoleDecode && !colocate && c.offset > 0 && c.node+1 < len(c.nodes) {
			c.nextNode()
		}
		// With fewer nodes than the recipe asks for, its workers might fit, but not where srt-slurm put them.
		declared += role.nodes
		for index := range role.workers {
			nodes, gpus := c.take(role.gpus)
			if nodes == nil || (!colocate && declared > len(c.nodes)) {
				return nil, r.tooFew(role, len(c.nodes)+reserved, reserved)
			}
			workers = append(workers, worker{role, index, nodes, gpus, hetGroup})
		}
	}
	return workers, nil
}

// colocates reports whether vLLM's decode workers go on where its prefill workers end.
func (r *Recipe) colocates() bool {
	if r.engine != engine.VLLM || !r.engineKeys.Get("allow_prefill_decode_colocation").Bool(false) {
		return false
	}
	gpus := 0
	for _, role := range r.roles {
		gpus += role.workers * role.gpus
	}
	return gpus <= r.gpusPerNode || r.engineKeys.Get("allow_prefill_decode_colocation_across_nodes").Bool(false)
}
