// Package client reads the result files of load generators. Each generator has
// a file here, which tells its results from the others' and gives one Result.
package client

import (
	"math"
	"time"
)

// Result is what a client reports about one run. What it does not give is nil.
type Result struct {
	// Concurrency is the limit that the client kept to.
	Concurrency *float64
	// ConfiguredConcurrency is a setting that not every mode of the client follows.
	// It names a window that has no other concurrency, and is never held against one.
	ConfiguredConcurrency *float64

	// StartUnix and EndUnix are the run's wall-clock bounds, in seconds.
	StartUnix *float64
	EndUnix   *float64
	DurationS *float64
	// SavedAt is when the client says that it wrote the result, cut to whole seconds.
	SavedAt *time.Time

	// The counts are those of the requests that succeeded.
	Completed    *float64
	InputTokens  *float64
	OutputTokens *float64

	// LatencyMS has the keys of the power contract. Use SetLatencyMS and LatencyS.
	LatencyMS map[string]float64

	// Converted means that the file does not hold the bounds and counts under
	// the keys of the power contract, so its validators need a copy. Parse sets it.
	Converted bool
}

// Latency is a part of a request's time.
type Latency string

// The latencies.
const (
	FirstToken    Latency = "ttft"
	PerToken      Latency = "tpot" // one value for each request
	BetweenChunks Latency = "itl"
	EndToEnd      Latency = "e2el"
)

// Statistic sums a latency up over the requests.
type Statistic string

// The statistics.
const (
	Mean   Statistic = "mean"
	Median Statistic = "median"
	P90    Statistic = "p90"
	P99    Statistic = "p99"
)

var (
	latencies  = []Latency{FirstToken, PerToken, BetweenChunks, EndToEnd}
	statistics = []Statistic{Mean, Median, P90, P99}
)

func latencyKey(latency Latency, statistic Statistic) string {
	return string(statistic) + "_" + string(latency) + "_ms"
}

// SetLatencyMS records a latency, unless ms is nil or the result has it already.
func (r *Result) SetLatencyMS(latency Latency, statistic Statistic, ms *float64) {
	key := latencyKey(latency, statistic)
	if _, known := r.LatencyMS[key]; known || ms == nil {
		return
	}

	if r.LatencyMS == nil {
		r.LatencyMS = map[string]float64{}
	}
	r.LatencyMS[key] = *ms
}

// LatencyS returns a latency in seconds, or NaN if the client did not give it.
func (r *Result) LatencyS(latency Latency, statistic Statistic) float64 {
	ms, known := r.LatencyMS[latencyKey(latency, statistic)]
	if !known {
		return math.NaN()
	}
	return ms / 1000
}

// HasBounds reports whether the client gave its wall-clock start and end.
func (r *Result) HasBounds() bool {
	return r.StartUnix != nil && r.EndUnix != nil
}

// CountsValid reports whether the requests and both token counts are positive whole numbers.
func (r *Result) CountsValid() bool {
	return isCount(r.Completed) && isCount(r.InputTokens) && isCount(r.OutputTokens)
}

func isCount(number *float64) bool {
	return number != nil && *number > 0 && *number == math.Trunc(*number)
}
