package allocation

import (
	"slices"
	"strconv"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// Locator gives the GPUs of processes the indexes of their nodes, and notes where it cannot.
type Locator struct {
	job *allocation

	counted      []string // the hosts on which the job's GPUs are needed or known, each once
	isCounted    map[string]bool
	placeholders map[string]map[string]int // by host, and by what a GPU without an index is called
	doubts       doubts
}

// NewLocator takes all the processes that it will be asked for. It asks no source yet.
func NewLocator(processes []deploy.Process, sources Sources) *Locator {
	job := newAllocation(sources)
	for _, p := range processes {
		if p.Numbering == deploy.JobsIndexes && len(p.GPUs) > 0 {
			job.needed[p.Host] = max(job.needed[p.Host], slices.Max(p.GPUs)+1)
		}
		if p.Numbering == deploy.AllOfTheJob { // it is of the batch node, and a job seldom has fewer on another
			job.needed[p.Host] = max(job.needed[p.Host], job.slurmVariable(jobVariable).count())
		}
	}
	return &Locator{job: job, isCounted: map[string]bool{}, placeholders: map[string]map[string]int{}}
}

// Locate is a deploy.Locator.
func (l *Locator) Locate(p deploy.Process) (gpus []schema.GPU) {
	switch {
	case p.Numbering == deploy.AllOfTheJob:
		gpus = l.allOfTheJob(p.Host)
	case len(p.GPUs) == 0:
	case p.Numbering == deploy.JobsIndexes:
		gpus = l.byJobsIndexes(p.Host, p.GPUs)
	case p.Numbering == deploy.CUDAsIndexes:
		gpus = l.byCUDAsIndexes(p)
	default:
		gpus = l.byNodesIndexes(p)
	}

	if len(p.UUIDs) > 0 {
		l.heldOn(p.Host)
	}
	for _, uuid := range p.UUIDs {
		gpus = append(gpus, l.byUUID(p.Host, uuid))
	}
	return gpus
}

func (l *Locator) byUUID(host, uuid string) schema.GPU {
	return schema.GPU{Index: l.placeholder(host, uuid), UUID: uuid}
}

// placeholder returns the negative index of a GPU whose own is unknown. Workers that share the GPU get the same.
func (l *Locator) placeholder(host, name string) int {
	name = strings.ToLower(name)
	if l.placeholders[host] == nil {
		l.placeholders[host] = map[string]int{}
	}

	given := l.placeholders[host]
	if given[name] == 0 {
		given[name] = -1 - len(given)
	}
	return given[name]
}

func (l *Locator) allOfTheJob(host string) []schema.GPU {
	held := l.job.on(host)
	if held.count() == 0 {
		l.doubts.uncounted.add(host)
		return nil
	}

	places := make([]int, held.count())
	for place := range places {
		places[place] = place
	}
	return l.byJobsIndexes(host, places)
}

func (l *Locator) byJobsIndexes(host string, places []int) (gpus []schema.GPU) {
	l.count(host)
	held := l.job.on(host)
	for _, place := range places {
		var gpu schema.GPU
		switch {
		case !held.isKnown():
			gpu.Index = place
		case place < len(held.indexes):
			gpu.Index = held.indexes[place]
		case place < len(held.uuids):
			gpu = l.byUUID(host, held.uuids[place])
		default: // any index that it got would be that of someone else's GPU
			gpu.Index = l.placeholder(host, strconv.Itoa(place))
			l.doubts.tooFew.add(host)
		}
		gpu.JobIndex = new(place)
		gpus = append(gpus, gpu)
	}
	return gpus
}

func (l *Locator) count(host string) {
	if !l.isCounted[host] {
		l.isCounted[host] = true
		l.counted = append(l.counted, host)
	}
}

func (l *Locator) byNodesIndexes(p deploy.Process) []schema.GPU {
	if held, known := l.heldOn(p.Host); known && !holdsAll(held.indexes, p.GPUs) {
		l.doubts.notHeld = append(l.doubts.notHeld, p)
	}
	return deploy.AsWritten(p)
}

// heldOn is for a host whose GPUs need no mapping. What the job holds there goes into the plan all the same, to check them by.
func (l *Locator) heldOn(host string) (held holding, known bool) {
	if l.job.Hurried && l.job.byFlag(host).source == "" && l.job.byJobVariable(host).source == "" {
		return holding{}, false
	}

	held = l.job.on(host)
	known = held.isKnown() && held.source != cudaVariable
	if known {
		l.count(host)
	}
	return held, known
}

func holdsAll(held, indexes []int) bool {
	return !slices.ContainsFunc(indexes, func(index int) bool { return !slices.Contains(held, index) })
}

// byCUDAsIndexes works out whether the indexes are the node's, or count the GPUs that a device cgroup leaves visible.
func (l *Locator) byCUDAsIndexes(p deploy.Process) []schema.GPU {
	held := l.job.on(p.Host)
	switch {
	case held.source == "" && l.job.inJob():
		return l.byJobsIndexes(p.Host, p.GPUs)
	case !held.isKnown() || held.source == cudaVariable:
		return deploy.AsWritten(p)
	}

	visible := held.indexes
	if step := l.job.byStepVariable(p.Host); step.isKnown() && holdsAll(held.indexes, step.indexes) {
		visible = step.indexes
	}
	areTheNodes := l.areTheNodes(p, visible)

	places := slices.Clone(p.GPUs)
	for i, index := range p.GPUs {
		switch {
		case areTheNodes:
			places[i] = slices.Index(held.indexes, index)
		case index < len(visible):
			places[i] = slices.Index(held.indexes, visible[index])
		}
	}
	return l.byJobsIndexes(p.Host, places)
}

// areTheNodes goes by the indexes themselves and, where they can be read both ways, by how SLURM counts on this node.
func (l *Locator) areTheNodes(p deploy.Process, visible []int) bool {
	if !holdsAll(visible, p.GPUs) {
		return false
	}
	highest := slices.Max(p.GPUs)
	if highest >= len(visible) || countsFromZero(visible[:highest+1]) {
		return true
	}

	renumbers, known := l.job.slurmRenumbers()
	if !known {
		l.doubts.ambiguous.add(p.Host)
	}
	return known && !renumbers
}
