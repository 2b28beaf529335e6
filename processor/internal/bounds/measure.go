package bounds

import (
	"srtscope/internal/client"
	"srtscope/internal/maybe"
)

// measure says what shows a client's run in the servers' counters.
type measure struct {
	// byPrompts is set for embeddings and one-token replies, which generate next to nothing.
	byPrompts bool
	// The client's counts, in the unit of the work.
	total, perRequest, perS float64
}

const (
	// Fewer tokens than these in one interval are health checks, not the benchmark.
	minTokens = 2
	minShare  = 0.001 // of the client's mean rate
	// minPromptShare is of a mean prompt.
	minPromptShare = 0.25
)

func measureOf(result *client.Result) measure {
	requests := maybe.Of(result.Completed)
	output, input := maybe.Of(result.OutputTokens), maybe.Of(result.InputTokens)

	m := measure{total: output}
	if output < minTokens*requests || (!(output > 0) && input > 0) {
		m = measure{byPrompts: true, total: input}
	}
	m.perRequest = maybe.Or(m.total/requests, 0)
	m.perS = maybe.Or(m.total / *result.DurationS, 0)
	return m
}

// amount returns the work in the measure's unit, or 0.
func (m measure) amount(w work) float64 {
	if !m.byPrompts {
		return maybe.Or(w.outputTokens, 0)
	}
	return maybe.Or(w.promptTokens, maybe.Or(w.requests*max(m.perRequest, minTokens), 0))
}

// isClients reports whether the work of an interval is too much for health checks.
func (m measure) isClients(w work, intervalS float64) bool {
	least := max(minTokens, minShare*m.perS*intervalS)
	if m.byPrompts {
		least = max(least, minPromptShare*m.perRequest)
	}
	return m.amount(w) >= least
}
