package energy

import (
	"fmt"
	"slices"

	"srtscope/internal/hostname"
	"srtscope/internal/reason"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// busyWarnings names the GPUs that worked and do not count. Those that SLURM gave to another job are named only beside idle ones that do.
func (u *fleetUse) busyWarnings(anyIdle bool) []schema.Detail {
	var plan schema.Plan
	if u.Plan != nil {
		plan = u.Plan(u.window)
	}
	counted := NewFinder(u.Fleet)
	if u.LogFaults == nil { // a log's indexes need not be the plan's
		counted = NewFinder(slices.Concat(u.Fleet, FleetOfPlan(plan.GPUs, nil)))
	}

	var busy []signals.GPU
	var names []string
	for _, seen := range u.Exporters.SeenIn(u.window) {
		if counted.Of(seen).Device == nil && u.isBusy(seen) && (anyIdle || !u.isOfOtherJob(seen, plan.JobGPUs)) {
			busy = append(busy, seen)
			names = append(names, u.nameOf(seen))
		}
	}

	if len(busy) == 0 {
		return nil
	}
	return one(reason.BusyGPULeftOut.Detailf("%s, and not in the energy", describeGPUs(names, "busy", u.activityOf(busy[0].UUID, u.window))))
}

func (u *fleetUse) isBusy(gpu signals.GPU) bool {
	a := u.activityOf(gpu.UUID, u.window)
	if a.readings > 0 {
		return a.utilizationPct >= minBusyPct
	}
	return a.meanW > maxIdleW || idleShare*a.meanW >= max(u.leastW, 1)
}

// isOfOtherJob wants the GPUs that count to be among the job's, since else the readings have other indexes than SLURM.
func (u *fleetUse) isOfOtherJob(gpu signals.GPU, held []schema.JobGPUs) bool {
	place := slices.IndexFunc(held, func(j schema.JobGPUs) bool { return j.Indexes != nil && hostname.Same(j.Host, gpu.Host) })
	if place < 0 {
		return false
	}

	isHeld := func(index int) bool { return slices.Contains(held[place].Indexes, index) }
	return !isHeld(gpu.Index) && !slices.ContainsFunc(u.Fleet, func(g GPU) bool { return g.Host == gpu.Host && !isHeld(g.Index) })
}

func (m *Meter) nameOf(gpu signals.GPU) string {
	if m.LogFaults != nil { // its key is its name
		return gpu.UUID
	}
	return fmt.Sprintf("GPU %d of %s", gpu.Index, gpu.Host)
}
