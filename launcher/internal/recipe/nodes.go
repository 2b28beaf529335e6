package recipe

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/launcher/internal/deploy"
	"srtscope/schema"
)

// Where a recipe may put its frontend.
const (
	onHead        = "head"
	onFirstDecode = "first_decode"
	onLastDecode  = "last_decode"
	onDedicated   = "dedicated"
)

// nodes is a job's nodes, by what they are for.
type nodes struct {
	head   string
	groups [][]string // the worker nodes; two lists in a heterogeneous job
}

// tooFewError says how many nodes are needed.
type tooFewError struct{ error }

// divide sets apart the nodes that are not for workers, once it knows that there are enough.
func (j *job) divide(groups [][]string) (nodes, error) {
	want := j.dedicated
	hasAgg := slices.ContainsFunc(j.roles, func(r role) bool { return r.name == schema.RoleAgg })
	if len(groups) > 1 && (want.frontend || want.client || hasAgg || j.serviceNodes > 0) {
		return nodes{}, j.root.Get("resources").Failf(
			"in a heterogeneous job, expected prefill and decode workers, and no nodes for the frontend, the client or a service")
	}

	// Dedicated nodes come off the front of the list, but the client's off its back. Colocated, they all share one.
	front := oneIf(want.infra) + oneIf(want.frontend)
	back := oneIf(want.client)
	if j.root.Get("benchmark.colocate_with_frontend").Bool(true) {
		front = min(front, 1-back)
	}
	if err := j.checkEnough(groups, front+back+j.serviceNodes); err != nil {
		return nodes{}, err
	}

	list := groups[0]
	n := nodes{groups: slices.Clone(groups)}
	n.groups[0] = list[front : len(list)-back-j.serviceNodes]
	switch {
	case !want.frontend:
		n.head = list[front]
	case front > 0:
		n.head = list[front-1]
	default: // it shares the client's
		n.head = list[len(list)-1]
	}
	return n, nil
}

func oneIf(set bool) int {
	if set {
		return 1
	}
	return 0
}

// checkEnough says how many nodes each group needs, if one has fewer. The reserved ones are in the first.
func (j *job) checkEnough(groups [][]string, reserved int) error {
	var needed []int
	short := false
	for i, p := range j.packings(len(groups)) {
		needed = append(needed, p.nodesNeeded())
		if i == 0 {
			needed[i] += reserved
		}
		short = short || len(groups[i]) < needed[i]
	}

	if err := j.root.Err(); err != nil || !short {
		return err
	}

	key := j.roles[len(j.roles)-1].workersKey
	return tooFewError{key.Errorf("too few nodes: %s: give all the job's nodes", describeShortage(groups, needed, reserved))}
}

func describeShortage(groups [][]string, needed []int, reserved int) string {
	if len(groups) > 1 {
		return fmt.Sprintf("the job's groups have %d and %d, and the recipe needs %d for prefill, of which %d %s dedicated, "+
			"and %d for decode", len(groups[0]), len(groups[1]), needed[0], reserved, reason.OneOrMany(reserved, "is", "are"), needed[1])
	}

	text := fmt.Sprintf("the nodelist has %d, and the recipe needs %d", len(groups[0]), needed[0])
	if reserved > 0 {
		text += fmt.Sprintf(", of which %d %s dedicated", reserved, reason.OneOrMany(reserved, "is", "are"))
	}
	return text
}

func (j *job) placeFrontends(d *deploy.Deployment, n nodes) {
	keys := j.root.Get("frontend")
	workerNodes := slices.Concat(n.groups...)
	d.Public = deploy.Address{Host: n.head, Port: deploy.PublicPort}

	if d.Balanced() && len(workerNodes) > 1 && keys.Get("enable_multiple_frontends").Bool(true) {
		others := slices.DeleteFunc(workerNodes, func(node string) bool { return node == n.head })
		wanted := 1 + keys.Get("num_additional_frontends").Int(9, 0, maxCount)
		for _, node := range others[:min(len(others), wanted)] {
			d.Frontends = append(d.Frontends, deploy.Address{Host: node, Port: deploy.BalancedPort})
		}
		return
	}

	placement := j.frontendPlacement.Text(onHead)
	decode := d.Leaders(schema.RoleDecode)
	switch {
	case placement == onHead || placement == onDedicated || d.Direct():
	case len(decode) == 0:
		j.frontendPlacement.Expected("head, since there is no decode worker")
	case placement == onFirstDecode:
		d.Public.Host = d.Processes[decode[0]].Host
	default:
		d.Public.Host = d.Processes[decode[len(decode)-1]].Host
	}
	d.Frontends = []deploy.Address{d.Public}
}
