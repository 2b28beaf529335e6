package stats

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/processor/internal/signals"
)

// hitRate is one endpoint's part of the cache hit rate. Its source may count tokens, lookups or blocks.
type hitRate struct {
	source       int
	terms        [signals.NumTerms]Amount
	promptTokens float64
}

func (t *Total) addHitRate(seen *serverWindow) {
	rate := hitRate{promptTokens: seen.count(engine.PromptTokens)}
	for _, tally := range seen.tallies {
		if tally.Known && tally.Signal == engine.CacheHitRate {
			rate.source = tally.Source
			rate.terms[tally.Term] = tally.Amount(seen.edges)
		}
	}

	if rate.terms[signals.Over].Value > 0 {
		t.hitRates = append(t.hitRates, rate)
	}
}

// weighHitRates turns the endpoints' terms into prompt tokens, if their sources differ and so cannot be added.
func (t *Total) weighHitRates() {
	if !slices.ContainsFunc(t.hitRates, func(r hitRate) bool { return r.source != t.hitRates[0].source }) {
		return
	}

	t.forget(engine.CacheHitRate)
	if slices.ContainsFunc(t.hitRates, func(r hitRate) bool { return !(r.promptTokens > 0) }) {
		return
	}

	total := &t.terms[engine.CacheHitRate]
	for _, r := range t.hitRates {
		perToken := r.terms[signals.Over].Value / r.promptTokens
		total[signals.Sum] = total[signals.Sum].Plus(r.terms[signals.Sum].Per(perToken))
		total[signals.Over] = total[signals.Over].Plus(r.terms[signals.Over].Per(perToken))
	}
}
