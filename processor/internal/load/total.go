package load

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// total is some processes over one window.
type total struct {
	values     figures // increases, and mean levels
	edges      figures
	kvMax      float64
	histograms map[engine.Signal]histogram

	coverage, gapS, restarts float64
}

// addUp returns the total of the processes that match. A sum with a part missing
// would look like a figure and be too low, so it is unknown: levels if a process
// was never scraped in the window, increases if one does not bracket it.
func addUp(all []*process, w *sweep.Window, match func(*process) bool) total {
	t := total{
		values: unknownFigures(), kvMax: maybe.Unknown, histograms: map[engine.Signal]histogram{},
		coverage: 1, gapS: maybe.Unknown, restarts: maybe.Unknown,
	}
	levels, increases, kvEngines := true, true, 0.0
	var uncounted []engine.Signal
	for _, p := range all {
		if !match(p) {
			continue
		}
		levels = levels && len(p.servers) > 0
		increases = increases && p.brackets(w) && !slices.ContainsFunc(p.servers, func(s *Server) bool { return s.Interleaved })
		coveredS := 0.0
		for _, s := range p.servers {
			stats := s.windows[w]
			t.add(stats)
			// A busy leader without token counters has its engine metrics off. An idle one may not have begun to count.
			if p.rank == 0 && (stats.sums[engine.Requests] > 0 || stats.sums[engine.Running] > 0) {
				uncounted = append(uncounted, slices.DeleteFunc([]engine.Signal{engine.PromptTokens, engine.OutputTokens},
					func(signal engine.Signal) bool { return maybe.Known(stats.sums[signal]) })...)
			}
			coveredS, kvEngines = coveredS+stats.coveredS, kvEngines+stats.kvEngines
		}
		t.coverage = min(t.coverage, coveredS/(float64(w.EndNS-w.StartNS)/1e9))
	}
	t.values[engine.KVUsage] /= kvEngines
	t.kvMax = maybe.Max(t.kvMax, t.values[engine.KVUsage]) // a short window may hold no scrape
	for signal := range engine.FirstToken {
		if (signal.IsLevel() && !levels) || (!signal.IsLevel() && !increases) || slices.Contains(uncounted, signal) {
			t.values[signal] = maybe.Unknown
		}
	}
	if !increases {
		clear(t.histograms)
	}
	return t
}

func (t *total) add(s *stats) {
	for signal := range engine.FirstToken {
		value := s.sums[signal]
		if signal.IsLevel() {
			value /= s.seconds[signal]
		}
		if signal == engine.KVUsage {
			value *= s.kvEngines // the mean is over engines, not endpoints
		}
		t.values[signal], t.edges[signal] = maybe.Add(t.values[signal], value), t.edges[signal]+s.edges[signal]
	}
	for signal, h := range s.histograms {
		t.histograms[signal] = merged(t.histograms[signal], h)
	}
	t.kvMax, t.gapS = maybe.Max(t.kvMax, s.kvMax), maybe.Max(t.gapS, s.gapS)
	if s.counts {
		t.restarts = maybe.Add(t.restarts, float64(s.restarts))
	}
}

func (t total) get(signal engine.Signal) *float64 { return maybe.Ptr(t.values[signal]) }

func (t total) cacheHitRate() float64 {
	return t.values[engine.CachedTokens] / t.values[engine.PromptTokens]
}

// work is the tokens that a role is there for, else its requests.
func (t total) work(role string) float64 {
	if role == schema.RolePrefill {
		return maybe.Or(t.values[engine.PromptTokens], t.values[engine.Requests])
	}
	return maybe.Or(t.values[engine.OutputTokens], t.values[engine.Requests])
}

func (t total) frontend() schema.FrontendFigures {
	f := schema.FrontendFigures{RouterQueue: t.get(engine.RouterQueue), EventLoopStalls: t.get(engine.EventLoopStalls)}
	f.EventLoopDelayP99S, f.EventLoopDelayP99LowS, f.EventLoopDelayP99HighS = t.histograms[engine.EventLoopDelay].quantile(0.99)
	return f
}
