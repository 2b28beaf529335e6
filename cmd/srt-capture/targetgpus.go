package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/dcgm"
	"srtscope/internal/cli"
	"srtscope/schema"
)

type listedGPU struct {
	Host     string `json:"host"`
	Index    *int   `json:"index"` // nil until an exporter gives that of a UUID
	Role     string `json:"role"`
	Worker   string `json:"worker"`
	JobIndex *int   `json:"job_index,omitempty"` // only where the job's GPUs are known
	UUID     string `json:"uuid,omitempty"`
	*gpuProbe
}

type gpuProbe struct {
	ExporterUp bool   `json:"exporter_up"`
	Found      bool   `json:"found"`
	Problem    string `json:"problem,omitempty"`
	gpuState
}

type gpuState struct {
	PowerW         *float64 `json:"power_w"`
	UtilizationPct *float64 `json:"utilization_pct"`
	MemoryUsedMiB  *float64 `json:"memory_used_mib"`
	InUse          *bool    `json:"in_use"`
}

type listedExporter struct {
	Host      string         `json:"host"`
	URL       string         `json:"url"`
	Up        bool           `json:"up"`
	Unplanned []unplannedGPU `json:"unplanned_gpus"`
	Warnings  []string       `json:"warnings"`
}

type unplannedGPU struct {
	Index int    `json:"index"`
	UUID  string `json:"uuid"`
	gpuState
}

func stateOf(g dcgm.SeenGPU) gpuState {
	return gpuState{PowerW: g.Watts, UtilizationPct: g.UtilizationPct, MemoryUsedMiB: g.MemoryUsedMiB, InUse: g.InUse}
}

// sourcesByHost returns what told the job's GPUs on each host.
func sourcesByHost(plan schema.Plan) map[string]string {
	sources := map[string]string{}
	for _, held := range plan.JobGPUs {
		sources[held.Host] = held.Source
	}
	return sources
}

func listGPUs(plan schema.Plan) []listedGPU {
	sources := sourcesByHost(plan)
	listed := make([]listedGPU, len(plan.GPUs))
	for i, g := range plan.GPUs {
		listed[i] = listedGPU{Host: g.Host, Role: g.Role, Worker: g.Worker, UUID: g.UUID}
		if g.Located() {
			listed[i].Index = &g.Index
		}
		if sources[g.Host] != "" {
			listed[i].JobIndex = g.JobIndex
		}
	}
	return listed
}

func (l *listedPlan) setGPUProbe(probe *dcgm.Probe) {
	for i, g := range probe.GPUs {
		listed := &l.GPUs[i]
		listed.UUID = cmp.Or(g.UUID, listed.UUID)
		listed.gpuProbe = &gpuProbe{ExporterUp: g.ExporterUp, Found: g.Problem == "", Problem: g.Problem, gpuState: stateOf(g.SeenGPU)}
		if g.Index >= 0 {
			listed.Index = &g.Index
		}
	}

	for _, e := range probe.Exporters {
		listed := listedExporter{Host: e.Host, URL: e.URL, Up: e.Up, Unplanned: []unplannedGPU{}, Warnings: append([]string{}, e.Warnings...)}
		for _, g := range e.Unplanned {
			listed.Unplanned = append(listed.Unplanned, unplannedGPU{g.Index, g.UUID, stateOf(g)})
		}
		l.Exporters = append(l.Exporters, listed)
	}
}

// printWorkersGPUs prints a line for each worker and host, and more if its GPUs there were given in several ways.
func printWorkersGPUs(table *cli.Table, plan schema.Plan) {
	sources := sourcesByHost(plan)
	table.Printf("\nWORKER\tHOST\tJOB'S GPUS\tNODE'S GPUS\tKNOWN FROM\n")

	untold := false
	for rest := plan.GPUs; len(rest) > 0; {
		first := rest[0]
		count := slices.IndexFunc(rest, func(g schema.GPU) bool {
			return g.Worker != first.Worker || g.Host != first.Host || (g.JobIndex == nil) != (first.JobIndex == nil)
		})
		if count < 0 {
			count = len(rest)
		}

		jobs, nodes := bothIndexes(rest[:count])
		source := sources[first.Host]
		switch {
		case first.JobIndex == nil:
			source = "as given"
		case source == "":
			source = "could not tell"
			nodes += "?"
			untold = true
		}
		table.Row(first.Worker, first.Host, jobs, nodes, source)
		rest = rest[count:]
	}

	if untold {
		table.Printf("Where it could not tell, the job's indexes are taken for the node's. Inside a job, SLURM is asked.\n")
	}
}

func bothIndexes(gpus []schema.GPU) (jobs, nodes string) {
	var ofJob, ofNode []string
	for _, g := range gpus {
		if g.JobIndex != nil {
			ofJob = append(ofJob, strconv.Itoa(*g.JobIndex))
		}
		if g.Located() {
			ofNode = append(ofNode, strconv.Itoa(g.Index))
		} else {
			ofNode = append(ofNode, cmp.Or(g.UUID, "none"))
		}
	}
	return cmp.Or(strings.Join(ofJob, ","), "-"), strings.Join(ofNode, ",")
}

// printProbedGPUs prints a line for each planned GPU, and for each other that is in use.
func printProbedGPUs(table *cli.Table, listed listedPlan) {
	table.Printf("\nWORKER\tHOST\tGPU\tEXPORTER\tUUID\tWATTS\tMEMORY\tSTATE\n")
	for _, g := range listed.GPUs {
		index := "-"
		if g.Index != nil {
			index = strconv.Itoa(*g.Index)
		}
		table.Row(append([]string{g.Worker, g.Host, index, g.answer(), cmp.Or(g.UUID, "-")}, g.cells()...)...)
	}

	for _, e := range listed.Exporters {
		for _, g := range e.Unplanned {
			if g.InUse != nil && *g.InUse {
				table.Row(append([]string{"(none)", e.Host, strconv.Itoa(g.Index), "has it", cmp.Or(g.UUID, "-")}, g.cells()...)...)
			}
		}
	}
}

func (p *gpuProbe) answer() string {
	switch {
	case !p.ExporterUp:
		return "DOWN"
	case !p.Found:
		return "LACKS IT"
	}
	return "has it"
}

func (s gpuState) cells() []string {
	watts, memory, state := "-", "-", "-"
	if s.PowerW != nil {
		watts = fmt.Sprintf("%.0f", *s.PowerW)
	}
	if s.MemoryUsedMiB != nil {
		memory = fmt.Sprintf("%.0f MiB", *s.MemoryUsedMiB)
	}
	if s.InUse != nil {
		state = "unused"
		if *s.InUse {
			state = "in use"
		}
	}
	return []string{watts, memory, state}
}
