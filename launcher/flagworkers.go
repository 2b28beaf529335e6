package launcher

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// addTo adds the workers of --target and --gpus to a plan, and numbers them after those that it has.
func (f flags) addTo(plan *schema.Plan, locate deploy.Locator) {
	plan.Source = cmp.Or(plan.Source, "flags")

	names := newWorkerNames(plan.Targets)
	workersByRole := f.addTargets(plan, names)
	for _, role := range deploy.WorkerRoles {
		f.addGPUs(plan, role, workersByRole[role], names, locate)
	}
}

// addTargets returns the worker of each --target, also of one that repeats another target.
func (f flags) addTargets(plan *schema.Plan, names workerNames) (workersByRole map[string][]string) {
	hasDeployment := len(plan.Targets) > 0
	workerAt := map[string]string{} // by endpointKey
	for _, t := range plan.Targets {
		workerAt[endpointKey(t)] = t.Worker
	}

	workersByRole = map[string][]string{}
	shownURLs := map[string]bool{}
	for _, t := range f.targets {
		if worker := workerAt[endpointKey(t)]; worker != "" {
			plan.Warnings = append(plan.Warnings, t.URL+" is named twice: it is scraped once")
			workersByRole[t.Role] = append(workersByRole[t.Role], worker)
			continue
		}

		t.Unlisted = hasDeployment
		t.Worker = names.fresh(t.Role)
		if shownURLs[t.URL] { // the two differ only in their credentials
			t.URL += "#" + t.Worker
		}
		plan.Targets = append(plan.Targets, t)

		workersByRole[t.Role] = append(workersByRole[t.Role], t.Worker)
		workerAt[endpointKey(t)] = t.Worker
		shownURLs[t.URL] = true
	}
	return workersByRole
}

// addGPUs gives the nth --gpus of a role to the worker of its nth --target, and
// further ones to the plan's workers that have no GPUs, then to new workers.
func (f flags) addGPUs(plan *schema.Plan, role string, workers []string, names workerNames, locate deploy.Locator) {
	isOfOtherRole := func(worker string) bool { return !strings.HasPrefix(worker, role+"-") }

	processes := slices.DeleteFunc(slices.Clone(f.gpus), func(p deploy.Process) bool { return p.Role != role })
	if len(processes) != len(workers) { // a repeated target has no --gpus of its own
		workers = distinct.Of(slices.Concat(workers, plan.WorkersWithoutGPUs()))
		workers = slices.DeleteFunc(workers, isOfOtherRole)
	}

	for i, p := range processes {
		if i >= len(workers) || isOfOtherRole(workers[i]) {
			workers = slices.Insert(workers, i, names.fresh(role))
		}
		p.Worker, _ = strconv.Atoi(strings.TrimPrefix(workers[i], role+"-")) // WorkerName wrote it
		p.Host = spelling(plan.GPUs, p.Host)

		for _, gpu := range p.Assignments(locate) {
			if !isAssigned(plan.GPUs, gpu) {
				plan.GPUs = append(plan.GPUs, gpu)
			}
		}
	}
}

func isAssigned(gpus []schema.GPU, gpu schema.GPU) bool {
	return slices.ContainsFunc(gpus, func(other schema.GPU) bool {
		return other.Host == gpu.Host && other.Index == gpu.Index && other.Worker == gpu.Worker
	})
}

// spelling returns a host as the GPUs so far have it, since names of hosts ignore case.
func spelling(gpus []schema.GPU, host string) string {
	if i := slices.IndexFunc(gpus, func(g schema.GPU) bool { return strings.EqualFold(g.Host, host) }); i >= 0 {
		return gpus[i].Host
	}
	return host
}

// workerNames gives out the names that no worker has yet.
type workerNames struct {
	taken map[string]bool
	next  map[string]int // by role
}

func newWorkerNames(planned []schema.Target) workerNames {
	n := workerNames{taken: map[string]bool{}, next: map[string]int{}}
	for _, t := range planned {
		n.taken[t.Worker] = true
	}
	return n
}

func (n workerNames) fresh(role string) string {
	for n.taken[deploy.WorkerName(role, n.next[role])] {
		n.next[role]++
	}
	name := deploy.WorkerName(role, n.next[role])
	n.taken[name] = true
	return name
}
