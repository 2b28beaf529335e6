package attempts

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/schema"
)

// Each sidecar numbers its workers from 0. So within an attempt two servers may have one name, and one server two.

// server is the same for the targets that lead to the same metrics.
type server struct{ url, node, role string }

func (s *Sidecar) serverOf(t schema.Target) server {
	parsed, err := url.Parse(t.URL)
	if err != nil {
		return server{url: t.URL, role: t.Role}
	}

	// A URL without a path ends up at one of these two.
	path := strings.TrimSuffix(parsed.Path, "/")
	path = strings.TrimSuffix(path, "/prometheus/metrics")
	parsed.Path = strings.TrimSuffix(path, "/metrics")
	parsed.Host = strings.ToLower(parsed.Host)
	return server{url: parsed.String(), node: s.nodeOf(parsed.Hostname()), role: t.Role}
}

// names is what an attempt calls the things of one sidecar's plan.
type names struct {
	workers   map[string]string // only those that may differ from their own
	processes map[TargetKey]Process
	plan      schema.Plan // its targets, GPUs and concurrencies
}

// WorkerName returns the name under which the sidecar's attempt knows one of its workers.
func (s *Sidecar) WorkerName(own string) string { return cmp.Or(s.names.workers[own], own) }

// ProcessName is WorkerName for a target. One that is not planned keeps its own.
func (s *Sidecar) ProcessName(key TargetKey) (name Process, planned bool) {
	if name, planned := s.names.processes[key]; planned {
		return name, true
	}
	return key.Process, false
}

// Renamed lists the sidecar's workers that its attempt knows by other names, in the order of its plan.
func (s *Sidecar) Renamed() (workers []string) {
	for _, t := range s.Plan.Targets {
		if s.WorkerName(t.Worker) != t.Worker {
			workers = append(workers, t.Worker)
		}
	}
	return distinct.Of(workers)
}

// namer gives each server of an attempt one name of its own. The sidecar that started first keeps its names.
type namer struct {
	byServer map[server]Process
	given    map[Process]bool
	inUse    map[string]bool   // the workers of every plan
	next     map[string]int    // by role, the number from which a new name is sought
	gpuHosts map[string]string // by worker, as soleGPUHosts gives them
}

func (a *Attempt) nameWorkers() {
	n := namer{
		byServer: map[server]Process{},
		given:    map[Process]bool{},
		inUse:    map[string]bool{},
		next:     map[string]int{},
		gpuHosts: map[string]string{},
	}
	for _, s := range a.Sidecars {
		for _, t := range s.Plan.Targets {
			n.inUse[t.Worker] = true
		}
		for _, gpu := range s.Plan.GPUs {
			n.inUse[gpu.Worker] = true
		}
	}

	for _, s := range a.Sidecars {
		if leader := slices.IndexFunc(a.Sidecars, s.isLedBy); leader >= 0 {
			s.Plan.GPUs = a.Sidecars[leader].Plan.GPUs
		}
	}
	for i, s := range a.Sidecars {
		if sibling := slices.IndexFunc(a.Sidecars[:i], s.isShardOfSamePlan); sibling >= 0 {
			s.names = a.Sidecars[sibling].names
		} else {
			n.name(s)
		}
	}
}

func (s *Sidecar) isShardOfSamePlan(other *Sidecar) bool {
	return s.ShardCount > 1 && other.ShardCount > 1 && slices.Equal(s.Plan.Targets, other.Plan.Targets) &&
		slices.Equal(gpusByNodesIndex(s), gpusByNodesIndex(other)) && slices.Equal(s.Plan.Concurrencies, other.Plan.Concurrencies)
}

// isLedBy reports whether other is the shard 0 of s. Its GPUs hold for both, since it alone asks the exporters.
func (s *Sidecar) isLedBy(other *Sidecar) bool {
	return other.ShardIndex == 0 && s.isShardOfSamePlan(other)
}

// gpusByNodesIndex leaves out the GPUs whose indexes a shard had to work out, as well as its node let it.
func gpusByNodesIndex(s *Sidecar) []schema.GPU {
	return slices.DeleteFunc(slices.Clone(s.Plan.GPUs), func(g schema.GPU) bool { return g.JobIndex != nil || g.UUID != "" })
}

func (n *namer) name(s *Sidecar) {
	s.names = &names{workers: n.workerNames(s), processes: map[TargetKey]Process{}}
	s.names.plan = schema.Plan{
		GPUs:          n.nameGPUs(s), // first, while its own servers are not yet known
		JobGPUs:       s.Plan.JobGPUs,
		Concurrencies: s.Plan.Concurrencies,
	}
	s.names.plan.Targets = n.nameTargets(s)
}

// workerNames gives a worker the name that its server has already, or a new one if another server has taken its own.
func (n *namer) workerNames(s *Sidecar) map[string]string {
	names := n.knownWorkers(s)
	for _, t := range s.Plan.Targets {
		if names[t.Worker] == "" && n.given[Process{t.Worker, t.Rank}] {
			names[t.Worker] = n.newName(t.Role)
		}
	}
	return names
}

// knownWorkers returns the names of those of a sidecar's workers that an earlier sidecar polls too.
func (n *namer) knownWorkers(s *Sidecar) map[string]string {
	names := map[string]string{}
	for _, t := range s.Plan.Targets {
		if known, isKnown := n.byServer[s.serverOf(t)]; isKnown && names[t.Worker] == "" {
			names[t.Worker] = known.Worker
		}
	}
	return names
}

func (n *namer) newName(role string) string {
	for {
		name := role + "-" + strconv.Itoa(n.next[role])
		n.next[role]++
		if !n.inUse[name] {
			return name
		}
	}
}

func (n *namer) nameTargets(s *Sidecar) []schema.Target {
	targets := slices.Clone(s.Plan.Targets)
	added := map[server]Process{}
	for i, t := range targets {
		server := s.serverOf(t)
		name, isKnown := n.byServer[server]
		if !isKnown {
			name = Process{s.WorkerName(t.Worker), t.Rank}
			added[server] = name
		}

		s.names.processes[s.KeyOf(t.URL, t.Worker, t.Rank)] = name
		targets[i].Worker = name.Worker
		targets[i].Rank = name.Rank
	}

	for server, name := range added { // only now, since within one plan the names are right
		n.byServer[server] = name
		n.given[name] = true
	}
	return targets
}

// nameGPUs spells the host of a known worker as the earlier sidecar did. A GPU of "localhost"
// gets the sidecar's host, if that is another than the host of the attempt's first.
func (n *namer) nameGPUs(s *Sidecar) []schema.GPU {
	known := n.knownWorkers(s)
	ownHosts := soleGPUHosts(s.Plan.GPUs)
	isElsewhere := s.Host != s.Attempt.Sidecars[0].Host

	gpus := slices.Clone(s.Plan.GPUs)
	for i, gpu := range gpus {
		gpus[i].Worker = s.WorkerName(gpu.Worker)
		switch earlierHost := n.gpuHosts[known[gpu.Worker]]; {
		case earlierHost != "" && ownHosts[gpu.Worker] != "":
			gpus[i].Host = earlierHost
		case isElsewhere:
			gpus[i].Host = cmp.Or(s.nodeOf(gpu.Host), gpu.Host)
		}
	}

	maps.Copy(n.gpuHosts, soleGPUHosts(gpus))
	return gpus
}

// soleGPUHosts returns the host of each worker's GPUs, or "" for one that spans several.
func soleGPUHosts(gpus []schema.GPU) map[string]string {
	hosts := map[string]string{}
	for _, gpu := range gpus {
		if host, seen := hosts[gpu.Worker]; !seen {
			hosts[gpu.Worker] = gpu.Host
		} else if host != gpu.Host {
			hosts[gpu.Worker] = ""
		}
	}
	return hosts
}
