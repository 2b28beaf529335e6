package main

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"srtscope/internal/hostname"
	"srtscope/schema"
)

// hostCheck finds workers whose GPUs are on another host than their server.
type hostCheck struct {
	ownNames []string                   // of this machine
	resolve  func(name string) []string // nil if the network must not be used
}

// lookupPatience bounds all of a check's lookups together.
const lookupPatience = 3 * time.Second

func resolver(ctx context.Context) func(name string) []string {
	return func(name string) []string {
		addresses, _ := net.DefaultResolver.LookupHost(ctx, name) // the probe of its exporter names the failure
		return addresses
	}
}

// warnings passes a worker that spans nodes, if some of its GPUs are where one of its servers is.
func (c hostCheck) warnings(plan schema.Plan) (warnings []string) {
	gpuHosts := map[string][]string{}
	for _, g := range plan.GPUs {
		if hosts := gpuHosts[g.Worker]; len(hosts) == 0 || hosts[len(hosts)-1] != g.Host {
			gpuHosts[g.Worker] = append(hosts, g.Host)
		}
	}

	atHome := map[string]bool{}
	for _, t := range plan.Targets {
		mayBeItsHost := func(host string) bool { return c.mayBeSame(t.Host, host) }
		atHome[t.Worker] = atHome[t.Worker] || slices.ContainsFunc(gpuHosts[t.Worker], mayBeItsHost)
	}

	for _, t := range plan.Targets {
		if hosts := gpuHosts[t.Worker]; len(hosts) > 0 && !atHome[t.Worker] {
			warnings = append(warnings, fmt.Sprintf("%s is at %s, but its GPUs are on another host, %s: unless those are one node, "+
				"check the host in --gpus, and that the flags are in the order of --target", t.Worker, t.Host, hosts[0]))
			atHome[t.Worker] = true // it is told once
		}
	}
	return warnings
}

func (c hostCheck) mayBeSame(a, b string) bool {
	if hostname.IsAddress(a) {
		a, b = b, a
	}

	switch {
	case hostname.Same(a, b):
		return true
	case hostname.IsAddress(a): // both are
		return false
	case c.isThisMachine(a) && c.isThisMachine(b):
		return true
	}

	if !hostname.IsAddress(b) || hostname.IsLoopback(a) || hostname.IsLoopback(b) {
		return false
	}
	return c.mayHaveAddress(a, b)
}

// mayHaveAddress is true for a name that is not resolved, since that says nothing of its address.
func (c hostCheck) mayHaveAddress(name, address string) bool {
	if c.resolve == nil {
		return true
	}
	known := c.resolve(name)
	return len(known) == 0 || hasHost(known, address)
}

func (c hostCheck) isThisMachine(host string) bool {
	return hostname.IsLoopback(host) || hasHost(c.ownNames, host)
}

func hasHost(hosts []string, host string) bool {
	return slices.ContainsFunc(hosts, func(other string) bool { return hostname.Same(other, host) })
}
