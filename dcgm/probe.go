package dcgm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm/internal/exporter"
	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

const (
	// inUseMiB lies above what a driver keeps of a GPU that nobody uses, and below what any engine takes.
	inUseMiB = 512
	// inUsePct lies above the blips of an idle GPU.
	inUsePct = 10
)

// Probe holds one answer of each exporter against a plan, as a Collector would read it. It stores nothing.
type Probe struct {
	// GPUs has an entry for each of the plan's, in its order.
	GPUs      []ProbedGPU
	Exporters []ProbedExporter

	port   int
	nodes  []*plannedNode
	probed map[*schema.GPU]*ProbedGPU
}

// ProbedExporter is how one exporter answered.
type ProbedExporter struct {
	Host, URL string
	Up        bool
	// Unplanned is the GPUs that it has and the plan has not.
	Unplanned []SeenGPU
	Warnings  []string
}

// ProbedGPU is a planned GPU. It can be measured if it has no Problem.
type ProbedGPU struct {
	SeenGPU
	ExporterUp bool
	Problem    string
}

// SeenGPU is what an exporter says of a GPU. What it does not say is "" or nil.
type SeenGPU struct {
	Index          int // negative if it is unknown
	UUID           string
	Watts          *float64
	UtilizationPct *float64
	MemoryUsedMiB  *float64
	InUse          *bool
}

// NewProbe returns one that has seen no answer.
func NewProbe(plan schema.Plan, port int) *Probe {
	gpus := slices.Clone(plan.GPUs)
	p := &Probe{
		GPUs:   make([]ProbedGPU, len(gpus)),
		port:   port,
		nodes:  plannedNodes(gpus, plan.JobGPUs),
		probed: map[*schema.GPU]*ProbedGPU{},
	}

	for i, g := range gpus {
		p.GPUs[i] = ProbedGPU{SeenGPU: SeenGPU{Index: g.Index}, Problem: "its exporter does not answer"}
		p.probed[&gpus[i]] = &p.GPUs[i]
	}
	for _, t := range p.Targets() {
		p.Exporters = append(p.Exporters, ProbedExporter{Host: t.Host, URL: t.URL})
	}
	return p
}

// Targets returns the exporters to ask.
func (p *Probe) Targets() (targets []schema.Target) {
	for _, n := range p.nodes {
		targets = append(targets, n.target(p.port))
	}
	return targets
}

// FoundAll reports whether every planned GPU can be measured.
func (p *Probe) FoundAll() bool {
	return !slices.ContainsFunc(p.GPUs, func(g ProbedGPU) bool { return g.Problem != "" })
}

// Observe takes the answer of one exporter. Those of different exporters may come at once.
func (p *Probe) Observe(a Answer) {
	n := p.nodes[a.Node]
	e := &p.Exporters[a.Node]
	if a.Err != nil {
		e.warnf("the GPU exporter at %s failed: %v: start srt-dcgm on that node, or give the exporter's --power-port", e.URL, a.Err)
		return
	}
	e.Up = true

	parsed := exporter.Parse(a.Body)
	listed := parsed.List()
	_, guesses := n.locate(listed, parsed.Source)
	for _, g := range listed {
		if !slices.Contains(n.indexes, g.Index) {
			e.Unplanned = append(e.Unplanned, seen(g))
		}
	}

	read := parsed.Select(n.indexes)
	for _, caveat := range slices.Concat(guesses, read.Caveats) {
		e.warnf("%s: %s", n.host, caveat.Message)
	}

	var planned []SeenGPU
	for _, g := range n.planned {
		probed := probeGPU(*g, listed, read)
		if probed.Problem != "" {
			e.warnf("%s: %s", n.host, probed.Problem)
		}
		*p.probed[g] = probed
		planned = append(planned, probed.SeenGPU)
	}
	e.warnOfUnused(planned)
}

func probeGPU(g schema.GPU, listed []exporter.GPU, read exporter.Body) ProbedGPU {
	probed := ProbedGPU{SeenGPU: SeenGPU{Index: g.Index}, ExporterUp: true}
	if !g.Located() {
		probed.Problem = whyUnlocated(g, listed)
		return probed
	}

	at := slices.IndexFunc(listed, func(other exporter.GPU) bool { return other.Index == g.Index })
	if at < 0 {
		probed.Problem = fmt.Sprintf("the exporter has no GPU %d: it lists %s", g.Index, describeListed(listed))
		return probed
	}

	probed.SeenGPU = seen(listed[at])
	_, isPartOfAnother := read.MeasuredWith[g.Index]
	if !isPartOfAnother && !slices.ContainsFunc(read.Readings, func(r exporter.Reading) bool { return r.Index == g.Index }) {
		probed.Watts = nil
		probed.Problem = whyDropped(g.Index, read.Dropped)
	}
	return probed
}

// whyDropped prefers the reason that names the GPU to one about the whole answer.
func whyDropped(index int, dropped []schema.Detail) string {
	name := fmt.Sprintf("GPU %d ", index)
	why := name + "has no reading"
	for _, d := range dropped {
		why = d.Message
		if strings.HasPrefix(why, name) {
			break
		}
	}
	return why
}

func seen(g exporter.GPU) SeenGPU {
	s := SeenGPU{
		Index:          g.Index,
		UUID:           g.UUID,
		Watts:          maybe.Ptr(g.Watts),
		UtilizationPct: maybe.Ptr(g.UtilizationPct),
		MemoryUsedMiB:  maybe.Ptr(g.MemoryUsedMiB),
	}

	// A server that waits for requests shows no utilization, so only its memory can tell that a GPU is unused.
	inUse := g.MemoryUsedMiB >= inUseMiB || g.UtilizationPct >= inUsePct
	if inUse || s.MemoryUsedMiB != nil {
		s.InUse = &inUse
	}
	return s
}

// warnOfUnused tells of what a plan with the wrong indexes looks like.
func (e *ProbedExporter) warnOfUnused(planned []SeenGPU) {
	unused := indexesByUse(planned, false)
	busy := indexesByUse(e.Unplanned, true)
	if unused != "" && busy != "" {
		e.warnf("%s: the planned GPU %s looks unused, while GPU %s, outside the plan, is busy. "+
			"If the servers have loaded their model, the plan has the wrong GPUs: name them by UUID, or as job:0,1", e.Host, unused, busy)
	}
}

func indexesByUse(gpus []SeenGPU, inUse bool) string {
	var indexes []string
	for _, g := range gpus {
		if g.InUse != nil && *g.InUse == inUse {
			indexes = distinct.Append(indexes, strconv.Itoa(g.Index))
		}
	}
	return strings.Join(indexes, ",")
}

func (e *ProbedExporter) warnf(format string, args ...any) {
	e.Warnings = distinct.Append(e.Warnings, fmt.Sprintf(format, args...))
}
