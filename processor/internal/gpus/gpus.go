// Package gpus follows what the exporters report beside power: the energy
// counter, utilization and throttling.
package gpus

import (
	"strconv"
	"strings"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Tracker follows the GPUs of one pass over a capture.
type Tracker struct {
	Seen []Seen

	reader *capture.Reader
	sweep  *sweep.Sweep
	byUUID map[string]*gpu
	series map[int32]series // by id, those of exporters
}

type series struct {
	gpu    *gpu // nil if it is of no interest
	metric string
}

// Seen is a GPU that an exporter reported.
type Seen struct {
	Host, UUID string
	Index      int
}

type gpu struct {
	windows map[*sweep.Window]*Stats
	counter *Count
	lastNS  map[string]int64 // by metric: a GPU's other labels may make several series of one
}

// Count is a reading of the energy counter.
type Count struct{ Unix, Joules float64 }

// Stats is one GPU over one window.
type Stats struct {
	// Before and After are the counter's readings that bracket the window, or nil.
	Before, After *Count
	CounterFell   bool

	utilization, utilizations   float64 // their sum and number
	impossible                  int64
	throttled, throttleReadings float64
	throttleBits                uint64
}

// NewTracker returns a Tracker of the scrapes that reader gives.
func NewTracker(reader *capture.Reader, windows *sweep.Sweep) *Tracker {
	return &Tracker{reader: reader, sweep: windows, byUUID: map[string]*gpu{}, series: map[int32]series{}}
}

// Stats returns the figures of a GPU in a window. They are empty if it has none.
func (t *Tracker) Stats(uuid string, w *sweep.Window) Stats {
	if t != nil && t.byUUID[uuid] != nil && t.byUUID[uuid].windows[w] != nil {
		return *t.byUUID[uuid].windows[w]
	}
	return Stats{}
}

// Add takes an attempt at an exporter.
func (t *Tracker) Add(s *capture.Scrape) {
	if s.Superseded {
		return
	}
	ns := s.TimestampNS - int64(maybe.Or(maybe.Of(s.DurationS), 0)*1e9/2) // as samples.csv has it
	for i, id := range s.Series {
		series, known := t.series[id]
		if !known {
			series = t.bind(t.reader.Series[id])
			t.series[id] = series
		}
		g, value := series.gpu, s.Values[i]
		if g == nil || !engine.IsReading(series.metric, max(value, 0)) || g.lastNS[series.metric] == ns {
			continue
		}
		if g.lastNS[series.metric] = ns; series.metric == engine.GPUEnergy {
			t.addCount(g, ns, value/1000)
			continue
		}
		for w := range t.sweep.Overlapping(ns-1, ns+1) {
			g.stats(w).add(series.metric, value)
		}
	}
}

func (t *Tracker) bind(s capture.Series) series {
	metric := strings.Replace(s.Name(), engine.GPUThrottleOld, engine.GPUThrottle, 1)
	if metric != engine.GPUEnergy && metric != engine.GPUUtilization && metric != engine.GPUThrottle {
		return series{}
	}
	uuid := s.Labels().Get("UUID")
	index, err := strconv.Atoi(s.Labels().Get("gpu"))
	if err != nil || uuid == "" {
		return series{}
	}
	if t.byUUID[uuid] == nil {
		t.byUUID[uuid] = &gpu{windows: map[*sweep.Window]*Stats{}, lastNS: map[string]int64{}}
		t.Seen = append(t.Seen, Seen{s.Endpoint.Host, uuid, index})
	}
	return series{t.byUUID[uuid], metric}
}

func (g *gpu) stats(w *sweep.Window) *Stats {
	if g.windows[w] == nil {
		g.windows[w] = &Stats{}
	}
	return g.windows[w]
}

func (t *Tracker) addCount(g *gpu, ns int64, joules float64) {
	last, now := g.counter, &Count{schema.Unix(ns), joules}
	if g.counter = now; last == nil {
		return
	}
	for w := range t.sweep.Overlapping(schema.Nanoseconds(last.Unix), ns) {
		s := g.stats(w)
		s.CounterFell = s.CounterFell || now.Joules < last.Joules
		if last.Unix <= w.Start {
			s.Before = last
		}
		if now.Unix >= w.End {
			s.After = now
		}
	}
}

func (s *Stats) add(metric string, value float64) {
	switch {
	case metric == engine.GPUThrottle:
		s.throttleReadings++
		if len(reasons(uint64(max(value, 0)))) > 0 {
			s.throttled, s.throttleBits = s.throttled+1, s.throttleBits|uint64(value)
		}
	case value < 0 || value > 100:
		s.impossible++
	default:
		s.utilization, s.utilizations = s.utilization+value, s.utilizations+1
	}
}

func reasons(bits uint64) (names []string) {
	for _, r := range engine.ThrottleReasons {
		if bits&r.Bits != 0 {
			names = append(names, r.Name)
		}
	}
	return names
}

// Throttling returns the share of readings in which the GPU was slowed down, and by what.
func (s Stats) Throttling() (share float64, by []string) {
	return s.throttled / s.throttleReadings, reasons(s.throttleBits)
}

// Health adds up the figures of several GPUs.
func Health(all []Stats) (h schema.GPUHealth) {
	var sum Stats
	throttled := maybe.Unknown
	for _, s := range all {
		sum.utilization, sum.utilizations, sum.impossible = sum.utilization+s.utilization, sum.utilizations+s.utilizations, sum.impossible+s.impossible
		share, _ := s.Throttling()
		throttled = maybe.Max(throttled, share)
	}
	if sum.utilizations > 0 || sum.impossible > 0 {
		h.GPUUtilImpossible = &sum.impossible
	}
	h.GPUUtilPct, h.GPUThrottledShare = maybe.Ptr(sum.utilization/sum.utilizations), maybe.Ptr(throttled)
	return h
}
