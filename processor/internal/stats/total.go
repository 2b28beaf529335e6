package stats

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Total is the signals of some processes over one window. What is unknown is NaN.
type Total struct {
	// PeakKVUsage is the most that any engine's KV cache held, from 0 to 1.
	PeakKVUsage float64
	// Coverage is the share of the window without a gap, on the worst process.
	Coverage float64
	// MaxGapS is the longest time without a scrape.
	MaxGapS  float64
	Restarts float64

	values     [engine.FirstToken]float64
	atBounds   [engine.FirstToken]float64
	histograms [engine.NumSignals]Histogram
}

// Value returns a counter's increase, or a level's mean over time. Both add up
// over the processes, except KV usage, which is the mean of the engines'.
func (t *Total) Value(signal engine.Signal) float64 { return t.values[signal] }

// AtBounds returns a counter's whole rise in the intervals that straddle the window's bounds.
func (t *Total) AtBounds(signal engine.Signal) float64 { return t.atBounds[signal] }

// Histogram returns the observations of a latency.
func (t *Total) Histogram(signal engine.Signal) Histogram { return t.histograms[signal] }

// unscraped returns the total of nothing.
func unscraped() *Total {
	t := &Total{PeakKVUsage: maybe.Unknown, MaxGapS: maybe.Unknown, Restarts: maybe.Unknown}
	for signal := range t.values {
		t.values[signal] = maybe.Unknown
	}
	return t
}

// addUp returns the total of some processes.
func addUp(processes []*process, w *window.Window) *Total {
	t := unscraped()
	t.Coverage = 1
	windowS := float64(w.EndNS-w.StartNS) / 1e9

	var kvEngines float64
	for _, p := range processes {
		var coveredS float64
		for _, s := range p.servers {
			seen := s.windows[w]
			t.add(seen)
			coveredS += seen.coverage.CoveredS
			kvEngines += seen.kvEngines
		}
		t.Coverage = min(t.Coverage, coveredS/windowS)
	}
	t.values[engine.KVUsage] /= kvEngines
	// A short window may hold no scrape, and so no peak.
	t.PeakKVUsage = maybe.Max(t.PeakKVUsage, t.values[engine.KVUsage])

	for _, p := range processes {
		t.forgetWhatLacks(p, w)
	}
	return t
}

func (t *Total) add(seen *serverWindow) {
	for signal := range engine.FirstToken {
		value := seen.value(signal)
		if signal == engine.KVUsage {
			value *= seen.kvEngines // the mean is over engines, not endpoints
		}
		t.values[signal] = maybe.Add(t.values[signal], value)
		t.atBounds[signal] += seen.counters[signal].AtBounds()
	}
	for signal, histogram := range seen.histograms {
		t.histograms[signal] = t.histograms[signal].Plus(histogram)
	}

	t.PeakKVUsage = maybe.Max(t.PeakKVUsage, seen.peakKVUsage)
	t.MaxGapS = maybe.Max(t.MaxGapS, seen.coverage.LongestS)
	if seen.hasCounters {
		t.Restarts = maybe.Add(t.Restarts, float64(seen.restarts))
	}
}

// forgetWhatLacks makes unknown each sum that lacks a process's part. It would look like a figure, and be too low.
func (t *Total) forgetWhatLacks(p *process, w *window.Window) {
	hasLevels := len(p.servers) > 0
	hasIncreases := p.brackets(w) && !p.interleaved()

	for signal := range engine.FirstToken {
		has := hasIncreases
		if signal.IsLevel() {
			has = hasLevels
		}
		if !has {
			t.values[signal] = maybe.Unknown
		}
	}
	if !hasIncreases {
		clear(t.histograms[:])
	}

	// A busy leader without token counters has its engine metrics off. An idle one may not have begun to count.
	for _, s := range p.servers {
		seen := s.windows[w]
		for _, signal := range []engine.Signal{engine.PromptTokens, engine.OutputTokens} {
			if p.rank == 0 && seen.busy() && !maybe.Known(seen.value(signal)) {
				t.values[signal] = maybe.Unknown
			}
		}
	}
}

// work returns the tokens that a role is there for, else its requests.
func (t *Total) work(role string) float64 {
	tokens := engine.OutputTokens
	if role == schema.RolePrefill {
		tokens = engine.PromptTokens
	}
	return maybe.Or(t.values[tokens], t.values[engine.Requests])
}
