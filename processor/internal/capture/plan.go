package capture

import (
	"cmp"
	"slices"
	"time"

	"srtscope/schema"
)

// Zone returns the zone that the capture recorded, else the local one.
func (d *Dir) Zone() *time.Location {
	if len(d.Runs) == 0 {
		return time.Local
	}
	return time.FixedZone("", d.Runs[0].UTCOffsetS)
}

// IntervalS returns the planned time between scrapes: that of the last sidecar
// to start by then. It is 0 if no sidecar has stated one.
func (d *Dir) IntervalS(atNS int64) float64 {
	var intervalS float64
	var sinceNS int64
	for i := range d.Runs {
		run := &d.Runs[i]
		if intervalS == 0 || (run.StartedNS <= atNS && run.StartedNS > sinceNS) {
			intervalS = run.IntervalS
			sinceNS = run.StartedNS
		}
	}
	return intervalS
}

// Starts returns when the sidecars started, in order. IntervalS changes at no other time.
func (d *Dir) Starts() (startsNS []int64) {
	for _, run := range d.Runs {
		startsNS = append(startsNS, run.StartedNS)
	}
	slices.Sort(startsNS)
	return startsNS
}

// LastPlan returns the plan of the last sidecar, or an empty one.
func (d *Dir) LastPlan() schema.Plan {
	if len(d.Runs) == 0 {
		return schema.Plan{}
	}
	return d.Runs[len(d.Runs)-1].Plan
}

// HasUnverifiedPlan reports whether a sidecar could not be sure of its targets.
func (d *Dir) HasUnverifiedPlan() bool {
	return slices.ContainsFunc(d.Runs, func(run schema.Capture) bool { return run.Plan.Unverified })
}

// Verified reports whether the targets come from plans, and all of those are verified.
func (d *Dir) Verified() bool {
	return len(d.Runs) > 0 && !d.HasUnverifiedPlan()
}

// Planned returns the targets of every sidecar's plan, each once.
func (d *Dir) Planned() (targets []schema.Target) {
	seen := map[schema.Target]bool{}
	for _, run := range d.Runs {
		for _, t := range run.Plan.Targets {
			if !seen[t] {
				seen[t] = true
				targets = append(targets, t)
			}
		}
	}
	return targets
}

// PlannedDuring returns the targets of the sidecars that ran between two times, or of all if none did.
func (d *Dir) PlannedDuring(startNS, endNS int64) (targets []schema.Target) {
	for _, run := range d.Runs {
		stoppedBefore := run.StoppedNS != nil && *run.StoppedNS <= startNS
		if run.StartedNS < endNS && !stoppedBefore {
			targets = append(targets, run.Plan.Targets...)
		}
	}
	if targets == nil {
		return d.Planned()
	}
	return targets
}

// PlannedGPUs returns the GPUs of every sidecar's plan.
func (d *Dir) PlannedGPUs() (gpus []schema.GPU) {
	for _, run := range d.Runs {
		gpus = append(gpus, run.Plan.GPUs...)
	}
	return gpus
}

// Attempts returns when each attempt began: the start of the first of the sidecars that ran together.
func (d *Dir) Attempts() (startsNS []int64) {
	runs := slices.SortedStableFunc(slices.Values(d.Runs), func(a, b schema.Capture) int { return cmp.Compare(a.StartedNS, b.StartedNS) })

	var current []schema.Capture
	for _, run := range runs {
		if !slices.ContainsFunc(current, func(earlier schema.Capture) bool { return ranBeside(earlier, run) }) {
			startsNS = append(startsNS, run.StartedNS)
			current = nil
		}
		current = append(current, run)
	}
	return startsNS
}

// ranBeside reports whether a sidecar was still running when a later one started. One that has
// no end may have been killed. It is taken to run on if the later one, soon after, does other work.
func ranBeside(earlier, later schema.Capture) bool {
	const soon = time.Minute
	if earlier.StoppedNS != nil {
		return *earlier.StoppedNS > later.StartedNS
	}
	sameWork := earlier.Shard == later.Shard && slices.Equal(earlier.Plan.Targets, later.Plan.Targets)
	return !sameWork && later.StartedNS-earlier.StartedNS < int64(soon)
}
