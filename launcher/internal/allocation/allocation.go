// Package allocation finds out which GPUs a job holds on each node, and turns the job's
// indexes into the node's. docs/details/gpus.md lists its sources, and what each can tell.
package allocation

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"sync"

	"srtscope/internal/hostname"
	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// The sources, in the order in which they are trusted.
const (
	fromFlag     = "--job-gpus"
	jobVariable  = "SLURM_JOB_GPUS"
	fromScontrol = "scontrol"
	stepVariable = "SLURM_STEP_GPUS"
	cudaVariable = "CUDA_VISIBLE_DEVICES"
)

// Sources is what may tell a job's GPUs.
type Sources struct {
	Given    map[string][]int // by node, in lower case
	Getenv   func(string) string
	ShowJob  func(id string) (string, error) // nil if there is no scontrol to ask
	Hurried  bool                            // scontrol is asked only to map indexes, and not to check them
	Hostname string
	Nodes    func() []string // the job's; none if they are unknown
}

// holding is the GPUs that a job holds on one node, in the job's order.
type holding struct {
	source  string // "" if none tells
	indexes []int  // the node's
	uuids   []string
	// unmanaged means that SLURM gave the job no GPU on any node, and so hides or renumbers none.
	unmanaged bool
}

func (h holding) count() int { return len(h.indexes) + len(h.uuids) }

func (h holding) isKnown() bool { return h.source != "" && !h.unmanaged }

// allocation asks each source only when it is needed.
type allocation struct {
	Sources
	given    nodeTable
	scontrol func() (details, error)
	byHost   map[string]holding
	needed   map[string]int // by host, how many GPUs the job must hold for its plan
}

func newAllocation(sources Sources) *allocation {
	a := &allocation{
		Sources: sources,
		given:   newNodeTable(sources.Given),
		byHost:  map[string]holding{},
		needed:  map[string]int{},
	}
	a.Nodes = sync.OnceValue(sources.Nodes)
	a.scontrol = sync.OnceValues(a.askScontrol)
	return a
}

func (a *allocation) askScontrol() (details, error) {
	// In a later group of a heterogeneous job, SLURM_JOB_ID may be that of the group alone.
	id := cmp.Or(a.Getenv("SLURM_JOB_ID_HET_GROUP_0"), a.Getenv("SLURM_JOB_ID"))
	if _, err := strconv.ParseUint(id, 10, 64); err != nil {
		return details{}, errors.New("SLURM_JOB_ID is not set to a job's id")
	}
	if a.ShowJob == nil {
		return details{}, errors.New("scontrol was not asked")
	}

	output, err := a.ShowJob(id)
	if err != nil {
		return details{}, err
	}
	return parseDetails(output, id)
}

func (a *allocation) inJob() bool {
	return a.Getenv("SLURM_JOB_ID") != "" || a.Getenv(jobVariable) != "" || a.Getenv(stepVariable) != ""
}

// on returns what the first source that knows says of a host.
func (a *allocation) on(host string) holding {
	if h, asked := a.byHost[host]; asked {
		return h
	}

	var h holding
	for _, source := range []func(string) holding{a.byFlag, a.byJobVariable, a.byScontrol, a.byStepVariable, a.byCUDAVariable} {
		h = source(host)
		if h.source != "" {
			break
		}
	}

	isOfOneProcess := h.source == stepVariable || h.source == cudaVariable
	if isOfOneProcess && h.count() < a.needed[host] {
		h = holding{} // the workers have other GPUs than this process
	}
	a.byHost[host] = h
	return h
}

func (a *allocation) byFlag(host string) holding {
	if indexes, found := a.lookUp(a.given, host); found {
		return holding{source: fromFlag, indexes: indexes}
	}
	return holding{}
}

// byJobVariable minds that SLURM_JOB_GPUS is of the batch node, and that srun passes it on unchanged to every other.
func (a *allocation) byJobVariable(host string) holding {
	if a.Getenv(jobVariable) == "" || !a.isThisNode(host) || (a.inStep() && len(a.Nodes()) != 1) {
		return holding{}
	}
	return a.slurmVariable(jobVariable)
}

func (a *allocation) byScontrol(host string) holding {
	job, err := a.scontrol()
	if err != nil {
		return holding{}
	}
	if indexes, found := a.lookUp(job.nodes, host); found {
		return holding{source: fromScontrol, indexes: indexes, unmanaged: !job.hasGPUs}
	}
	return holding{}
}

// byStepVariable comes late, since a step may have only some of the job's GPUs.
func (a *allocation) byStepVariable(host string) holding {
	if a.Getenv(stepVariable) == "" || !a.isThisNode(host) {
		return holding{}
	}
	return a.slurmVariable(stepVariable)
}

func (a *allocation) slurmVariable(name string) holding {
	indexes, err := deploy.ParseGPUs(a.Getenv(name))
	if err != nil || len(indexes) == 0 { // older versions write NoDevFiles
		return holding{}
	}
	return holding{source: name, indexes: indexes}
}

// byCUDAVariable tells nothing if a job's variable counts from 0, as it does for any GPUs under a device cgroup.
func (a *allocation) byCUDAVariable(host string) holding {
	indexes, uuids, err := deploy.ParseGPUsAndUUIDs(a.Getenv(cudaVariable))
	isOfOneKind := (len(indexes) > 0) != (len(uuids) > 0)
	mayBeRenumbered := len(indexes) > 0 && countsFromZero(slices.Sorted(slices.Values(indexes))) && a.inJob()
	if err != nil || !isOfOneKind || mayBeRenumbered || !a.isThisNode(host) {
		return holding{}
	}
	return holding{source: cudaVariable, indexes: indexes, uuids: uuids}
}

func countsFromZero(indexes []int) bool { return schema.JobGPUs{Indexes: indexes}.CountFromZero() }

// inStep reports whether srun started this process. The ids of the batch and interactive steps are at the top of 32 bits.
func (a *allocation) inStep() bool {
	const firstSpecialStep = 0xfffffff0
	id, err := strconv.ParseUint(a.Getenv("SLURM_STEP_ID"), 10, 64)
	if err != nil {
		return a.Getenv(stepVariable) != ""
	}
	return id < firstSpecialStep
}

// thisNode returns the name of the node whose variables we have, which may be "".
func (a *allocation) thisNode() string {
	if name := a.Getenv("SLURMD_NODENAME"); name != "" {
		return name
	}
	if a.inJob() && len(a.Nodes()) == 1 {
		return a.Nodes()[0]
	}
	return a.Hostname
}

// isThisNode takes a loopback address for this node, unless it is how SLURM calls another.
func (a *allocation) isThisNode(host string) bool {
	if hostname.Same(host, a.thisNode()) {
		return true
	}
	isAlias := hostname.IsLoopback(host) || hostname.Same(host, a.Hostname)
	return isAlias && (!a.inJob() || !slices.Contains(a.Nodes(), host))
}

// lookUp also tries this node's own name, for a host such as localhost.
func (a *allocation) lookUp(nodes nodeTable, host string) (indexes []int, found bool) {
	indexes, found = nodes.find(host)
	if !found && len(nodes.byNode) > 0 && a.isThisNode(host) {
		return nodes.find(a.thisNode())
	}
	return indexes, found
}

// slurmRenumbers compares the node's indexes of this process's GPUs with those that SLURM gave it for CUDA.
// Users often change CUDA_VISIBLE_DEVICES, and seldom its twins.
func (a *allocation) slurmRenumbers() (renumbers, known bool) {
	own := a.slurmVariable(jobVariable).indexes
	if a.inStep() {
		own = a.slurmVariable(stepVariable).indexes
	}
	if countsFromZero(own) {
		return false, false
	}

	for _, name := range []string{"GPU_DEVICE_ORDINAL", "ROCR_VISIBLE_DEVICES", cudaVariable} {
		switch local := a.slurmVariable(name).indexes; {
		case slices.Equal(local, own):
			return false, true
		case len(local) == len(own) && countsFromZero(local):
			return true, true
		}
	}
	return false, false
}
