package energy

import (
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// maxLostTicks is stated for users in the reason table.
const maxLostTicks = 0.05

// implausible returns the warnings about a window's readings.
func (m *Meter) implausible(w *window.Window) (warnings []schema.Detail) {
	warnings = m.checkSource()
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

func checkZero(gpu GPU, readings []audit.Reading) []schema.Detail {
	drawsPower := func(r audit.Reading) bool { return r.Watts != 0 }
	if len(readings) > 0 && !slices.ContainsFunc(readings, drawsPower) {
		return one(reason.PowerZero.Detailf("every reading of %s is 0 W: it is not reporting its power", gpu))
	}

	first := 0 // of the zeros in a row
	for i, reading := range readings {
		if drawsPower(reading) {
			first = i + 1
		} else if reading.Unix-readings[first].Unix > schema.MaxSampleGapS {
			return one(reason.PowerZero.Detailf(
				"%s reads 0 W for over %g s: it has stopped reporting its power", gpu, schema.MaxSampleGapS))
		}
	}
	return nil
}

func checkTicks(gpu GPU, readings []audit.Reading) []schema.Detail {
	ticks := int(readings[len(readings)-1].Seq-readings[0].Seq) + 1
	lost := ticks - len(readings)
	if float64(lost) <= maxLostTicks*float64(ticks) {
		return nil
	}
	return one(reason.SamplesLost.Detailf("%d of %d ticks %s no sample of %s", lost, ticks, reason.OneOrMany(lost, "has", "have"), gpu))
}
