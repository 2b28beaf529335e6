package bounds

import (
	"context"

	"srtscope/internal/client"
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// answer is one successful scrape of one endpoint. What is unknown is NaN.
type answer struct {
	endpoint *capture.Endpoint
	// interval ends with the answer. It is empty if the scrape before tells nothing.
	interval window.Span
	// slackS is how far the end of the client's run may lie outside the interval that has its last work.
	slackS float64

	work
	inFlight float64 // requests that were running or waiting
}

// work is what an endpoint did in an interval.
type work struct{ outputTokens, promptTokens, requests float64 }

func (a answer) hasInterval() bool { return a.interval.To > a.interval.From }

// scanAnswers parses only the records whose time keep selects.
func scanAnswers(ctx context.Context, dir *capture.Dir, opts capture.Options, keep func(ns int64) bool, observe func(answer)) error {
	opts.Keep = keep
	reader := dir.Only(schema.StreamMetrics).NewReader(opts)
	tracker := signals.NewTracker(reader)
	lastTookS := map[*capture.Endpoint]float64{}

	return reader.Scan(ctx, func(s *capture.Scrape) error {
		if s.Error != "" || !schema.IsServerRole(s.Endpoint.Role) {
			return nil
		}
		point := tracker.Add(s)
		if s.Superseded || len(s.Series) == 0 {
			return nil
		}

		tookS := maybe.Or(maybe.Of(s.DurationS), 0)
		a := answerOf(point)
		a.endpoint = s.Endpoint
		a.slackS = slack(max(tookS, lastTookS[s.Endpoint]))
		lastTookS[s.Endpoint] = tookS

		observe(a)
		return nil
	})
}

func answerOf(point signals.Point) answer {
	now := schema.Unix(point.TimestampNS)
	a := answer{
		interval: window.Span{From: now, To: now},
		work:     work{point.Values[engine.OutputTokens], point.Values[engine.PromptTokens], point.Values[engine.Requests]},
		inFlight: maybe.Add(point.Values[engine.Running], point.Values[engine.Waiting]),
	}

	// A longer interval spans records that were not parsed, or a gap too long to tell anything. After a restart, the work is another process's.
	if point.IntervalNS > 0 && point.IntervalNS < marginS*1e9 && !point.Restarted {
		a.interval.From = schema.Unix(point.TimestampNS - point.IntervalNS)
	}
	return a
}

// slack allows for two delays. The counters are read at some time during a scrape, and
// the last reply takes about as long as a quick scrape to reach the client, and as long again to be handled.
func slack(scrapeS float64) float64 {
	const longestReplyS = 0.05
	return scrapeS + min(2*scrapeS, longestReplyS)
}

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
