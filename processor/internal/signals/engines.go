package signals

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
)

// maxEngines is how many engines of one endpoint are told apart. A node has a few dozen at most.
// The limit bounds the memory where a server changes its labels in every scrape.
const maxEngines = 256

// EngineLoad is one engine in one scrape. Under data parallelism an endpoint has several, each with a batch and a queue of its own.
type EngineLoad struct {
	// Place numbers an endpoint's engines from 0.
	Place   int
	Running float64
	// Waiting is the requests that wait for a running one to leave its place, also in a queue for transfers.
	Waiting float64
	// BehindTransfers is those that wait for a place while the places are taken by requests that await their KV cache.
	BehindTransfers float64
	// KVUsage is the endpoint's highest if the engine's own has other labels, and NaN if there is none.
	KVUsage float64
}

// engineGauges joins the gauges that have the same labels.
type engineGauges struct {
	load EngineLoad
	// Of the requests in the queues for transfers, forPlace have no place in the engine yet, and inPlace have one.
	forPlace, inPlace float64
	scrape            int64 // the number of the last one that had any
}

// joined gives those without a place to the batch's queue only if running requests have most of the places.
func (g *engineGauges) joined() EngineLoad {
	load := g.load
	if g.inPlace <= load.Running/2 {
		load.Waiting += g.forPlace
	} else {
		load.BehindTransfers = g.forPlace
	}
	return load
}

// engineOf returns nil past maxEngines, and for a level that is not part of an engine's load.
func (e *endpoint) engineOf(r rule, labels string) *engineGauges {
	signal := r.source.signal
	isLoad := signal == engine.Running || signal == engine.Waiting || signal == engine.KVUsage || signal == engine.TransferWaiting
	if !isLoad || (e.engines[labels] == nil && len(e.engines) == maxEngines) {
		return nil
	}
	return findOrAdd(e.engines, labels, func() *engineGauges { return &engineGauges{load: EngineLoad{Place: len(e.engines)}} })
}

// addEngines follows addLevels. It gives the point each engine that tells both its running and its waiting requests.
func (t *Tracker) addEngines(p *Point, e *endpoint) {
	if p.LastRank {
		return
	}

	t.engineGauges = t.engineGauges[:0]
	for _, g := range t.gaugeGroups {
		if g.engine != nil && e.uses(g.source) {
			t.fillEngine(g)
		}
	}

	t.engineLoads = t.engineLoads[:0]
	for _, gauges := range t.engineGauges {
		load := gauges.joined()
		load.KVUsage = maybe.Or(load.KVUsage, p.KVUsageMax)
		if maybe.Known(load.Running) && maybe.Known(load.Waiting) {
			t.engineLoads = append(t.engineLoads, load)
		}
	}
	p.Engines = t.engineLoads
}

func (t *Tracker) fillEngine(g *gaugeGroup) {
	load := &g.engine.load
	if g.engine.scrape != t.scrape {
		g.engine.scrape = t.scrape
		g.engine.forPlace = 0
		g.engine.inPlace = 0
		*load = EngineLoad{Place: load.Place, Running: maybe.Unknown, Waiting: maybe.Unknown, KVUsage: maybe.Unknown}
		t.engineGauges = append(t.engineGauges, g.engine)
	}

	switch g.source.signal {
	case engine.Running:
		load.Running = g.value
	case engine.Waiting:
		load.Waiting = g.value
	case engine.TransferWaiting:
		if g.forPlace {
			g.engine.forPlace += maybe.Or(g.value, 0)
		} else {
			g.engine.inPlace += maybe.Or(g.value, 0)
		}
	default:
		load.KVUsage = g.value
	}
}
