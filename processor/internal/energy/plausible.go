package energy

import (
	"math"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// The rows of the reason table state these thresholds for users.
const (
	staleMinReadings = 10
	staleMaxChanged  = 0.10
	counterTolerance = 0.05
	maxLostTicks     = 0.05
)

// implausible returns the warnings about a window's readings.
func (m *Meter) implausible(w *window.Window) (warnings []schema.Detail) {
	if m.NVML {
		warnings = append(warnings, reason.SourceNVML.Detail())
	}
	if m.Stepped != nil && len(m.Fleet) > 0 {
		if step := m.Stepped(w.StartNS, w.EndNS); step != nil {
			warnings = append(warnings, reason.ClockStepped.Detailf(
				"the collector's wall clock stepped by %+.2f s during this window, which changes its length", step.StepS))
		}
	}

	for _, gpu := range m.Fleet {
		inside := readingsIn(gpu, w)
		warnings = append(warnings, m.checkStale(gpu, inside)...)
		warnings = append(warnings, checkZero(gpu, inside)...)

		if bracket := gpu.Bracket(w.Start, w.End); bracket != nil {
			warnings = append(warnings, checkTicks(gpu, bracket)...)
			warnings = append(warnings, m.checkCounter(gpu, w)...)
		}
	}
	return warnings
}

func one(detail schema.Detail) []schema.Detail { return []schema.Detail{detail} }

// readingsIn counts a reading on a bound as inside.
func readingsIn(gpu GPU, w *window.Window) []audit.Reading {
	return between(gpu.Readings, math.Nextafter(w.Start, 0), math.Nextafter(w.End, math.Inf(1)))
}

// changes counts the readings that differ from the one before, and reports whether those are too few.
func changes(readings []audit.Reading) (changed int, stale bool) {
	for i := 1; i < len(readings); i++ {
		if readings[i].Watts != readings[i-1].Watts {
			changed++
		}
	}
	return changed, len(readings) >= staleMinReadings && float64(changed) <= staleMaxChanged*float64(len(readings))
}

func (m *Meter) checkStale(gpu GPU, readings []audit.Reading) []schema.Detail {
	changed, stale := changes(readings)
	if !stale {
		return nil
	}
	return one(reason.ReadingsStale.Detailf("only %d of the %d readings of %s differ from the one before; it refreshes about every %.0f s",
		changed, len(readings), gpu, m.refreshPeriodS(gpu.Device)))
}

// staleness returns how old a reading may be, for each GPU whose readings in w are stale.
func (m *Meter) staleness(w *window.Window) map[*audit.Device]float64 {
	ageS := map[*audit.Device]float64{}
	for _, gpu := range m.Fleet {
		if _, stale := changes(readingsIn(gpu, w)); stale {
			ageS[gpu.Device] = m.refreshPeriodS(gpu.Device)
		}
	}
	return ageS
}

// refreshPeriodS returns the median time for which a GPU's reading stays the same, over the whole run.
func (m *Meter) refreshPeriodS(device *audit.Device) float64 {
	if periodS, known := m.refreshS[device]; known {
		return periodS
	}

	var spellsS []float64
	since := device.Readings[0]
	for i := 1; i < len(device.Readings); i++ {
		reading := device.Readings[i]
		if reading.Watts != since.Watts || i == len(device.Readings)-1 {
			spellsS = append(spellsS, reading.Unix-since.Unix)
			since = reading
		}
	}
	slices.Sort(spellsS)

	if m.refreshS == nil {
		m.refreshS = map[*audit.Device]float64{}
	}
	m.refreshS[device] = spellsS[len(spellsS)/2]
	return m.refreshS[device]
}

func checkZero(gpu GPU, readings []audit.Reading) []schema.Detail {
	drawsPower := func(r audit.Reading) bool { return r.Watts != 0 }
	if len(readings) == 0 || slices.ContainsFunc(readings, drawsPower) {
		return nil
	}
	return one(reason.PowerZero.Detailf("every reading of %s is 0 W: it is not reporting its power", gpu))
}

func checkTicks(gpu GPU, readings []audit.Reading) []schema.Detail {
	ticks := int(readings[len(readings)-1].Seq-readings[0].Seq) + 1
	lost := ticks - len(readings)
	if float64(lost) <= maxLostTicks*float64(ticks) {
		return nil
	}
	return one(reason.SamplesLost.Detailf("%d of %d ticks have no sample of %s", lost, ticks, gpu))
}

// checkCounter compares the hardware's own count of energy with the integral over the same time.
func (m *Meter) checkCounter(gpu GPU, w *window.Window) []schema.Detail {
	if m.Exporters == nil {
		return nil
	}
	seen := m.Exporters.In(gpu.UUID(), w)
	if seen.CounterFell {
		return one(reason.CounterReset.Detailf("the energy counter of %s falls: its driver was reloaded, or the GPU was reset", gpu))
	}
	if seen.Before == nil || seen.After == nil {
		return nil
	}

	countedJ := seen.After.Joules - seen.Before.Joules
	integratedJ := integral(gpu.Readings, window.Span{From: seen.Before.Unix, To: seen.After.Unix})
	switch {
	case countedJ == 0:
		return one(reason.CounterStuck.Detailf("the energy counter of %s does not move, while its power adds up to %.0f J", gpu, integratedJ))
	case math.Abs(countedJ-integratedJ) > counterTolerance*integratedJ:
		return one(reason.CounterMismatch.Detailf("the energy counter of %s rose by %.0f J, and its power adds up to %.0f J (%+.0f%%)",
			gpu, countedJ, integratedJ, 100*(countedJ-integratedJ)/integratedJ))
	}
	return nil
}
