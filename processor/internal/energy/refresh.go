package energy

import (
	"math"
	"slices"

	"srtscope/dcgm/audit"
)

// A GPU is refreshed slowly if its reading changes this often in a run, and never sooner than after this long.
const (
	minSlowRefreshes = 3
	minSlowSpellS    = 9
	// beatSlackS allows for both ends of a spell being seen up to a reading late.
	beatSlackS = 2.5
)

// refresh is how often a GPU's reading changes, over the whole run.
type refresh struct {
	// periodS is the median time for which it stays the same.
	periodS          float64
	isSlowThroughout bool
}

func (m *Meter) refreshOf(device *audit.Device) refresh {
	if m.refreshes == nil {
		m.refreshes = map[*audit.Device]refresh{}
	}
	if _, known := m.refreshes[device]; !known {
		m.refreshes[device] = measureRefresh(device.Readings)
	}
	return m.refreshes[device]
}

// haveSlowBeat reports whether spells are multiples of one long time, as between refreshes and unlike under a level load.
// A refresh may give the same value again, and so double a spell.
func haveSlowBeat(spellsS []float64) bool {
	beatS := slices.Min(spellsS)
	isOffBeat := func(spellS float64) bool {
		beats := math.Round(spellS / beatS)
		return math.Abs(spellS-beats*beatS) > beats*beatSlackS
	}
	return beatS >= minSlowSpellS && !slices.ContainsFunc(spellsS, isOffBeat)
}

func measureRefresh(readings []audit.Reading) (r refresh) {
	var spellsS []float64
	since := readings[0]
	for i, reading := range readings[1:] {
		isLast := i == len(readings)-2
		if reading.Watts != since.Watts || isLast {
			spellsS = append(spellsS, reading.Unix-since.Unix)
			since = reading
		}
	}
	if len(spellsS) == 0 {
		return r
	}

	// The first and the last spell are cut short by the run's ends.
	r.isSlowThroughout = len(spellsS) > minSlowRefreshes && haveSlowBeat(spellsS[1:len(spellsS)-1])
	slices.Sort(spellsS)
	r.periodS = spellsS[len(spellsS)/2]
	return r
}
