package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// object is a JSON object whose values may be of any type.
type object map[string]json.RawMessage

// get follows a dotted path, and returns nil unless a T is there.
func get[T any](o object, path string) *T {
	key, rest, nested := strings.Cut(path, ".")
	if nested {
		return get[T](*cmp.Or(get[object](o, key), new(object)), rest)
	}
	var value *T
	if json.Unmarshal(o[key], &value) != nil {
		return nil
	}
	return value
}

// latencies names each latency as vLLM, SGLang and AIPerf do.
var latencies = []struct{ vllm, sglang, aiperf string }{
	{"ttft", "ttft", "time_to_first_token"},
	{"tpot", "tpot", "inter_token_latency"}, // AIPerf's is one value per request
	{"itl", "itl", "inter_chunk_latency"},
	{"e2el", "e2e_latency", "request_latency"},
}

// statistics maps vLLM's names to AIPerf's.
var statistics = map[string]string{"mean": "avg", "median": "p50", "p90": "p90", "p99": "p99"}

func (o object) result(zone *time.Location) (Result, error) {
	r := Result{LatencyMS: map[string]float64{}}
	for key, field := range r.contractKeys() {
		*field = get[float64](o, key)
	}
	for _, name := range latencies {
		for statistic, aiperf := range statistics {
			key := statistic + "_" + name.vllm + "_ms"
			if ms := cmp.Or(get[float64](o, key), get[float64](o, statistic+"_"+name.sglang+"_ms"), get[float64](o, name.aiperf+"."+aiperf)); ms != nil {
				r.LatencyMS[key] = *ms
			}
		}
	}
	if saved, err := time.ParseInLocation("20060102-150405", *cmp.Or(get[string](o, "date"), new("")), zone); err == nil {
		r.SavedAt = &saved
	}
	if !r.HasBounds() && get[object](o, "request_count") != nil {
		return o.aiperfResult(r, zone)
	}
	return r, nil
}

func (o object) aiperfResult(r Result, zone *time.Location) (Result, error) {
	r.AIPerf, r.LoadConcurrency = true, get[float64](o, "input_config.loadgen.concurrency")
	r.Completed, r.InputTokens, r.OutputTokens = get[float64](o, "request_count.avg"), get[float64](o, "total_isl.avg"), get[float64](o, "total_osl.avg")
	for key, field := range map[string]**float64{"start_time": &r.StartUnix, "end_time": &r.EndUnix} {
		text := *cmp.Or(get[string](o, key), new(""))
		t, ok := ParseTime(text, zone)
		if !ok {
			return r, fmt.Errorf("%s: expected AIPerf's time, such as 2026-01-02T03:04:05.678, not %.40q", key, text)
		}
		*field = new(Unix(t.UnixNano()))
	}
	r.DurationS = new(*r.EndUnix - *r.StartUnix)
	return r, nil
}
