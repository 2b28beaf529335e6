package processor

import (
	"math"
	"time"

	"srtscope/internal/client"
)

// GoodputLimits are the most that a request may take and still be good. A limit of 0 is none.
type GoodputLimits struct {
	FirstToken time.Duration
	PerToken   time.Duration
	EndToEnd   time.Duration
}

func (g GoodputLimits) given() bool { return g != GoodputLimits{} }

// count returns how many requests succeeded within the limits, or NaN if one lacks a latency that has a limit.
func (g GoodputLimits) count(requests []client.Request) (good float64) {
	for _, r := range requests {
		if !r.OK {
			continue
		}

		perTokenS := r.PerTokenS
		if inOneChunk := r.OutputTokens <= 1 || r.EndToEndS == r.FirstTokenS; inOneChunk {
			perTokenS = 0
		}
		good += within(r.FirstTokenS, g.FirstToken) * within(perTokenS, g.PerToken) * within(r.EndToEndS, g.EndToEnd)
	}
	return good
}

// within returns 1 if a latency keeps to a limit, 0 if it does not, and NaN if it is unknown.
func within(seconds float64, limit time.Duration) float64 {
	const roundingS = 1e-9 // a sum of gaps that is exactly the limit passes

	switch {
	case limit == 0 || seconds <= limit.Seconds()+roundingS:
		return 1
	case math.IsNaN(seconds):
		return seconds
	}
	return 0
}
