package stats

import (
	"math"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// GPUs follows what the exporters report beside power: the energy counter, utilization and throttling.
type GPUs struct {
	windows   *window.Index
	byWindow  map[gpuInWindow]*GPUWindow
	lastCount map[string]*EnergyCount // by UUID

	seenIn  map[*window.Window][]signals.GPU
	wasUsed map[string]bool // by UUID: its utilization was above 0 at some time
}

type gpuInWindow struct {
	uuid   string
	window *window.Window
}

// EnergyCount is a reading of a GPU's energy counter.
type EnergyCount struct {
	Unix   float64
	Joules float64
	DoubtS float64 // of Unix, either way

	// origin is the first count since the counter last fell.
	origin   *EnergyCount
	justRose bool
	// These two hold for all the counts so far.
	rose, roseTwiceInARow bool
}

// GPUWindow is one GPU over one window.
type GPUWindow struct {
	// Before and After are the counter's readings that bracket the window, or nil.
	Before, After *EnergyCount
	CounterFell   bool

	// Utilization is in percent, and PowerW is the exporter's own readings.
	Utilization, PowerW   Mean
	MemoryUsedMiB, LimitW Extremes

	impossible int // readings of utilization

	throttled    Mean // of 1 for a reading in which it was slowed, and else 0
	capped       Mean // likewise, by the power cap
	throttleBits uint64
}

// NewGPUs returns a GPUs that has seen nothing.
func NewGPUs(windows *window.Index) *GPUs {
	return &GPUs{
		windows:   windows,
		byWindow:  map[gpuInWindow]*GPUWindow{},
		lastCount: map[string]*EnergyCount{},
		seenIn:    map[*window.Window][]signals.GPU{},
		wasUsed:   map[string]bool{},
	}
}

// SeenIn returns all the GPUs that were reported in a window, planned or not.
func (g *GPUs) SeenIn(w *window.Window) []signals.GPU { return g.seenIn[w] }

// WasUsed reports whether a GPU's utilization was above 0 at any time of the run.
func (g *GPUs) WasUsed(uuid string) bool { return g.wasUsed[uuid] }

// In returns what a GPU did in a window. It is empty if nothing is known.
func (g *GPUs) In(uuid string, w *window.Window) GPUWindow {
	if seen := g.byWindow[gpuInWindow{uuid, w}]; seen != nil {
		return *seen
	}
	return GPUWindow{}
}

// WholeCount returns the first and the last reading of a GPU's energy counter since it last fell. The GPU must have one.
func (g *GPUs) WholeCount(uuid string) (first, last *EnergyCount) {
	last = g.lastCount[uuid]
	return last.origin, last
}

// CountsInSteps reports whether a GPU's energy counter rises, but never in two scrapes in a row, as behind a cache.
func (g *GPUs) CountsInSteps(uuid string) bool {
	last := g.lastCount[uuid]
	return last != nil && last.rose && !last.roseTwiceInARow
}

// Add takes the GPUs of one scrape.
func (g *GPUs) Add(points []signals.GPUPoint) {
	for _, point := range points {
		if !math.IsNaN(point.Values[signals.EnergyMJ]) {
			g.addCount(point)
		}
		if point.Utilization() > 0 {
			g.wasUsed[point.UUID] = true
		}
		// A reading on a bound counts.
		for w := range g.windows.Overlapping(point.MidpointNS-1, point.MidpointNS+1) {
			g.windowOf(point.GPU, w).add(point)
		}
	}
}

// windowOf returns what is known of a GPU in a window, and begins that if nothing is.
func (g *GPUs) windowOf(gpu signals.GPU, w *window.Window) *GPUWindow {
	key := gpuInWindow{gpu.UUID, w}
	if g.byWindow[key] == nil {
		g.byWindow[key] = &GPUWindow{}
		g.seenIn[w] = append(g.seenIn[w], gpu)
	}
	return g.byWindow[key]
}

func (g *GPUs) addCount(point signals.GPUPoint) {
	last := g.lastCount[point.UUID]
	now := &EnergyCount{Unix: schema.Unix(point.MidpointNS), Joules: point.Values[signals.EnergyMJ] / 1000, DoubtS: point.DoubtS}
	now.origin = now
	g.lastCount[point.UUID] = now
	if last == nil {
		return
	}

	if now.Joules >= last.Joules {
		now.origin = last.origin
	}
	now.justRose = now.Joules > last.Joules
	now.rose = last.rose || now.justRose
	now.roseTwiceInARow = last.roseTwiceInARow || (last.justRose && now.justRose)

	for w := range g.windows.Overlapping(schema.Nanoseconds(last.Unix), point.MidpointNS) {
		seen := g.windowOf(point.GPU, w)
		if now.Joules < last.Joules {
			seen.CounterFell = true
		}
		if last.Unix <= w.Start {
			seen.Before = last
		}
		if now.Unix >= w.End {
			seen.After = now
		}
	}
}

func (s *GPUWindow) add(point signals.GPUPoint) {
	if percent := point.Utilization(); maybe.Known(percent) {
		s.Utilization.Add(percent, 1)
	} else if !math.IsNaN(point.Values[signals.UtilizationPct]) {
		s.impossible++
	}

	if watts := point.Values[signals.PowerW]; watts >= 0 {
		s.PowerW.Add(watts, 1)
	}
	if usedMiB := point.Values[signals.MemoryUsedMiB]; usedMiB >= 0 {
		s.MemoryUsedMiB.Add(usedMiB)
	}
	if limitW := point.Values[signals.PowerLimitW]; limitW > 0 {
		s.LimitW.Add(limitW)
	}

	if bits, known := point.Throttling(); known {
		by := engine.ThrottledBy(bits)
		s.throttled.Add(oneIf(len(by) > 0), 1)
		s.capped.Add(oneIf(slices.Contains(by, engine.PowerCap)), 1)
		s.throttleBits |= bits
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// CappedShare returns the share of readings in which the GPU was at its power cap.
func (s GPUWindow) CappedShare() float64 { return s.capped.Value() }

// Throttling returns the share of readings in which the GPU was slowed down, and by what.
func (s GPUWindow) Throttling() (share float64, by []string) {
	return s.throttled.Value(), engine.ThrottledBy(s.throttleBits)
}

// GPUTotal is some GPUs over one window. What is unknown is NaN.
type GPUTotal struct {
	Count float64
	// UtilizationPct is the mean of all their readings that can be true, and ImpossibleReadings counts the others.
	UtilizationPct     float64
	ImpossibleReadings float64
	// ThrottledShare is that of the GPU which was slowed down most.
	ThrottledShare float64
}

// NoGPUs returns a total in which everything is unknown.
func NoGPUs() GPUTotal {
	return GPUTotal{
		Count:              maybe.Unknown,
		UtilizationPct:     maybe.Unknown,
		ImpossibleReadings: maybe.Unknown,
		ThrottledShare:     maybe.Unknown,
	}
}

// Total adds up the GPUs with those UUIDs over a window.
func (g *GPUs) Total(uuids []string, w *window.Window) GPUTotal {
	total := NoGPUs()
	var utilization Mean
	for _, uuid := range uuids {
		seen := g.In(uuid, w)
		total.Count = maybe.Add(total.Count, 1)
		total.ThrottledShare = maybe.Max(total.ThrottledShare, seen.throttled.Value())

		utilization.Merge(seen.Utilization)
		if seen.impossible > 0 || maybe.Known(seen.Utilization.Value()) {
			total.ImpossibleReadings = maybe.Add(total.ImpossibleReadings, float64(seen.impossible))
		}
	}
	total.UtilizationPct = utilization.Value()
	return total
}
