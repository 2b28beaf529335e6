package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/nodelist"
	"srtscope/schema"
)

var targetRoles = slices.Concat([]string{schema.RoleFrontend}, deploy.WorkerRoles, []string{schema.RoleHost})

// flags is what the command line itself adds to a plan.
type flags struct {
	targets       []schema.Target
	gpus          []deploy.Process
	jobGPUs       map[string][]int // by node, in lower case
	concurrencies []int
}

func parseFlags(job Job) (f flags, err error) {
	switch {
	case job.File != "" && job.Recipe != "":
		return f, errors.New("--job and --recipe both describe the deployment: give one")
	case job.File != "" && job.Tachometer != "":
		return f, errors.New("--job and --tachometer both describe the deployment: give one")
	case job.Nodelist != "" && job.Recipe == "":
		return f, errors.New("--nodelist goes with --recipe")
	case job.RouterPort != 0 && !isPort(job.RouterPort):
		return f, errors.New("--router-metrics-port: expected a port from 1 to 65535")
	}
	// These messages count the flags and do not quote them, since they may hold credentials.
	for i, flag := range job.Targets {
		role, address, _ := strings.Cut(flag, "=")
		if !slices.Contains(targetRoles, role) {
			return f, fmt.Errorf("--target number %d: expected ROLE=URL, where ROLE is one of %s", i+1, strings.Join(targetRoles, ", "))
		}
		t, ok := parseTarget(address, role)
		if !ok {
			return f, fmt.Errorf("--target number %d: expected a URL such as %s=http://node01:8000/metrics", i+1, role)
		}
		t.Why = "named by --target"
		f.targets = append(f.targets, t)
	}
	for _, flag := range job.GPUs {
		p, err := parseGPUs(flag)
		if err != nil {
			return f, fmt.Errorf("--gpus %s: %w", flag, err)
		}
		f.gpus = append(f.gpus, p)
	}
	f.jobGPUs = map[string][]int{}
	for _, flag := range job.JobGPUs {
		if err := parseJobGPUs(flag, cmp.Or(job.MaxNodes, DefaultMaxNodes), f.jobGPUs); err != nil {
			return f, fmt.Errorf("--job-gpus %s: %w", flag, err)
		}
	}
	if f.concurrencies, err = deploy.ParseConcurrencies(job.Concurrencies); err != nil {
		return f, fmt.Errorf("--concurrencies: %w", err)
	}
	return f, nil
}

// hostAndList matches HOST:LIST, where an IPv6 address is in brackets. The list may have a colon of its own.
var hostAndList = regexp.MustCompile(`(?s)^(?:\[([^\]]*)\]|([^:]*)):(.+)$`)

func parseGPUs(flag string) (p deploy.Process, err error) {
	role, rest, _ := strings.Cut(flag, "=")
	match := hostAndList.FindStringSubmatch(rest)
	if match == nil || !deploy.IsHost(match[1]+match[2]) || !slices.Contains(deploy.WorkerRoles, role) {
		return p, fmt.Errorf("expected ROLE=HOST:0,1, where ROLE is one of %s", strings.Join(deploy.WorkerRoles, ", "))
	}

	p = deploy.Process{Role: role, Host: match[1] + match[2]}
	err = p.SetGPUs(match[3])
	return p, err
}

// parseJobGPUs parses NODES:LIST, and adds it to byNode.
func parseJobGPUs(flag string, maxNodes int, byNode map[string][]int) error {
	list, indexes, _ := strings.Cut(flag, ":")
	gpus, err := deploy.ParseGPUs(indexes)
	if err != nil {
		return err
	}
	if list == "" || len(gpus) == 0 {
		return errors.New("expected nodes and the job's GPUs on each, such as gpu[01-02]:4-7")
	}

	nodes, err := nodelist.Expand(list, maxNodes)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		if byNode[strings.ToLower(node)] != nil {
			return fmt.Errorf("expected each node once, not %s twice", node)
		}
		byNode[strings.ToLower(node)] = gpus
	}
	return nil
}

// addTo numbers the workers of the flags after those of plan.
func (f flags) addTo(plan *schema.Plan, locate deploy.Locator) {
	plan.Source = cmp.Or(plan.Source, "flags")
	names := workerNames{taken: map[string]bool{}, next: map[string]int{}}
	known, shown := map[string]string{}, map[string]bool{} // workers by endpoint; URLs
	for _, t := range plan.Targets {
		names.taken[t.Worker], known[endpointKey(t)] = true, t.Worker
	}
	named := map[string][]string{} // by role, the worker of each --target
	described := len(plan.Targets) > 0
	for _, t := range f.targets {
		t.Unlisted = described
		if worker := known[endpointKey(t)]; worker != "" {
			plan.Warnings = append(plan.Warnings, t.URL+" is named twice: it is scraped once")
			named[t.Role] = append(named[t.Role], worker)
			continue
		}
		if t.Worker = names.fresh(t.Role); shown[t.URL] { // they differ only in what is hidden
			t.URL += "#" + t.Worker
		}
		named[t.Role], known[endpointKey(t)], shown[t.URL] = append(named[t.Role], t.Worker), t.Worker, true
		plan.Targets = append(plan.Targets, t)
	}
	for _, role := range deploy.WorkerRoles {
		f.addGPUs(plan, role, named[role], names, locate)
	}
}

// addGPUs gives the nth --gpus of a role to the worker of its nth --target, and
// further ones to the plan's workers that have no GPUs, then to new workers.
func (f flags) addGPUs(plan *schema.Plan, role string, workers []string, names workerNames, locate deploy.Locator) {
	gpus := slices.DeleteFunc(slices.Clone(f.gpus), func(p deploy.Process) bool { return p.Role != role })
	if len(gpus) != len(workers) { // a repeated target has no --gpus of its own
		seen := map[string]bool{}
		workers = slices.DeleteFunc(append(workers, plan.WorkersWithoutGPUs()...), func(worker string) (drop bool) {
			drop, seen[worker] = seen[worker] || !strings.HasPrefix(worker, role+"-"), true
			return drop
		})
	}
	for i, p := range gpus {
		p.Host = spelling(plan.GPUs, p.Host)
		if i >= len(workers) || !strings.HasPrefix(workers[i], role+"-") {
			workers = slices.Insert(workers, i, names.fresh(role))
		}
		p.Worker, _ = strconv.Atoi(strings.TrimPrefix(workers[i], role+"-")) // WorkerName wrote it
		for _, g := range p.Assignments(locate) {
			repeats := func(other schema.GPU) bool {
				return other.Host == g.Host && other.Index == g.Index && other.Worker == g.Worker
			}
			if !slices.ContainsFunc(plan.GPUs, repeats) {
				plan.GPUs = append(plan.GPUs, g)
			}
		}
	}
}

// spelling returns a host as the GPUs so far have it, since names of hosts ignore case.
func spelling(gpus []schema.GPU, host string) string {
	if i := slices.IndexFunc(gpus, func(g schema.GPU) bool { return strings.EqualFold(g.Host, host) }); i >= 0 {
		return gpus[i].Host
	}
	return host
}

type workerNames struct {
	taken map[string]bool
	next  map[string]int // by role
}

func (n workerNames) fresh(role string) string {
	for n.taken[deploy.WorkerName(role, n.next[role])] {
		n.next[role]++
	}
	name := deploy.WorkerName(role, n.next[role])
	n.taken[name] = true
	return name
}
