// Package client reads the result files of load generators. Each generator has
// a file here, which tells its results from the others' and gives one Result.
//
// Files are streamed, so memory follows the number of requests and not the
// size of the file. No prompt, reply or key is ever kept.
package client

import (
	"math"
	"time"
)

// Result is what a client reports about one run. What it does not give is nil.
// Its JSON form is stored in windows/, so keys may only be added.
type Result struct {
	Client string `json:"client,omitempty"` // "" if the generator is not known
	Model  string `json:"model,omitempty"`

	// Concurrency is the limit that the client kept to.
	Concurrency *float64 `json:"concurrency,omitempty"`
	// ConfiguredConcurrency stands in for Concurrency in a client whose result the power contract does not read.
	// It is the window's load, and the power package is never faulted for it.
	ConfiguredConcurrency *float64 `json:"configured_concurrency,omitempty"`
	// RequestRate is in requests a second. It is nil if there was no limit, or if the rate changed.
	RequestRate *float64 `json:"request_rate,omitempty"`
	// Labels are what the client itself says of how this run differs from others of its load.
	Labels map[string]string `json:"labels,omitempty"`
	// Options are the client's own, apart from its load, and ServerOptions those of the server that the result tells.
	Options       map[string]string `json:"options,omitempty"`
	ServerOptions map[string]string `json:"server_options,omitempty"`

	// StartUnix and EndUnix are the run's wall-clock bounds, in seconds.
	StartUnix *float64 `json:"start_unix,omitempty"`
	EndUnix   *float64 `json:"end_unix,omitempty"`
	DurationS *float64 `json:"duration_s,omitempty"`
	// SavedAt is when the client says that it wrote the result.
	SavedAt *time.Time `json:"saved_at,omitempty"`
	// Clock is that of the requests' starts, or nil if they have none.
	Clock *Clock `json:"request_clock,omitempty"`

	// Completed and the tokens count the requests that succeeded.
	Completed    *float64 `json:"completed,omitempty"`
	Failed       *float64 `json:"failed,omitempty"`
	InputTokens  *float64 `json:"input_tokens,omitempty"`
	OutputTokens *float64 `json:"output_tokens,omitempty"`
	// CommonError is the kind of error that most of the failed requests had.
	CommonError string `json:"common_error,omitempty"`

	// The client's own rates, which not every client takes over DurationS.
	RequestsPerS     *float64 `json:"requests_per_s,omitempty"`
	OutputTokensPerS *float64 `json:"output_tokens_per_s,omitempty"`
	TotalTokensPerS  *float64 `json:"total_tokens_per_s,omitempty"`
	GoodputPerS      *float64 `json:"goodput_per_s,omitempty"`

	// LatencyMS has keys such as p99.9_ttft_ms. Use SetLatencyMS and LatencyS.
	LatencyMS map[string]float64 `json:"latency_ms,omitempty"`

	// Requests are those that the client recorded, without its warm-up.
	Requests []Request `json:"-"`
	// AllRequests means that Requests has every one that succeeded, and is no sample.
	AllRequests bool `json:"all_requests,omitempty"`
	// Loss says why requests are missing from Requests, if that is a fault.
	Loss string `json:"loss,omitempty"`

	// Document numbers the JSON values of a file, from 0. One may hold several runs.
	Document int `json:"-"`
	// Converted means that the file does not hold the bounds and counts under
	// the keys of the power contract, so its validators need a copy.
	Converted bool `json:"-"`
}

// Clock says what the starts of a result's requests count from.
type Clock struct {
	Kind string `json:"kind"`
	// StartS is the start of the run on that clock. The truth lies within DoubtS of it.
	StartS float64 `json:"start_s"`
	DoubtS float64 `json:"doubt_s,omitempty"`
}

// The kinds of clock.
const (
	UnixClock      = "unix"
	MonotonicClock = "monotonic" // CLOCK_MONOTONIC of the client's host
	RunClock       = "run"       // it counts from the start of the run
)

// HasBounds reports whether the client gave its wall-clock start and end.
func (r *Result) HasBounds() bool {
	return r.StartUnix != nil && r.EndUnix != nil
}

// HasDuration reports whether the result is that of a run at all.
func (r *Result) HasDuration() bool {
	return r.DurationS != nil && *r.DurationS > 0
}

// SavedBy returns the latest time that SavedAt can mean: the end of its second, if it has no fraction.
func (r *Result) SavedBy() (latest time.Time, known bool) {
	if r.SavedAt == nil {
		return time.Time{}, false
	}
	if r.SavedAt.Nanosecond() == 0 {
		return r.SavedAt.Add(time.Second), true
	}
	return *r.SavedAt, true
}

// LoadConcurrency returns the concurrency of the run's load, or 0 if it has none.
func (r *Result) LoadConcurrency() int {
	for _, concurrency := range []*float64{r.Concurrency, r.ConfiguredConcurrency} {
		if IsCount(concurrency) && *concurrency <= math.MaxInt32 {
			return int(*concurrency)
		}
	}
	return 0
}

// CountsValid reports whether the requests and both token counts are positive whole numbers.
func (r *Result) CountsValid() bool {
	return IsCount(r.Completed) && IsCount(r.InputTokens) && IsCount(r.OutputTokens)
}

// IsCount reports whether a number is known, positive and whole.
func IsCount(number *float64) bool {
	return number != nil && *number > 0 && *number == math.Trunc(*number)
}

// IndexFor picks, of several results, the last one of the given concurrency, else the last.
func IndexFor(results []Result, concurrency int) int {
	last := len(results) - 1
	for i := last; i >= 0 && concurrency > 0; i-- {
		if results[i].LoadConcurrency() == concurrency {
			return i
		}
	}
	return last
}
