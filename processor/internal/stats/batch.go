package stats

import (
	"cmp"
	"maps"
	"math"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
)

// Batch is what one engine ran in a window while other requests waited for it.
type Batch struct {
	// Engines is how many its worker has. This is the one that best shows why requests waited.
	Engines int `json:"engines"`
	// EmptierEngines counts those that never ran half of its Ceiling, and had under half of the longest queue.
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
	life            *life
	scrapes, queued int
	ceiling         float64
	// These are over all its scrapes.
	waiting, behindTransfers Mean
	// queuedByRunning counts the queued scrapes that are near the ceiling.
	queuedByRunning  map[float64]int
	waitingAtCeiling Mean
	kvUsage          Mean
	kvExtremes       Extremes
	withoutKVRoom    int
}

// addEngines takes a scrape inside the window.
func (s *serverWindow) addEngines(loads []signals.EngineLoad, of *life) {
	for _, load := range loads {
		for len(s.engines) <= load.Place {
			s.engines = append(s.engines, engineWindow{})
		}
		s.engines[load.Place].life = of
		s.engines[load.Place].add(load)
		of.mostRunning = max(of.mostRunning, s.engines[load.Place].ceiling)
	}
}

func (e *engineWindow) add(load signals.EngineLoad) {
	e.scrapes++
	e.waiting.Add(load.Waiting, 1)
	e.behindTransfers.Add(load.BehindTransfers, 1)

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

func (e *engineWindow) batch() *Batch {
	batch := &Batch{
		Scrapes:          e.scrapes,
		Queued:           e.queued,
		Ceiling:          e.ceiling,
		AtCeiling:        e.queuedByRunning[e.ceiling],
		WaitingAtCeiling: maybe.Or(e.waitingAtCeiling.Value(), 0), // without such a scrape
		MostEver:         e.life.mostRunning,
		KVUsageMean:      maybe.Ptr(e.kvUsage.Value()),
		KVUsageMax:       maybe.Ptr(e.kvExtremes.Max()),
		WithoutKVRoom:    e.withoutKVRoom,
	}
	for _, scrapes := range e.queuedByRunning {
		batch.NearCeiling += scrapes
	}
	return batch
}

// enginesOf returns the engines of a worker that told their load in a window.
func enginesOf(ranks []*process, w *window.Window) (engines []*engineWindow) {
	for _, p := range ranks {
		for _, s := range p.servers {
			seen := s.windows[w]
			for i := range seen.engines {
				if seen.engines[i].scrapes > 0 {
					engines = append(engines, &seen.engines[i])
				}
			}
		}
	}
	return engines
}

// fullestBatch returns that of one of a worker's engines, or nil if no request waited at any.
// Of those with at least half of the longest queue, it is the one that kept closest to its ceiling.
func fullestBatch(engines []*engineWindow) (fullest *Batch) {
	var longestQueue float64
	for _, e := range engines {
		longestQueue = max(longestQueue, e.waiting.Value())
	}

	for _, e := range engines {
		if e.queued > 0 && e.waiting.Value() >= longestQueue/2 {
			fullest = fullerOf(fullest, e.batch())
		}
	}
	if fullest == nil {
		return nil
	}

	fullest.Engines = len(engines)
	for _, e := range engines {
		if e.ceiling < fullest.Ceiling/2 && e.waiting.Value() < longestQueue/2 {
			fullest.EmptierEngines++
		}
	}
	return fullest
}

func fullerOf(earlier, later *Batch) *Batch {
	if earlier == nil {
		return later
	}
	if cmp.Or(cmp.Compare(later.NearCeiling, earlier.NearCeiling), cmp.Compare(later.Ceiling, earlier.Ceiling)) > 0 {
		return later
	}
	return earlier
}

func behindTransfers(engines []*engineWindow) (requests float64) {
	for _, e := range engines {
		requests += e.behindTransfers.Value()
	}
	return requests
}
