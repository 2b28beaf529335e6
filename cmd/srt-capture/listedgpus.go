package main

import (
	"cmp"

	"srtscope/dcgm"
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
		listed.gpuProbe = &gpuProbe{
			ExporterUp: g.ExporterUp,
			Found:      g.Problem == "",
			Problem:    g.Problem,
			gpuState:   stateOf(g.SeenGPU),
		}
		if g.Index >= 0 {
			listed.Index = &g.Index
		}
	}

	for _, e := range probe.Exporters {
		listed := listedExporter{
			Host:      e.Host,
			URL:       e.URL,
			Up:        e.Up,
			Unplanned: []unplannedGPU{},
			Warnings:  append([]string{}, e.Warnings...),
		}
		for _, g := range e.Unplanned {
			listed.Unplanned = append(listed.Unplanned, unplannedGPU{g.Index, g.UUID, stateOf(g)})
		}
		l.Exporters = append(l.Exporters, listed)
	}
}
