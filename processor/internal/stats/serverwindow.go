package stats

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
)

// serverWindow is one endpoint over one window.
type serverWindow struct {
	window   *window.Window
	coverage Coverage

	// Each is indexed by signal, and has only those of its kind.
	levels     [engine.PromptTokens]Mean
	counters   [engine.FirstToken]Increase
	histograms [engine.NumSignals]Histogram

	peakKVUsage float64
	kvEngines   float64

	// queues is kept only in a window whose requests have start times.
	queues []queueReading

	hasCounters    bool
	restarts       int64
	firstRestartNS int64
}

func newServerWindow(w *window.Window) *serverWindow {
	return &serverWindow{window: w, peakKVUsage: maybe.Unknown}
}

// add takes the interval up to point. last is the scrape before.
func (s *serverWindow) add(last, point signals.Point, buckets []signals.Bucket, maxGapS float64) {
	fromNS := point.TimestampNS - point.IntervalNS
	interval := NewInterval(fromNS, point.TimestampNS, s.window)
	s.coverage.Add(interval, maxGapS)

	for signal := range engine.FirstToken {
		value := point.Values[signal]
		switch {
		case !maybe.Known(value):
		case !signal.IsLevel():
			s.counters[signal].Add(value, interval)
		case last.TimestampNS == fromNS:
			s.levels[signal].AddLevel(maybe.Or(last.Values[signal], value), value, interval)
		default:
			s.levels[signal].AddLevel(value, value, interval)
		}
	}
	for _, bucket := range buckets {
		s.histograms[bucket.Signal].Add(bucket.Bound, bucket.Count, interval)
	}

	s.addQueues(last)
	s.addQueues(point)
	s.addPeak(last)
	s.addPeak(point)
	s.kvEngines = max(s.kvEngines, point.KVEngines)

	s.hasCounters = s.hasCounters || point.Counts
	if point.Restarted {
		if s.restarts == 0 {
			s.firstRestartNS = point.TimestampNS
		}
		s.restarts++
	}
}

func (s *serverWindow) addPeak(point signals.Point) {
	if point.TimestampNS >= s.window.StartNS && point.TimestampNS <= s.window.EndNS {
		s.peakKVUsage = maybe.Max(s.peakKVUsage, point.KVUsageMax)
	}
}

// value returns a level's mean, or a counter's increase.
func (s *serverWindow) value(signal engine.Signal) float64 {
	if signal.IsLevel() {
		return s.levels[signal].Value()
	}
	return s.counters[signal].Value()
}

func (s *serverWindow) busy() bool {
	return s.value(engine.Requests) > 0 || s.value(engine.Running) > 0
}
