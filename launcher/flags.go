package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

var targetRoles = append([]string{schema.RoleFrontend}, deploy.WorkerRoles...)

// flags is what the command line itself adds to a plan.
type flags struct {
	targets       []schema.Target
	gpus          []deploy.Process
	concurrencies []int
}

func parseFlags(job Job) (f flags, err error) {
	switch {
	case job.File != "" && job.Recipe != "":
		return f, errors.New("--job and --recipe both describe the deployment: give one")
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
		t, ok := parseTarget(address)
		if !ok {
			return f, fmt.Errorf("--target number %d: expected a URL such as %s=http://node01:8000/metrics", i+1, role)
		}
		t.Role, t.Why = role, "named by --target"
		f.targets = append(f.targets, t)
	}
	for _, flag := range job.GPUs {
		p, err := parseGPUs(flag)
		if err != nil {
			return f, fmt.Errorf("--gpus %s: %w", flag, err)
		}
		f.gpus = append(f.gpus, p)
	}
	if f.concurrencies, err = deploy.ParseConcurrencies(job.Concurrencies); err != nil {
		return f, fmt.Errorf("--concurrencies: %w", err)
	}
	return f, nil
}

func parseGPUs(flag string) (p deploy.Process, err error) {
	role, rest, _ := strings.Cut(flag, "=")
	host, list, err := net.SplitHostPort(rest)
	if err != nil || list == "" || !deploy.IsHost(host) || !slices.Contains(deploy.WorkerRoles, role) {
		return p, fmt.Errorf("expected ROLE=HOST:0,1, where ROLE is one of %s", strings.Join(deploy.WorkerRoles, ", "))
	}
	gpus, err := deploy.ParseGPUs(list)
	return deploy.Process{Role: role, Host: host, GPUs: gpus}, err
}

// addTo numbers the workers of the flags after those of plan. The nth --gpus of
// a role goes to the worker of its nth --target.
func (f flags) addTo(plan *schema.Plan) {
	plan.Source = cmp.Or(plan.Source, "flags")
	taken, known := map[string]bool{}, map[string]bool{}
	for _, t := range plan.Targets {
		taken[t.Worker], known[endpointKey(t.URL)] = true, true
	}
	next := map[string]int{}
	newWorker := func(role string) int {
		for taken[deploy.WorkerName(role, next[role])] {
			next[role]++
		}
		taken[deploy.WorkerName(role, next[role])] = true
		return next[role]
	}

	added := map[string][]int{}
	for _, t := range f.targets {
		if known[endpointKey(t.URL)] {
			plan.Warnings = append(plan.Warnings, t.URL+" is named twice: it is scraped once")
			continue
		}
		worker := newWorker(t.Role)
		t.Worker, added[t.Role], known[endpointKey(t.URL)] = deploy.WorkerName(t.Role, worker), append(added[t.Role], worker), true
		plan.Targets = append(plan.Targets, t)
	}
	for _, p := range f.gpus {
		if waiting := added[p.Role]; len(waiting) > 0 {
			p.Worker, added[p.Role] = waiting[0], waiting[1:]
		} else {
			p.Worker = newWorker(p.Role)
		}
		plan.GPUs = append(plan.GPUs, p.Assignments()...)
	}
}
