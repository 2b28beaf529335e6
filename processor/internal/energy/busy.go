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
	gpus := u.Fleet
	if !u.isOfLog() { // a log's indexes need not be the plan's
		gpus = slices.Concat(gpus, FleetOfPlan(u.plan.GPUs, nil))
	}
	counted := NewFinder(gpus)

	measuredHosts := map[string]bool{}
	for _, gpu := range u.Fleet {
		measuredHosts[gpu.Host] = true
	}

	var others []signals.GPU
	for _, seen := range u.Exporters.SeenIn(u.window) {
		ofOtherNode := u.isOfLog() && len(u.plan.GPUs) > 0 && !measuredHosts[seen.Host]
		if counted.Of(seen).Device == nil && !ofOtherNode {
			others = append(others, seen)
		}
	}
	if warning := u.checkHeld(others); warning != nil {
		return warning
	}

	busy := slices.DeleteFunc(others, func(gpu signals.GPU) bool { return !u.isBusy(gpu) })
	if !anyIdle {
		busy = slices.DeleteFunc(busy, u.isOfOtherJob)
	}
	if len(busy) == 0 {
		return nil
	}
	return one(reason.BusyGPULeftOut.Detailf("%s, and not in the energy", u.describeBusy(busy)))
}

func (u *fleetUse) describeBusy(gpus []signals.GPU) string {
	var names []string
	for _, gpu := range gpus {
		names = append(names, u.nameOf(gpu))
	}
	return describeGPUs(names, "busy", u.activityOf(gpus[0].UUID, u.window))
}

func (u *fleetUse) isBusy(gpu signals.GPU) bool {
	a := u.activityOf(gpu.UUID, u.window)
	if a.readings > 0 {
		return a.utilizationPct >= minBusyPct
	}
	return a.meanW > maxIdleW || idleShare*a.meanW >= max(u.leastW, 1)
}

// wholeJobSources are the values of a stored plan's JobGPUs.Source that tell all the job's GPUs.
// The others are of one process, which may have fewer.
var wholeJobSources = []string{"--job-gpus", "SLURM_JOB_GPUS", "scontrol"}

// heldOn returns the job's GPUs on a host, or nil if they are not known. stranger is one that counts there, and is not among them.
func (u *fleetUse) heldOn(host string) (held []int, stranger *GPU) {
	for _, job := range u.plan.JobGPUs {
		if hostname.Same(job.Host, host) && slices.Contains(wholeJobSources, job.Source) {
			held = job.Indexes
		}
	}

	place := slices.IndexFunc(u.Fleet, func(gpu GPU) bool { return gpu.Host == host && !slices.Contains(held, gpu.Index) })
	if held == nil || place < 0 {
		return held, nil
	}
	return held, &u.Fleet[place]
}

// isOfOtherJob wants the GPUs that count to be among the job's, since else the readings may have other indexes than SLURM.
func (u *fleetUse) isOfOtherJob(gpu signals.GPU) bool {
	held, stranger := u.heldOn(gpu.Host)
	return held != nil && stranger == nil && !slices.Contains(held, gpu.Index)
}

// checkHeld looks among the GPUs that do not count for one of the job's own, while another job's do. If
// that is known to rest, the job may only run the client.
func (u *fleetUse) checkHeld(others []signals.GPU) []schema.Detail {
	for _, gpu := range others {
		held, stranger := u.heldOn(gpu.Host)
		// A source that has no more GPUs than the job counts them from 0, whatever SLURM calls them.
		isOwn := slices.Contains(held, gpu.Index) && gpu.Index >= len(held)
		if stranger == nil || !isOwn {
			continue
		}

		if a := u.activityOf(gpu.UUID, u.window); a.readings == 0 || u.isBusy(gpu) {
			return one(reason.GPUsOfOtherJob.Detailf("%s is measured, though the job holds %v there, and its %s (%s) is not",
				stranger, held, u.nameOf(gpu), a))
		}
	}
	return nil
}

func (m *Meter) nameOf(gpu signals.GPU) string {
	if m.isOfLog() { // its key is its name
		return gpu.UUID
	}
	return fmt.Sprintf("GPU %d of %s", gpu.Index, gpu.Host)
}
