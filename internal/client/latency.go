package client

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Latency is a part of a request's time.
type Latency string

// The latencies.
const (
	FirstToken    Latency = "ttft"
	PerToken      Latency = "tpot" // one value for each request
	BetweenChunks Latency = "itl"
	EndToEnd      Latency = "e2el"
)

var latencies = []Latency{FirstToken, PerToken, BetweenChunks, EndToEnd}

// Statistic sums a latency up over the requests.
type Statistic string

// The statistics that the power contract has keys for. Percentile gives any other.
const (
	Mean   Statistic = "mean"
	Median Statistic = "median"
	P90    Statistic = "p90"
	P99    Statistic = "p99"
)

var statistics = []Statistic{Mean, Median, P90, P99}

// Percentile returns the statistic of a percentile from 0 to 100.
func Percentile(percent float64) Statistic {
	if percent == 50 {
		return Median
	}
	return Statistic("p" + strconv.FormatFloat(percent, 'f', -1, 64))
}

// ParsePercentile reads a name such as p99.9 or median.
func ParsePercentile(name string) (percent float64, ok bool) {
	if name == string(Median) {
		return 50, true
	}
	digits, isPercentile := strings.CutPrefix(name, "p")
	percent, err := strconv.ParseFloat(digits, 64)
	return percent, isPercentile && err == nil && !math.Signbit(percent) && percent <= 100
}

// parseStatistic reads mean, median, or a name such as p99.9.
func parseStatistic(name string) (Statistic, bool) {
	if name == string(Mean) {
		return Mean, true
	}
	percent, ok := ParsePercentile(name)
	return Percentile(percent), ok
}

func latencyKey(latency Latency, statistic Statistic) string {
	return string(statistic) + latencySuffix(latency)
}

func latencySuffix(latency Latency) string { return "_" + string(latency) + "_ms" }

// SetLatencyMS records a latency, unless ms is nil or the result has it already.
func (r *Result) SetLatencyMS(latency Latency, statistic Statistic, ms *float64) {
	key := latencyKey(latency, statistic)
	if _, known := r.LatencyMS[key]; known || ms == nil || *ms < 0 {
		return
	}

	if r.LatencyMS == nil {
		r.LatencyMS = map[string]float64{}
	}
	r.LatencyMS[key] = *ms
}

// LatencyS returns a latency in seconds, or NaN if it is not known.
func (r *Result) LatencyS(latency Latency, statistic Statistic) float64 {
	ms, known := r.LatencyMS[latencyKey(latency, statistic)]
	if !known {
		return math.NaN()
	}
	return ms / 1000
}

// Percentiles lists those that are known of a latency, in rising order.
func (r *Result) Percentiles(latency Latency) (percents []float64) {
	for key := range r.LatencyMS {
		name, ofLatency := strings.CutSuffix(key, latencySuffix(latency))
		if percent, ok := ParsePercentile(name); ofLatency && ok {
			percents = append(percents, percent)
		}
	}
	slices.Sort(percents)
	return percents
}

// dropPlaceholders removes each latency whose statistics are all 0, which is what clients write when they have no sample.
func (r *Result) dropPlaceholders() {
	for _, latency := range latencies {
		var keys []string
		var longestMS float64
		for key, ms := range r.LatencyMS {
			if strings.HasSuffix(key, latencySuffix(latency)) {
				keys = append(keys, key)
				longestMS = max(longestMS, ms)
			}
		}

		if longestMS > 0 {
			continue
		}
		for _, key := range keys {
			delete(r.LatencyMS, key)
		}
	}
}

// fillLatency adds the statistics that the client did not give.
func (r *Result) fillLatency(latency Latency, seconds distribution) {
	r.SetLatencyMS(latency, Mean, finite(1000*seconds.mean()))
	for _, percent := range []float64{50, 90, 99} {
		r.SetLatencyMS(latency, Percentile(percent), finite(1000*percentile(seconds, percent)))
	}
}
