package energy

import (
	"fmt"
	"math"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// What tells a GPU that rests from one that works.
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
	add := func(format string, value float64) {
		if maybe.Known(value) {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}

	add("%.0f%% utilization", a.utilizationPct)
	add("%.0f MiB used", a.memoryMiB)
	add("%.0f W", a.meanW)
	return strings.Join(parts, ", ")
}

// describeGPUs gives the activity of the first alone.
func describeGPUs(names []string, state string, first activity) string {
	if first.readings == 0 { // only its power tells
		state = "probably " + state
	}

	if len(names) == 1 {
		return fmt.Sprintf("%s is %s (%s)", names[0], state, first)
	}
	return fmt.Sprintf("%s are %s (the first: %s)", reason.ListWithAnd(names), state, first)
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

// wrongGPUs returns the warnings about GPUs that count and were not used, and the other way round.
func (m *Meter) wrongGPUs(w *window.Window) []schema.Detail {
	if !w.Completed() || !w.Placed() || len(m.Fleet) == 0 || len(m.Exporters.SeenIn(w)) == 0 {
		return nil
	}

	use := m.fleetUseIn(w)
	idle := use.idleWarnings()
	return append(idle, use.busyWarnings(len(idle) > 0)...)
}

func (m *Meter) fleetUseIn(w *window.Window) *fleetUse {
	use := &fleetUse{
		Meter:   m,
		window:  w,
		of:      map[string]activity{},
		mostW:   math.Inf(-1),
		leastW:  math.Inf(1),
		allIdle: true,
	}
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
	return use
}
