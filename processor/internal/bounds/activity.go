package bounds

import (
	"context"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
)

// activity is the output tokens of one endpoint in one interval, and in the one before.
type activity struct {
	fromNS, toNS int64
	tokens       float64
	tokensBefore float64
}

func scanActivity(ctx context.Context, reader *capture.Reader, observe func(activity)) error {
	tracker := signals.NewTracker(reader)
	lastTokens := map[*capture.Endpoint]float64{}

	return reader.Scan(ctx, func(s *capture.Scrape) error {
		if s.Error != "" {
			return nil
		}
		point, _ := tracker.Add(s)
		// A longer interval spans records that were not parsed, or a gap too long to tell anything.
		if point.IntervalNS <= 0 || point.IntervalNS >= marginS*1e9 {
			return nil
		}

		tokens := maybe.Or(point.Values[engine.OutputTokens], 0)
		observe(activity{
			fromNS:       point.TimestampNS - point.IntervalNS,
			toNS:         point.TimestampNS,
			tokens:       tokens,
			tokensBefore: lastTokens[s.Endpoint],
		})
		lastTokens[s.Endpoint] = tokens
		return nil
	})
}
