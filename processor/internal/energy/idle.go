package energy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// docs/power.md states these for users.
const (
	// minIdleReadings of 0% are more than a pause between requests.
	minIdleReadings = 3
	// emptyMiB is below what any model takes, and above what a driver keeps.
	emptyMiB = 1024
	// maxIdleW is above what any GPU draws at rest: an MI355X takes 250 W. One that reads 0% at more has no utilization to give.
	maxIdleW = 300
	// minBusyPct is the mean utilization of a GPU that someone is using.
	minBusyPct = 10
	// Without utilization, a GPU looks idle beside another if it draws at most this share of that one's power.
	idleShare = 0.35
	// staleDoubtS is twice the time for which dcgm-exporter repeats a reading by default.
	staleDoubtS = 60
)

// activity is what shows whether a GPU was used in a window. What is unknown is NaN.
type activity struct {
	utilizationPct float64
	memoryMiB      float64
	meanW          float64
	readings       float64 // of utilization
}

func (m *Meter) activityOf(key string, w *window.Window) activity {
	seen := m.Exporters.In(key, w)
	return activity{
		utilizationPct: seen.Utilization.Value(),
		memoryMiB:      seen.MemoryUsedMiB.Max(),
		meanW:          seen.PowerW.Value(),
		readings:       seen.Utilization.Weight,
	}
}

func (a activity) isEmpty() bool { return a.memoryMiB < emptyMiB }

func (a activity) isIdle() bool {
	drawsTooMuch := a.meanW > maxIdleW // false if the power is unknown
	rests := a.readings >= minIdleReadings && !drawsTooMuch
	return a.utilizationPct == 0 && (a.isEmpty() || rests)
}

func (a activity) String() string {
	var parts []string
	for _, part := range []struct {
		format string
		value  float64
	}{{"%.0f%% utilization", a.utilizationPct}, {"%.0f MiB used", a.memoryMiB}, {"%.0f W", a.meanW}} {
		if maybe.Known(part.value) {
			parts = append(parts, fmt.Sprintf(part.format, part.value))
		}
	}
	return strings.Join(parts, ", ")
}

// wrongGPUs returns the warnings about GPUs that count and were not used, and the other way round.
func (m *Meter) wrongGPUs(w *window.Window) []schema.Detail {
	if !w.Completed() || !w.Placed() || len(m.Fleet) == 0 || len(m.Exporters.SeenIn(w)) == 0 {
		return nil
	}

	use := &fleetUse{Meter: m, window: w, of: map[string]activity{}, mostW: math.Inf(-1), leastW: math.Inf(1), allIdle: true}
	if m.Plan != nil {
		use.plan = m.Plan(w)
	}
	for _, gpu := range m.Fleet {
		a := m.activityOf(gpu.Key(), w)
		use.of[gpu.Key()] = a
		use.allIdle = use.allIdle && a.isIdle()
		if maybe.Known(a.meanW) {
			use.mostW = max(use.mostW, a.meanW)
			use.leastW = min(use.leastW, a.meanW)
		}
	}
	idle := use.idleWarnings()
	return append(idle, use.busyWarnings(len(idle) > 0)...)
}

// fleetUse is the activity of a Meter's GPUs in one window.
type fleetUse struct {
	*Meter
	window *window.Window
	plan   schema.Plan

	of            map[string]activity // by key
	mostW, leastW float64
	allIdle       bool
}

func (u *fleetUse) idleWarnings() (warnings []schema.Detail) {
	var wrong, spare Fleet
	for _, gpu := range u.Fleet {
		a := u.of[gpu.Key()]
		looksIdle := a.readings == 0 && a.meanW <= min(idleShare*u.mostW, maxIdleW)

		switch unchosen := gpu.Logged != nil && gpu.Logged.Unchosen; {
		case unchosen && !u.allIdle && (a.isIdle() || looksIdle):
			spare = append(spare, gpu)
		case a.isIdle() && u.shouldHaveWorked(gpu):
			wrong = append(wrong, gpu)
		}
	}

	if len(wrong) > 0 {
		why := reason.GPUIdle
		if wrong[0].Logged != nil {
			why = reason.LoggedGPUIdle
		}
		who := "the deployment"
		if worker := wrong[0].Worker(); worker != nil {
			who = *worker
		}
		warnings = append(warnings, why.Detailf("%s while %s makes tokens, so the energy cannot be true", u.describe(wrong, "idle"), who))
	}

	if len(spare) > 0 {
		var spareW, allW float64
		for _, gpu := range u.Fleet {
			allW += maybe.Or(u.of[gpu.Key()].meanW, 0)
		}
		for _, gpu := range spare {
			spareW += u.of[gpu.Key()].meanW
		}
		warnings = append(warnings, reason.IdleGPUCounted.Detailf("%s; that is %.0f%% of the energy", u.describe(spare, "idle"), 100*spareW/allW))
	}
	return warnings
}

func (u *fleetUse) describe(gpus Fleet, state string) string {
	var names []string
	for _, gpu := range gpus {
		names = append(names, gpu.String())
	}
	return describeGPUs(names, state, u.of[gpus[0].Key()])
}

// describeGPUs gives the activity of the first alone.
func describeGPUs(names []string, state string, first activity) string {
	if first.readings == 0 { // only its power tells
		state = "probably " + state
	}

	switch {
	case len(names) == 1:
		return fmt.Sprintf("%s is %s (%s)", names[0], state, first)
	case len(names) > reason.MaxNamed:
		names = append(names[:reason.MaxNamed:reason.MaxNamed], fmt.Sprintf("%d more", len(names)-reason.MaxNamed))
	}
	last := len(names) - 1
	return fmt.Sprintf("%s and %s are %s (the first: %s)", strings.Join(names[:last], ", "), names[last], state, first)
}

// shouldHaveWorked tells an idle GPU that is the wrong one from one that had nothing to do.
func (u *fleetUse) shouldHaveWorked(gpu GPU) bool {
	a := u.of[gpu.Key()]
	clientGotTokens := u.window.Result != nil && maybe.Of(u.window.Result.Completed) > 0

	var worked bool
	if len(gpu.Workers) == 0 || u.allIdle {
		worked = clientGotTokens
	}
	for _, worker := range gpu.Workers {
		worked = worked || (clientGotTokens && u.isOnlyOfItsRole(worker)) || (u.MadeTokens != nil && u.MadeTokens(u.window, worker))
	}

	switch {
	case !worked, u.standsForWholeCard(gpu):
		return false
	case a.isEmpty():
		return true
	case u.mayShowEarlierRest(gpu):
		return false
	case !maybe.Known(a.memoryMiB):
		return u.generates(gpu) || u.allIdle
	}
	// It holds a model. A data-parallel rank may get no request, and short prefills may fall between the readings.
	return u.allIdle || (u.generates(gpu) && u.wholeWorkerIsIdle(gpu))
}

// standsForWholeCard is true of an AMD GPU whose power is also that of the next die or partition, which may be the one that works.
func (u *fleetUse) standsForWholeCard(gpu GPU) bool {
	if u.cache() == nil {
		return false
	}
	next := Slot{gpu.Host, gpu.Index + 1}
	isPlanned := slices.ContainsFunc(u.plan.GPUs, func(g schema.GPU) bool { return Slot{g.Host, g.Index} == next })
	return isPlanned && NewFinder(u.Fleet).In(next).Device == nil
}

func (u *fleetUse) generates(gpu GPU) bool {
	return !slices.Equal(gpu.Roles, []string{schema.RolePrefill}) || !u.Exporters.WasUsed(gpu.Key())
}

// mayShowEarlierRest is for an exporter that repeats its readings, which may then be from before a short window.
func (u *fleetUse) mayShowEarlierRest(gpu GPU) bool {
	changed, _ := changes(readingsIn(gpu, u.window))
	isFresh := u.cache() == nil && staleMinSpellS*float64(changed+1) >= u.window.DurationS()
	return !isFresh && u.window.DurationS() < staleDoubtS && u.Exporters.WasUsed(gpu.Key())
}

func (u *fleetUse) isOnlyOfItsRole(worker string) bool {
	role := stats.RoleOfWorker(worker)
	return !slices.ContainsFunc(u.Fleet, func(gpu GPU) bool {
		return slices.Contains(gpu.Roles, role) && !slices.Contains(gpu.Workers, worker)
	})
}

func (u *fleetUse) wholeWorkerIsIdle(gpu GPU) bool {
	return !slices.ContainsFunc(u.Fleet, func(other GPU) bool {
		return slices.Equal(other.Workers, gpu.Workers) && !u.of[other.Key()].isIdle()
	})
}
