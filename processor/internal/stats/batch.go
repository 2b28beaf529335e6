package stats

import (
	"maps"
	"math"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
)

// Batch is what one engine ran in a window while other requests waited for it.
type Batch struct {
	// Engines is how many its worker has. This is the one that kept closest to its Ceiling.
	Engines int `json:"engines"`
	// EmptierEngines counts those that never ran half of its Ceiling.
	EmptierEngines int `json:"emptier_engines"`
	// Scrapes counts those inside the window, and Queued those of them in which a request waited.
	Scrapes int `json:"scrapes"`
	Queued  int `json:"queued"`

	// Ceiling is the most requests that it ran in any scrape of the window.
	Ceiling float64 `json:"ceiling"`
	// Of the queued scrapes, AtCeiling had exactly that many, and NearCeiling those or a few less.
	AtCeiling   int `json:"at_ceiling"`
	NearCeiling int `json:"near_ceiling"`
	// WaitingAtCeiling is the mean over the scrapes of AtCeiling.
	WaitingAtCeiling float64 `json:"waiting_at_ceiling"`
	// MostEver is the most that any engine of its process ran, in any window, from the process's start to its end.
	MostEver float64 `json:"most_ever"`

	// These are over the queued scrapes. They are nil if it reports no KV usage.
	KVUsageMean *float64 `json:"kv_usage_mean,omitempty"`
	KVUsageMax  *float64 `json:"kv_usage_max,omitempty"`
	// WithoutKVRoom counts those of them in which the cache was full, or too full for one more request like those that ran.
	WithoutKVRoom int `json:"without_kv_room"`
}

// lowestNear returns the fewest running requests that are near a ceiling. An engine sets its gauge
// after a step, when the requests that ended in it have left and others have yet to take their places.
func lowestNear(ceiling float64) float64 {
	const (
		share = 0.025
		most  = 64 // bounds the memory, whatever a server claims
	)
	return ceiling - min(math.Round(share*ceiling), most)
}

// life is one process of a server, from a start to the next.
type life struct{ mostRunning float64 }

// engineWindow is one engine of an endpoint over one window.
type engineWindow struct {
	scrapes, queued int
	ceiling         float64
	// queuedByRunning counts the queued scrapes that are near the ceiling.
	queuedByRunning  map[float64]int
	waitingAtCeiling Mean
	kvUsage          Mean
	kvExtremes       Extremes
	withoutKVRoom    int
}

// addEngines takes a scrape inside the window.
func (s *serverWindow) addEngines(loads []signals.EngineLoad, of *life) {
	s.life = of
	for _, load := range loads {
		for len(s.engines) <= load.Place {
			s.engines = append(s.engines, engineWindow{})
		}
		s.engines[load.Place].add(load)
		of.mostRunning = max(of.mostRunning, s.engines[load.Place].ceiling)
	}
}

func (e *engineWindow) add(load signals.EngineLoad) {
	e.scrapes++
	running := math.Round(load.Running)
	if running > e.ceiling {
		e.ceiling = running
		e.waitingAtCeiling = Mean{}
		maps.DeleteFunc(e.queuedByRunning, func(earlier float64, _ int) bool { return earlier < lowestNear(running) })
	}
	if load.Waiting < 1 {
		return
	}

	e.queued++
	if maybe.Known(load.KVUsage) {
		e.kvUsage.Add(load.KVUsage, 1)
		e.kvExtremes.Add(load.KVUsage)
	}
	if usage := load.KVUsage; usage >= reason.FullKV || usage+usage/max(running, 1) > 1 {
		e.withoutKVRoom++
	}
	if running == e.ceiling {
		e.waitingAtCeiling.Add(load.Waiting, 1)
	}
	if running >= lowestNear(e.ceiling) {
		if e.queuedByRunning == nil {
			e.queuedByRunning = map[float64]int{}
		}
		e.queuedByRunning[running]++
	}
}

func (e *engineWindow) batch(of *life) *Batch {
	batch := &Batch{
		Scrapes:          e.scrapes,
		Queued:           e.queued,
		Ceiling:          e.ceiling,
		AtCeiling:        e.queuedByRunning[e.ceiling],
		WaitingAtCeiling: maybe.Or(e.waitingAtCeiling.Value(), 0), // without such a scrape
		MostEver:         of.mostRunning,
		KVUsageMean:      maybe.Ptr(e.kvUsage.Value()),
		KVUsageMax:       maybe.Ptr(e.kvExtremes.Max()),
		WithoutKVRoom:    e.withoutKVRoom,
	}
	for _, scrapes := range e.queuedByRunning {
		batch.NearCeiling += scrapes
	}
	return batch
}

// fullestBatch returns that of one of a worker's engines, or nil if no request waited at any.
func fullestBatch(ranks []*process, w *window.Window) (fullest *Batch) {
	var ceilings []float64
	for _, p := range ranks {
		for _, s := range p.servers {
			seen := s.windows[w]
			for _, e := range seen.engines {
				if e.scrapes > 0 {
					ceilings = append(ceilings, e.ceiling)
				}
				if e.queued > 0 {
					fullest = fullerOf(fullest, e.batch(seen.life))
				}
			}
		}
	}

	if fullest == nil {
		return nil
	}
	fullest.Engines = len(ceilings)
	for _, ceiling := range ceilings {
		if ceiling < fullest.Ceiling/2 {
			fullest.EmptierEngines++
		}
	}
	return fullest
}

// fullerOf returns the one that kept closer to its ceiling, unless that one ran under half as many as the other.
func fullerOf(earlier, later *Batch) *Batch {
	switch {
	case earlier == nil || earlier.isEmptierThan(later):
		return later
	case later.isEmptierThan(earlier):
		return earlier
	case later.NearCeiling > earlier.NearCeiling:
		return later
	}
	return earlier
}

func (b *Batch) isEmptierThan(other *Batch) bool {
	return b.Ceiling < other.Ceiling/2
}
