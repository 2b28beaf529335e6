// Package deploy is the one description of a deployment that every form of job
// is read into, and the rule that picks its targets.
package deploy

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strconv"

	"srtscope/schema"
)

// Deployment is a frontend and the processes of its workers.
type Deployment struct {
	FrontendType string    // "" if unknown
	Frontends    []Address // never nginx, if that can be known
	Public       Address   // where clients connect
	Processes    []Process
	RouterPort   int // of a router's metrics, if the description gives it

	// MayBeNginx means that the one frontend is only known to be where clients connect.
	MayBeNginx bool

	// Facts holds the parts of the plan other than its targets and GPUs.
	Facts schema.Plan
}

// Unverify marks the plan as one that may lack targets, or have wrong ones. The text gives the cause and its remedy.
func (d *Deployment) Unverify(format string, args ...any) {
	d.Facts.Unverified = true
	d.Warnf("the plan is unverified: "+format, args...)
}

// Warnf adds a warning to the plan.
func (d *Deployment) Warnf(format string, args ...any) {
	d.Facts.Warnings = append(d.Facts.Warnings, fmt.Sprintf(format, args...))
}

// Address is a host and a port.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// Process is one process of a worker. Rank 0 leads it.
type Process struct {
	Role         string
	Worker, Rank int
	Host         string
	SysPort      int
	HTTPPort     int
	GPUs         []int
	Numbering    Numbering // of GPUs
	UUIDs        []string  // more GPUs
	DataParallel bool      // it runs engines that its leader does not report
	HetGroup     *int
	Engine       string // "" if unknown
	NoMetrics    bool   // there is nothing to scrape, and a warning says why

	Known *Address // where its metrics are, if the launcher said so
}

// WorkerRoles lists the roles of workers, in the order they are placed.
var WorkerRoles = []string{schema.RolePrefill, schema.RoleDecode, schema.RoleAgg}

// WorkerName returns a name such as decode-1.
func WorkerName(role string, index int) string { return role + "-" + strconv.Itoa(index) }

// Name returns the name of the process's worker.
func (p Process) Name() string { return WorkerName(p.Role, p.Worker) }

// Leaders returns the indexes in Processes of the leaders of a role.
func (d *Deployment) Leaders(role string) (indexes []int) {
	for i, p := range d.Processes {
		if p.Role == role && p.Rank == 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Sort orders the processes by role, worker and rank.
func (d *Deployment) Sort() {
	slices.SortStableFunc(d.Processes, func(a, b Process) int {
		byRole := slices.Index(WorkerRoles, a.Role) - slices.Index(WorkerRoles, b.Role)
		return cmp.Or(byRole, a.Worker-b.Worker, a.Rank-b.Rank)
	})
}

// Locator returns the GPUs of a process, with their indexes on its host.
type Locator func(Process) []schema.GPU

// AsWritten is a Locator for a process that has only indexes, which it leaves as they are.
func AsWritten(p Process) (gpus []schema.GPU) {
	for _, index := range p.GPUs {
		gpus = append(gpus, schema.GPU{Index: index})
	}
	return gpus
}

// Assignments returns the process's GPU assignments.
func (p Process) Assignments(locate Locator) []schema.GPU {
	gpus := locate(p)
	for i := range gpus {
		g := &gpus[i]
		g.Host = p.Host
		g.Role = p.Role
		g.Worker = p.Name()
		g.WorkerIndex = p.Worker
		g.Process = p.Rank
		g.HetGroup = p.HetGroup
	}
	return gpus
}
