package dcgm

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/internal/exporter"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// plannedNode is a plan's GPUs on one host. Its exporter has the last word on their indexes.
type plannedNode struct {
	host    string
	planned []*schema.GPU
	held    []int // the node's indexes of the job's GPUs, if those are known

	indexes []int        // of the GPUs that have one, in order and each once
	sought  []schema.GPU // the others, each once
	// numbered means that it is known whether the exporter counts the node's GPUs or the job's.
	numbered bool
}

// plannedNodes returns the nodes in the order of their names. They change the indexes in gpus.
func plannedNodes(gpus []schema.GPU, jobGPUs []schema.JobGPUs) (nodes []*plannedNode) {
	byHost := map[string]*plannedNode{}
	for i, g := range gpus {
		if byHost[g.Host] == nil {
			byHost[g.Host] = &plannedNode{host: g.Host, numbered: true}
		}
		byHost[g.Host].planned = append(byHost[g.Host].planned, &gpus[i])
	}
	for _, held := range jobGPUs {
		if n := byHost[held.Host]; n != nil && len(held.Indexes) > 0 {
			n.held = held.Indexes
			n.numbered = false
		}
	}

	for _, host := range slices.Sorted(maps.Keys(byHost)) {
		byHost[host].sortOut()
		nodes = append(nodes, byHost[host])
	}
	return nodes
}

// sortOut fills indexes and sought.
func (n *plannedNode) sortOut() {
	n.indexes = nil
	n.sought = nil
	seen := map[int]bool{}
	for _, g := range n.planned {
		switch {
		case seen[g.Index]:
		case g.Located():
			n.indexes = append(n.indexes, g.Index)
		default:
			n.sought = append(n.sought, *g)
		}
		seen[g.Index] = true
	}
	slices.Sort(n.indexes)
}

func (n *plannedNode) target(port int) schema.Target {
	address := net.JoinHostPort(n.host, strconv.Itoa(port))
	return schema.Target{URL: "http://" + address + "/metrics", Role: schema.RoleGPU, Worker: address, Host: n.host}
}

func (n *plannedNode) isSettled() bool { return n.numbered && len(n.sought) == 0 }

// locate gives the GPUs the indexes that they have in an exporter's list. It returns a caveat if it had to guess how that counts.
func (n *plannedNode) locate(listed []exporter.GPU, source string) (changed bool, caveats []schema.Detail) {
	if len(listed) == 0 {
		return false, nil
	}

	// srt-dcgm keeps the node's indexes wherever it runs, so one that lacks the job's GPUs is another job's.
	countsTheJobs := !n.numbered && !exporter.IsAgent(source) && listsOnlyTheJobs(listed, n.held)
	n.numbered = true

	for _, g := range n.planned {
		before := g.Index
		if countsTheJobs && g.JobIndex != nil && g.Located() {
			g.Index = *g.JobIndex
			caveats = []schema.Detail{reason.NumberingGuessed.Detailf(
				"the exporter counts %s from 0, where the job holds %v, so it may be another job's, and is only taken to run inside the job",
				reason.HowMany(len(listed), "GPU"), n.held)}
		}
		if matches := withUUID(listed, g.UUID); !g.Located() && len(matches) == 1 {
			g.Index = matches[0].Index
		}
		changed = changed || g.Index != before
	}
	n.sortOut()
	return changed, caveats
}

// listsOnlyTheJobs reports whether an exporter sees as many GPUs as the job holds, and counts
// them from 0 although the node does not. An exporter of the whole node would list more.
func listsOnlyTheJobs(listed []exporter.GPU, held []int) bool {
	last := len(listed) - 1
	return listed[last].Index == last && len(listed) == len(held) && held[last] > last
}

// minUUIDPrefix is the first group of a UUID's digits.
const minUUIDPrefix = 8

// withUUID returns the GPUs that have a UUID or, failing that, whose UUID starts with it, as CUDA allows.
func withUUID(listed []exporter.GPU, uuid string) []exporter.GPU {
	digits := func(uuid string) string { return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(uuid)), "gpu-") }
	wanted := digits(uuid)
	if wanted == "" {
		return nil
	}

	var whole, partial []exporter.GPU
	for _, g := range listed {
		if digits(g.UUID) == wanted {
			whole = append(whole, g)
		} else if len(wanted) >= minUUIDPrefix && strings.HasPrefix(digits(g.UUID), wanted) {
			partial = append(partial, g)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partial
}

// unlocated says why each sought GPU is not in an exporter's list.
func (n *plannedNode) unlocated(listed []exporter.GPU) (details []schema.Detail) {
	for _, g := range n.sought {
		details = append(details, schema.Detail{Code: schema.PowerMetricMissing, Message: whyUnlocated(g, listed)})
	}
	return details
}

func whyUnlocated(g schema.GPU, listed []exporter.GPU) string {
	if g.UUID == "" {
		return "the plan has " + soughtAs(g) + ", and the job holds fewer"
	}
	if matches := withUUID(listed, g.UUID); len(matches) > 1 {
		return fmt.Sprintf("%s fits %s: give the whole UUID, or an index", g.UUID, describeListed(matches))
	}
	return fmt.Sprintf("no GPU has the UUID %s: the exporter lists %s. Check the host, and the UUID with `nvidia-smi -L` or `amd-smi list`",
		g.UUID, describeListed(listed))
}

func describeListed(listed []exporter.GPU) string {
	if len(listed) == 0 {
		return "no GPU"
	}

	var names []string
	for _, g := range listed[:min(len(listed), reason.MaxNamed)] {
		names = append(names, fmt.Sprintf("GPU %d (%.60s)", g.Index, g.UUID))
	}
	if len(listed) > reason.MaxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(listed)-reason.MaxNamed))
	}
	return strings.Join(names, ", ")
}

// soughtAs returns what a GPU without an index is called, and "" for any other.
func soughtAs(g schema.GPU) string {
	switch {
	case g.Located():
		return ""
	case g.UUID == "" && g.JobIndex != nil:
		return fmt.Sprintf("the job's GPU %d", *g.JobIndex)
	}
	return g.UUID
}

// replaceDevices returns a manifest's devices with this node's as they are now. Copies of the manifest keep theirs.
func (n *plannedNode) replaceDevices(devices []schema.ExpectedDevice) []schema.ExpectedDevice {
	var gpus []schema.GPU
	for _, g := range n.planned {
		gpus = append(gpus, *g)
	}

	first := slices.IndexFunc(devices, func(d schema.ExpectedDevice) bool { return d.Host == n.host })
	end := first
	for end < len(devices) && devices[end].Host == n.host {
		end++
	}
	return slices.Concat(devices[:first], expectedDevices(gpus), devices[end:])
}
