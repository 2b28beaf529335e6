package energy

import (
	"fmt"
	"math"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

const (
	staleMinSamples  = 10
	staleMaxChanged  = 0.10
	counterTolerance = 0.05
	maxLostTicks     = 0.05
)

// implausible returns the warnings about a window's readings.
func (m *Meter) implausible(w *sweep.Window) (warnings []schema.Detail) {
	warn := func(code, format string, args ...any) {
		warnings = append(warnings, schema.Detail{Code: code, Message: fmt.Sprintf(format, args...)})
	}
	if m.NVML {
		warn(schema.PowerSourceNVML, "the readings come from NVML, which the upstream validators refuse: to publish there, use srt-dcgm --source dcgm")
	}
	if m.Stepped != nil && len(m.Fleet) > 0 {
		if step := m.Stepped(w.StartNS, w.EndNS); step != nil {
			warn(schema.ClockStepped, "the collector's wall clock stepped by %+.2f s during this window, which changes its length", step.StepS)
		}
	}
	for _, g := range m.Fleet {
		readings := between(g.Readings, math.Nextafter(w.Start, 0), math.Nextafter(w.End, math.Inf(1)))
		if changed := changes(readings); len(readings) >= staleMinSamples && float64(changed) <= staleMaxChanged*float64(len(readings)) {
			warn(schema.PowerReadingsStale, "only %d of the %d readings of %s differ from the one before; it refreshes about every %.0f s: "+
				"start dcgm-exporter with --collect-interval=500, or use srt-dcgm", changed, len(readings), g, m.refreshPeriod(g.Device))
		}
		if len(readings) > 0 && !slices.ContainsFunc(readings, func(r audit.Reading) bool { return r.Watts != 0 }) {
			warn(schema.PowerZero, "every reading of %s is 0 W: it is not reporting its power", g)
		}
		if around := g.Bracket(w.Start, w.End); around != nil {
			ticks := int(around[len(around)-1].Seq-around[0].Seq) + 1
			if lost := ticks - len(around); float64(lost) > maxLostTicks*float64(ticks) {
				warn(schema.PowerSamplesLost, "%d of %d ticks have no sample of %s: see scrape_errors.jsonl", lost, ticks, g)
			}
			m.checkCounter(g, w, warn)
		}
	}
	return warnings
}

func changes(readings []audit.Reading) (count int) {
	for i := 1; i < len(readings); i++ {
		if readings[i].Watts != readings[i-1].Watts {
			count++
		}
	}
	return count
}

// refreshPeriod returns the median time for which the GPU's reading stays the same, over the whole run.
func (m *Meter) refreshPeriod(d *audit.Device) float64 {
	if period, known := m.refreshS[d]; known {
		return period
	}
	var spells []float64
	since := d.Readings[0]
	for i, r := range d.Readings[1:] {
		if r.Watts != since.Watts || i == len(d.Readings)-2 {
			spells, since = append(spells, r.Unix-since.Unix), r
		}
	}
	slices.Sort(spells)
	if m.refreshS == nil {
		m.refreshS = map[*audit.Device]float64{}
	}
	m.refreshS[d] = spells[len(spells)/2]
	return m.refreshS[d]
}

// checkCounter compares the hardware's own count of energy with the integral over the same time.
func (m *Meter) checkCounter(g GPU, w *sweep.Window, warn func(code, format string, args ...any)) {
	stats := m.Counters.Stats(g.UUID(), w)
	if stats.CounterFell {
		warn(schema.EnergyCounterReset, "the energy counter of %s falls: its driver was reloaded, or the GPU was reset", g)
		return
	}
	if stats.Before == nil || stats.After == nil {
		return
	}
	counted, integrated := stats.After.Joules-stats.Before.Joules, integral(g.Readings, stats.Before.Unix, stats.After.Unix)
	if counted == 0 {
		warn(schema.EnergyCounterStuck, "the energy counter of %s does not move, while its power adds up to %.0f J", g, integrated)
	} else if math.Abs(counted-integrated) > counterTolerance*integrated {
		warn(schema.EnergyCounterMismatch, "the energy counter of %s rose by %.0f J, and its power adds up to %.0f J (%+.0f%%): run `srt-dcgm check` on that node",
			g, counted, integrated, 100*(counted-integrated)/integrated)
	}
}
