package launcher

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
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
	if err := checkFlagsAgree(job); err != nil {
		return f, err
	}
	if job.RouterPort != 0 && !isPort(job.RouterPort) {
		return f, errors.New("--router-metrics-port: expected a port from 1 to 65535")
	}

	f.targets, err = parseTargets(job.Targets)
	if err != nil {
		return f, err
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
		if err := parseJobGPUs(flag, job.maxNodes(), f.jobGPUs); err != nil {
			return f, fmt.Errorf("--job-gpus %s: %w", flag, err)
		}
	}

	f.concurrencies, err = deploy.ParseConcurrencies(job.Concurrencies)
	if err != nil {
		return f, fmt.Errorf("--concurrencies: %w", err)
	}
	return f, nil
}

func checkFlagsAgree(job Job) error {
	switch {
	case job.File != "" && job.Recipe != "":
		return errors.New("--job and --recipe both describe the deployment: give one")
	case job.File != "" && job.Tachometer != "":
		return errors.New("--job and --tachometer both describe the deployment: give one")
	case job.Nodelist != "" && job.Recipe == "":
		return errors.New("--nodelist goes with --recipe")
	}
	return nil
}

// parseTargets names a wrong flag by its number, and does not quote it, since it may hold credentials.
func parseTargets(texts []string) (targets []schema.Target, err error) {
	for i, text := range texts {
		role, address, _ := strings.Cut(text, "=")
		if !slices.Contains(targetRoles, role) {
			return nil, fmt.Errorf("--target number %d: expected ROLE=URL, where ROLE is one of %s", i+1, strings.Join(targetRoles, ", "))
		}

		t, ok := parseTarget(address, role)
		if !ok {
			return nil, fmt.Errorf("--target number %d: expected a URL such as %s=http://node01:8000/metrics", i+1, role)
		}
		t.Why = "named by --target"
		targets = append(targets, t)
	}
	return targets, nil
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
