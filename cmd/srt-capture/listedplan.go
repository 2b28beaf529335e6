package main

import (
	"srtscope/internal/sidecar"
	"srtscope/schema"
)

// listedPlan is what `targets` shows, in the shape that --json prints.
type listedPlan struct {
	Targets    []listedTarget   `json:"targets"`
	GPUs       []listedGPU      `json:"gpus"`
	JobGPUs    []schema.JobGPUs `json:"job_gpus,omitempty"`
	Exporters  []listedExporter `json:"exporters,omitempty"`
	Unverified bool             `json:"unverified"`
	Warnings   []string         `json:"warnings"`
	ClientNode string           `json:"client_node,omitempty"`
	WantsPower bool             `json:"wants_power,omitempty"`
}

type listedTarget struct {
	URL    string `json:"url"`
	Role   string `json:"role"`
	Worker string `json:"worker"`
	Rank   int    `json:"rank"`
	*targetProbe

	why string
}

type targetProbe struct {
	Up      bool    `json:"up"`
	Engine  *string `json:"engine"`
	Samples *int    `json:"samples"`
	Problem string  `json:"problem,omitempty"`
}

func listPlan(plan schema.Plan) listedPlan {
	listed := listedPlan{
		Targets:    []listedTarget{},
		GPUs:       listGPUs(plan),
		JobGPUs:    plan.JobGPUs,
		Unverified: plan.Unverified,
		Warnings:   append([]string{}, plan.Warnings...),
		ClientNode: plan.ClientNode,
		WantsPower: plan.WantsPower,
	}
	for _, t := range plan.Targets {
		listed.Targets = append(listed.Targets, listedTarget{URL: t.URL, Role: t.Role, Worker: t.Worker, Rank: t.Rank, why: t.Why})
	}
	return listed
}

func (t *listedTarget) setProbe(p sidecar.Probe) {
	t.URL = p.URL
	t.targetProbe = &targetProbe{Up: p.Up, Problem: p.Problem}
	if p.Up {
		t.Samples = &p.Survey.Samples
	}
	if name := p.Survey.Engine(); name != "" {
		t.Engine = &name
	}
}
