package recipe

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/yamldoc"
	"srtscope/schema"
)

type role struct {
	name                 string
	engine               engineSettings
	nodes, workers, gpus int     // gpus is per worker
	slots                [][]int // from gpu_indices: the GPUs of each worker on a node

	// Where the recipe says these. engineKey is the role's own.
	nodesKey, workersKey, gpusKey, slotsKey, engineKey yamldoc.Value
	args, extraArgs                                    yamldoc.Value
}

type engineSettings struct {
	name    string
	nameKey yamldoc.Value
	keys    yamldoc.Value // such as dp_launch_mode
}

// readEngine reads an engine's name, or a mapping with its type and settings.
func readEngine(v yamldoc.Value) engineSettings {
	if v.IsText() {
		return engineSettings{name: v.Text(""), nameKey: v, keys: v.Absent()}
	}
	return engineSettings{name: v.Get("type").Text(engine.SGLang), nameKey: v.Get("type"), keys: v}
}

// addRole adds a role that has workers, and works out the GPUs of each.
func (j *job) addRole(r role) {
	r.workers = r.workersKey.Int(0, 0, maxCount)
	if r.workers == 0 {
		return
	}
	if r.nodesKey.Text("") != "colocate" { // schema 2's spelling of 0
		r.nodes = r.nodesKey.Int(0, 0, maxCount)
	}
	r.slots = readSlots(r.slotsKey, j.gpusPerNode)

	switch {
	case r.gpusKey.Present():
		r.gpus = r.gpusKey.Int(0, 1, maxCount)
	case len(r.slots) > 0:
		r.gpus = len(r.slots[0])
	case r.nodes > 0:
		r.gpus = r.nodes * j.gpusPerNode / r.workers
	case r.sharesNodes() && len(j.roles) > 0:
		r.gpus = j.roles[0].gpus
	default:
		r.gpus = j.gpusPerNode
	}

	if r.gpus == 0 {
		r.workersKey.Expected("no more workers than the role has GPUs")
	}
	if slices.ContainsFunc(r.slots, func(slot []int) bool { return len(slot) != r.gpus }) {
		r.slotsKey.Expected(reason.HowMany(r.gpus, "GPU") + " in each list, as many as a worker has")
	}
	j.roles = append(j.roles, r)
}

// sharesNodes reports whether r is a decode role with no nodes of its own.
func (r role) sharesNodes() bool {
	return r.name == schema.RoleDecode && r.nodesKey.Present() && r.nodes == 0
}

// readSlots reads one list of GPUs, or a list of such lists.
func readSlots(key yamldoc.Value, gpusPerNode int) (slots [][]int) {
	if !key.Present() {
		return nil
	}
	lists := key.List()
	if !slices.ContainsFunc(lists, yamldoc.Value.IsList) {
		lists = []yamldoc.Value{key}
	}

	var taken []int
	for _, list := range lists {
		slot := list.Numbers(deploy.ParseGPUs)
		slices.Sort(slot)
		switch {
		case len(slot) == 0 || slot[len(slot)-1] >= gpusPerNode:
			list.Expected(fmt.Sprintf("a list of GPUs from 0 to %d, since gpus_per_node is %d", gpusPerNode-1, gpusPerNode))
			return nil
		case slices.ContainsFunc(slot, func(gpu int) bool { return slices.Contains(taken, gpu) }):
			list.Expected("GPUs that are in no other list")
			return nil
		}
		taken = append(taken, slot...)
		slots = append(slots, slot)
	}
	return slots
}

func (j *job) checkSlotsWithColocation() {
	for _, r := range j.roles {
		if len(r.slots) > 0 && slices.ContainsFunc(j.roles, role.sharesNodes) {
			_ = r.slotsKey.Failf("it does not go with nodes: colocate: give decode nodes of its own, or leave gpu_indices out")
		}
	}
}

// checkOwnEngines refuses what srt-slurm does not allow beside a role's own engine.
func (j *job) checkOwnEngines() {
	hasOwn := func(r role) bool { return r.engineKey.Present() }
	if !slices.ContainsFunc(j.roles, hasOwn) {
		return
	}

	for _, r := range j.roles {
		switch {
		case j.root.Get("engine").Present():
			_ = j.root.Get("engine").Failf("a role has an engine of its own: name the engine here or in every role, not in both")
		case !hasOwn(r):
			r.engineKey.Expected("an engine in every role, since one role has its own")
		case j.frontendType == deploy.Dynamo:
			_ = r.engineKey.Failf("Dynamo takes one engine for all roles: name it at the top of the recipe, or set another frontend.type")
		}
	}
}
