package client

import (
	"fmt"
	"time"
)

func init() {
	register(generator{
		name:       "AIPerf (`profile_export_aiperf.json`)",
		sign:       "An object under `request_count`; or its latencies, beside a `duration`",
		bounds:     "From the result, in local time or `--timezone`",
		recognizes: isAIPerf,
		read:       readAIPerf,
	})
}

var aiperfLatencies = map[Latency]string{
	FirstToken:    "time_to_first_token",
	PerToken:      "inter_token_latency",
	BetweenChunks: "inter_chunk_latency",
	EndToEnd:      "request_latency",
}

var aiperfStatistics = map[Statistic]string{Mean: "avg", Median: "p50", P90: "p90", P99: "p99"}

// isAIPerf also takes a result that someone has put into the contract's shape, and left the latencies as they were.
func isAIPerf(o object) bool {
	for _, metric := range aiperfLatencies {
		if o.child(metric) != nil && o.has("duration") {
			return true
		}
	}
	return o.child("request_count") != nil
}

func readAIPerf(o object, zone *time.Location) (Result, error) {
	r := contractResult(o, zone)
	for latency, metric := range aiperfLatencies {
		for statistic, key := range aiperfStatistics {
			r.SetLatencyMS(latency, statistic, o.child(metric).number(key))
		}
	}
	if r.HasBounds() || o.child("request_count") == nil { // someone has added the contract's keys, and its validators go by those
		return r, nil
	}

	// Totals and counts stand under "avg".
	r.Completed = o.child("request_count").number("avg")
	r.InputTokens = o.child("total_isl").number("avg")
	r.OutputTokens = o.child("total_osl").number("avg")
	r.ConfiguredConcurrency = o.child("input_config").child("loadgen").number("concurrency")

	start, err := aiperfTime(o, "start_time", zone)
	if err != nil {
		return r, err
	}
	end, err := aiperfTime(o, "end_time", zone)
	if err != nil {
		return r, err
	}
	r.StartUnix = &start
	r.EndUnix = &end
	r.DurationS = new(end - start)
	return r, nil
}

func aiperfTime(o object, key string, zone *time.Location) (unix float64, err error) {
	t, ok := ParseTime(o.text(key), zone)
	if !ok {
		return 0, fmt.Errorf("%s: expected AIPerf's time, such as 2026-01-02T03:04:05.678, not %.40q", key, o.text(key))
	}
	return unixSeconds(t), nil
}
