package stats

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// Total is the signals of some processes over one window. What is unknown is NaN.
type Total struct {
	// Processes is how many there are, scraped or not.
	Processes int
	// PeakKVUsage is the most that any engine's KV cache held in a scrape inside the window, from 0 to 1.
	PeakKVUsage float64
	// Coverage is the share of the window without a gap, on the worst process.
	Coverage float64
	// MaxGapS is the longest time without a scrape that touches the window.
	MaxGapS  float64
	Restarts float64
	// LastRank means that the running and waiting requests of some process are those of only one of its ranks.
	LastRank bool

	levels     [engine.NumLevels]float64
	terms      [engine.FirstToken][signals.NumTerms]Amount
	straddling [engine.FirstToken]float64
	histograms [engine.NumSignals]Histogram

	// odd marks the signals that were left out because they cannot be true.
	odd [engine.NumSignals]bool

	hitRates        []hitRate // of each endpoint
	kvUsage         Mean      // over engines, not endpoints
	acceptance      Mean
	acceptanceRange Extremes
}

// Level returns a level's mean over time. It adds up over the processes, except a share, which is the mean of the engines'.
func (t *Total) Level(signal engine.Signal) float64 { return t.levels[signal] }

// Count returns the increase of a count.
func (t *Total) Count(signal engine.Signal) Amount {
	terms := t.terms[signal]
	return terms[signals.Sum].Minus(terms[signals.Less].Or(Exactly(0)))
}

// Ratio adds up the processes' increases, and divides last.
func (t *Total) Ratio(signal engine.Signal) Amount {
	return t.terms[signal][signals.Sum].Over(t.Divisor(signal))
}

// Divisor returns the increase by which a ratio is divided.
func (t *Total) Divisor(signal engine.Signal) Amount { return t.terms[signal][signals.Over] }

// LeftOut reports whether a signal is unknown because its readings cannot be true. No other role's may then stand in for it.
func (t *Total) LeftOut(signal engine.Signal) bool { return t.odd[signal] }

// Straddling returns a count's whole rise in the intervals that hold one of the window's bounds.
func (t *Total) Straddling(signal engine.Signal) float64 { return t.straddling[signal] }

// Histogram returns the observations of a latency.
func (t *Total) Histogram(signal engine.Signal) Histogram { return t.histograms[signal] }

// RecentAcceptance returns the mean of that level under load, between its least and greatest reading.
func (t *Total) RecentAcceptance() Amount {
	return Amount{t.acceptance.Value(), t.acceptanceRange.Min(), t.acceptanceRange.Max()}
}

// unscraped returns the total of nothing.
func unscraped() *Total {
	t := &Total{PeakKVUsage: maybe.Unknown, MaxGapS: maybe.Unknown, Restarts: maybe.Unknown}
	for signal := range engine.NumSignals {
		t.forget(signal)
	}
	return t
}

func (t *Total) forget(signal engine.Signal) {
	switch {
	case signal.IsLevel():
		t.levels[signal] = maybe.Unknown
	case signal.IsLatency():
		t.histograms[signal] = Histogram{}
	default:
		t.terms[signal] = [signals.NumTerms]Amount{Unknown(), Unknown(), Unknown()}
	}
}

// addUp returns the total of some processes.
func addUp(processes []*process, w *window.Window) *Total {
	t := unscraped()
	t.Processes = len(processes)
	t.Coverage = 1
	windowS := float64(w.EndNS-w.StartNS) / 1e9

	for _, p := range processes {
		var coveredS float64
		for _, s := range p.servers {
			seen := s.windows[w]
			t.addLevels(seen)
			t.addTallies(seen)
			t.addHitRate(seen)
			t.addScrapes(seen)
			coveredS += seen.coverage.CoveredS
		}
		t.MaxGapS = maybe.Max(t.MaxGapS, p.unscrapedAtBoundS(w))
		t.Coverage = min(t.Coverage, coveredS/windowS)
	}
	t.levels[engine.KVUsage] = t.kvUsage.Value()
	t.weighHitRates()

	for _, p := range processes {
		t.forgetWhatLacks(p, w)
	}
	return t
}

func (t *Total) addLevels(seen *serverWindow) {
	for signal := range engine.NumLevels {
		if !signal.IsShare() {
			t.levels[signal] = maybe.Add(t.levels[signal], seen.level(signal))
		}
	}
	t.LastRank = t.LastRank || seen.lastRank

	if usage := seen.levels[engine.KVUsage].Value(); maybe.Known(usage) {
		t.kvUsage.Add(usage, seen.kvEngines)
	}
	t.PeakKVUsage = maybe.Max(t.PeakKVUsage, seen.kvUsage.Max())

	t.acceptance.Merge(seen.levels[engine.RecentAcceptance])
	t.acceptanceRange.Merge(seen.acceptance)
}

func (t *Total) addTallies(seen *serverWindow) {
	var histograms [engine.NumSignals]Histogram

	for _, tally := range seen.tallies {
		switch {
		case !tally.Known:
		case tally.Signal.IsLatency():
			histograms[tally.Signal].Add(tally.Bound, tally.Amount(seen.edges))
		default:
			term := &t.terms[tally.Signal][tally.Term]
			*term = term.Plus(tally.Amount(seen.edges))
			t.straddling[tally.Signal] += tally.straddling
		}
	}

	for signal, histogram := range histograms {
		t.histograms[signal] = t.histograms[signal].Plus(histogram)
	}
}

func (t *Total) addScrapes(seen *serverWindow) {
	t.MaxGapS = maybe.Max(t.MaxGapS, seen.coverage.LongestS)
	if seen.hasCounters {
		t.Restarts = maybe.Add(t.Restarts, float64(seen.restarts))
	}
}

// forgetWhatLacks makes unknown each sum that lacks a process's part. It would look like a figure, and be too low.
func (t *Total) forgetWhatLacks(p *process, w *window.Window) {
	hasLevels := len(p.servers) > 0
	hasIncreases := p.brackets(w) && !p.interleaved()
	for signal := range engine.NumSignals {
		if !hasLevels || (!hasIncreases && !signal.IsLevel()) {
			t.forget(signal)
		}
	}
	if p.interleaved() { // its counters fall without any
		t.Restarts = maybe.Unknown
	}

	for _, s := range p.servers {
		t.forgetWhatIsOdd(s.windows[w])
		if p.rank == 0 {
			t.forgetTokensIfUncounted(s.windows[w])
		}
	}
}

func (t *Total) forgetWhatIsOdd(seen *serverWindow) {
	for _, odd := range seen.oddities {
		// A level does without the odd readings, if most are sound.
		if odd.Signal.IsLevel() && seen.levels[odd.Signal].Weight > seen.coverage.CoveredS/2 {
			continue
		}

		t.forget(odd.Signal)
		t.odd[odd.Signal] = true
		if odd.Signal == engine.KVUsage {
			t.PeakKVUsage = maybe.Unknown
		}
	}
}

// forgetTokensIfUncounted is for a leader. A busy one without token counters has its engine metrics off. An idle one may not have begun to count.
func (t *Total) forgetTokensIfUncounted(seen *serverWindow) {
	for _, signal := range []engine.Signal{engine.PromptTokens, engine.OutputTokens} {
		if seen.busy() && !maybe.Known(seen.count(signal)) {
			t.forget(signal)
		}
	}
}

// work returns the tokens that a role is there for, else its requests.
func (t *Total) work(role string) float64 {
	tokens := engine.OutputTokens
	if role == schema.RolePrefill {
		tokens = engine.PromptTokens
	}
	return t.Count(tokens).Or(t.Count(engine.Requests)).Value
}
