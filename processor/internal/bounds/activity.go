package bounds

import (
	"context"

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

func (w work) didAnything() bool { return w.outputTokens > 0 || w.promptTokens > 0 || w.requests > 0 }

func (w *work) add(other work) {
	w.outputTokens = maybe.Add(w.outputTokens, other.outputTokens)
	w.promptTokens = maybe.Add(w.promptTokens, other.promptTokens)
	w.requests = maybe.Add(w.requests, other.requests)
}

func (a answer) hasInterval() bool { return a.interval.To > a.interval.From }

// scanAnswers parses only the records whose time keep selects.
func scanAnswers(ctx context.Context, dir *capture.Dir, opts capture.Options, keep func(ns int64) bool, observe func(answer)) error {
	opts.Keep = keep
	reader := dir.Only(schema.StreamMetrics).NewReader(opts)
	tracker := signals.NewTracker(reader.Catalog)
	lastTookS := map[*capture.Endpoint]float64{}

	return reader.Scan(ctx, func(s *capture.Scrape) error {
		if s.Error != "" || !schema.IsServerRole(s.Endpoint.Role) {
			return nil
		}
		point := tracker.Add(s)
		if s.Superseded || len(s.Values) == 0 {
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
