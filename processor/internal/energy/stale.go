package energy

import (
	"strings"

	"srtscope/dcgm/audit"
	"srtscope/internal/engine"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// The row of the reason table states these thresholds for users.
const (
	staleMinReadings = 10
	staleMaxChanged  = 0.10
	// staleMinSpellS keeps a log from being stale merely for asking more often than the sensor measures.
	staleMinSpellS = 2
)

// staleness says how old the readings of a window may be.
type staleness struct {
	// cache is the exporter whose cache they all came through, or nil.
	cache *engine.GPUExporter
	// ageS has the GPUs whose readings were seen to be stale.
	ageS map[*audit.Device]float64
	// unseen marks those of them of which no reading need have been taken inside the window.
	unseen map[*audit.Device]bool
}

func (m *Meter) staleness(w *window.Window) staleness {
	s := staleness{cache: m.cache(), ageS: map[*audit.Device]float64{}, unseen: map[*audit.Device]bool{}}
	for _, gpu := range m.Fleet {
		if changed, stale := m.isStale(gpu, readingsIn(gpu, w)); stale {
			refresh := m.refreshOf(gpu.Device)
			s.ageS[gpu.Device] = refresh.periodS
			s.unseen[gpu.Device] = refresh.isSlowThroughout && changed == 0 && w.DurationS() <= refresh.periodS
		}
	}
	return s
}

// cache returns the exporter with a cache that the manifest names as a source, or nil.
// It goes by the name, since readings that change often may be old all the same.
func (m *Meter) cache() *engine.GPUExporter {
	if m.Manifest == nil {
		return nil
	}
	for word := range strings.FieldsSeq(m.Manifest.SourceMetric) {
		if name, known := engine.FindGPUName(word); known && name.Exporter.CacheS > 0 {
			return name.Exporter
		}
	}
	return nil
}

// checkSource returns the warnings that follow from the exporter, and so hold for every window.
func (m *Meter) checkSource() (warnings []schema.Detail) {
	if m.NVML {
		warnings = append(warnings, reason.SourceNVML.Detail())
	}
	if cache := m.cache(); cache != nil {
		warnings = append(warnings, reason.ReadingsCached.Detailf(
			"AMD's %s caches its readings for %g s, so either edge of the window can be that far off", cache.Name, cache.CacheS))
	}

	if m.Manifest != nil && m.Manifest.Own != nil {
		for _, caveat := range m.Manifest.Own.Caveats {
			if reason.Of(caveat.Code).Kind == reason.Warning {
				warnings = append(warnings, caveat)
			}
		}
	}
	return warnings
}

// changes counts the readings that differ from the one before, and reports whether those are too few.
func changes(readings []audit.Reading) (changed int, stale bool) {
	for i := 1; i < len(readings); i++ {
		if readings[i].Watts != readings[i-1].Watts {
			changed++
		}
	}
	if len(readings) < staleMinReadings {
		return changed, false
	}

	spellS := (readings[len(readings)-1].Unix - readings[0].Unix) / float64(changed+1)
	return changed, float64(changed) <= staleMaxChanged*float64(len(readings)) && spellS > staleMinSpellS
}

// isStale is changes, except that the whole run decides for an exporter's readings that are too few to tell.
func (m *Meter) isStale(gpu GPU, readings []audit.Reading) (changed int, stale bool) {
	changed, stale = changes(readings)
	if gpu.Logged == nil && len(readings) > 0 && len(readings) < staleMinReadings {
		stale = m.refreshOf(gpu.Device).isSlowThroughout
	}
	return changed, stale
}

func (m *Meter) checkStale(gpu GPU, readings []audit.Reading) []schema.Detail {
	changed, stale := m.isStale(gpu, readings)
	if !stale || m.cache() != nil { // checkSource has said so
		return nil
	}

	why := reason.ReadingsSeldomChange
	if gpu.Logged != nil {
		why = reason.LogSeldomChanges
	}
	return one(why.Detailf("only %d of the %d readings of %s %s from the one before; it refreshes about every %.0f s",
		changed, len(readings), gpu, reason.OneOrMany(changed, "differs", "differ"), m.refreshOf(gpu.Device).periodS))
}
