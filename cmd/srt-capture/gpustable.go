package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/cli"
	"srtscope/schema"
)

// printWorkersGPUs prints a line for each worker and host, and more if its GPUs there were given in several ways.
func printWorkersGPUs(table *cli.Table, plan schema.Plan) {
	sources := sourcesByHost(plan)
	table.Printf("\nWORKER\tHOST\tJOB'S GPUS\tNODE'S GPUS\tKNOWN FROM\n")

	isGuessed := false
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
			isGuessed = true
		}
		table.Row(first.Worker, first.Host, jobs, nodes, source)
		rest = rest[count:]
	}

	if isGuessed {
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
		watts, memory, state := g.cells()
		table.Row(g.Worker, g.Host, index, g.exporterCell(), cmp.Or(g.UUID, "-"), watts, memory, state)
	}

	for _, e := range listed.Exporters {
		for _, g := range e.Unplanned {
			if g.InUse != nil && *g.InUse {
				watts, memory, state := g.cells()
				table.Row("(none)", e.Host, strconv.Itoa(g.Index), "has it", cmp.Or(g.UUID, "-"), watts, memory, state)
			}
		}
	}
}

func (p *gpuProbe) exporterCell() string {
	switch {
	case !p.ExporterUp:
		return "DOWN"
	case !p.Found:
		return "LACKS IT"
	}
	return "has it"
}

func (s gpuState) cells() (watts, memory, state string) {
	watts, memory, state = "-", "-", "-"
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
	return watts, memory, state
}
