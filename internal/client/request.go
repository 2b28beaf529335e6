package client

import (
	"math"
)

// MaxRequests is the most that are kept of one run. Each takes 80 bytes.
const MaxRequests = 5_000_000

// NoStart is the StartNS of a request whose client did not say when it started.
const NoStart = math.MinInt64

// Request is one request that a client recorded. What is unknown is NaN.
type Request struct {
	StartNS int64 // on its result's Clock

	FirstTokenS float64
	PerTokenS   float64
	EndToEndS   float64
	LongestGapS float64 // between two chunks

	InputTokens  float64
	OutputTokens float64

	OK    bool
	Error string // its kind, without the server's own text; "" if it is OK
}

func unknownRequest() Request {
	unknown := math.NaN()
	return Request{
		StartNS:      NoStart,
		FirstTokenS:  unknown,
		PerTokenS:    unknown,
		EndToEndS:    unknown,
		LongestGapS:  unknown,
		InputTokens:  unknown,
		OutputTokens: unknown,
	}
}

// sampled returns NaN for the 0 that stands for a latency which a request does not have.
func sampled(seconds float64) float64 {
	if seconds <= 0 || math.IsInf(seconds, 0) {
		return math.NaN()
	}
	return seconds
}
