package client

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

func init() {
	register(generator{
		id:         aiperfID,
		name:       "AIPerf `profile_export_aiperf.json`, in each of its three layouts, or `profile_export.jsonl` alone",
		sign:       "An object under `input_config` or `request_count`; lines with `metadata` and `metrics`",
		bounds:     "Exact",
		requests:   "From `profile_export.jsonl` beside the result",
		recognizes: isAIPerf,
		read:       readAIPerf,
		options:    takeAIPerfOptions,
	})
}

const aiperfID = "aiperf"

// aiperfLatencies has the names of each latency, the latest first.
var aiperfLatencies = map[Latency][]string{
	FirstToken:    {"time_to_first_token", "ttft"},
	PerToken:      {"inter_token_latency"},
	BetweenChunks: {"inter_chunk_latency"},
	EndToEnd:      {"request_latency"},
}

// unitsPerSecond has AIPerf's units of time.
var unitsPerSecond = map[string]float64{"sec": 1, "s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

// aiperfMetric is one metric of a summary or a record: its unit, and its statistics or its value.
type aiperfMetric struct{ object }

func aiperfLatency(metrics object, latency Latency) aiperfMetric {
	for _, name := range aiperfLatencies[latency] {
		if metric := metrics.child(name); metric != nil {
			return aiperfMetric{metric}
		}
	}
	return aiperfMetric{}
}

// perSecond returns how many of the metric's units make a second. usual applies if it names none.
func (m aiperfMetric) perSecond(usual string) float64 {
	if units, known := unitsPerSecond[cmp.Or(m.text("unit"), usual)]; known {
		return units
	}
	return math.NaN()
}

func (m aiperfMetric) seconds(key, usualUnit string) float64 {
	return orNaN(m.number(key)) / m.perSecond(usualUnit)
}

// isAIPerf also takes a result that someone has put into the contract's shape, and left the latencies as they were.
func isAIPerf(run *run) bool {
	for _, names := range aiperfLatencies {
		if run.child(names[0]) != nil && run.has("duration") {
			return true
		}
	}
	return run.child("input_config") != nil || aiperfMetrics(run.object).child("request_count") != nil
}

// aiperfMetrics returns the object that holds a summary's metrics. Until October 2025 that was not the summary itself.
func aiperfMetrics(summary object) object {
	if records := summary.child("records"); records != nil {
		return records
	}
	return summary
}

func readAIPerf(run *run) (Result, error) {
	r := contractSummary(run)
	metrics := aiperfMetrics(run.object)
	r.readAIPerfLoad(run.child("input_config"))
	r.readAIPerfLatencies(metrics)
	r.Failed = cmp.Or(r.Failed, aiperfFailed(run.object))

	// Someone has added the contract's keys, and its validators go by those.
	if r.HasBounds() || (r.HasDuration() && metrics.child("request_count") == nil) {
		return r, nil
	}

	r.readAIPerfCounts(metrics)
	records := readRecordsBeside(run, &r)
	if err := r.readAIPerfBounds(run, records); err != nil {
		return r, err
	}

	if records.lieWithin(&r) {
		run.list = records.list
		r.Clock = &Clock{Kind: UnixClock, StartS: *r.StartUnix}
	} else if len(records.list.requests) > 0 {
		r.Loss = "the records beside it are from another time, so its requests were left out"
	}
	return r, nil
}

func (r *Result) readAIPerfLoad(config object) {
	load := config.child("loadgen")
	r.ConfiguredConcurrency = load.number("concurrency")
	r.RequestRate = cmp.Or(r.RequestRate, load.number("request_rate"))
	if phase := aiperfMeasuredPhase(config); phase != nil {
		r.ConfiguredConcurrency = phase.number("concurrency")
		r.RequestRate = phase.number("rate")
	}

	var models []string
	for _, name := range config.child("endpoint").items("model_names") {
		if text, isText := name.(string); isText {
			models = append(models, text)
		}
	}
	for _, model := range config.child("models").children("items") {
		models = append(models, model.text("name"))
	}
	r.Model = cmp.Or(strings.Join(models, ","), r.Model)
}

// aiperfMeasuredPhase returns nil in the layouts that have no phases.
func aiperfMeasuredPhase(config object) object {
	for _, phase := range config.children("phases") {
		if !phase.flag("exclude_from_results") && phase.text("name") != "warmup" {
			return phase
		}
	}
	return nil
}

func (r *Result) readAIPerfLatencies(metrics object) {
	for latency := range aiperfLatencies {
		metric := aiperfLatency(metrics, latency)
		msPerUnit := 1000 / metric.perSecond("ms")
		for key := range metric.object {
			statistic, ok := parseStatistic(key)
			if key == "avg" {
				statistic, ok = Mean, true
			}
			if ok {
				r.SetLatencyMS(latency, statistic, finite(msPerUnit*orNaN(metric.number(key))))
			}
		}
	}
}

// aiperfFailed goes by the list of errors where the count is absent, as it is when there were none.
func aiperfFailed(summary object) *float64 {
	metrics := aiperfMetrics(summary)
	if failed := metrics.child("error_request_count").number("avg"); failed != nil {
		return failed
	}
	if !summary.has("error_summary") && !metrics.has("error_request_count") {
		return nil
	}

	var failed float64
	for _, kind := range summary.children("error_summary") {
		failed += orNaN(kind.number("count"))
	}
	return finite(failed)
}

func (r *Result) readAIPerfCounts(metrics object) {
	// Totals, counts and rates all stand under "avg".
	value := func(name string) *float64 { return metrics.child(name).number("avg") }
	r.Completed = value("request_count")
	if r.Completed == nil && orNaN(r.Failed) > 0 { // when all fail, the metrics of success are left out
		r.Completed = new(0.0)
	}

	total := func(name, perRequest string) *float64 {
		return cmp.Or(value(name), finite(math.Round(orNaN(value(perRequest))*orNaN(r.Completed))))
	}
	r.InputTokens = total("total_isl", "input_sequence_length")
	r.OutputTokens = total("total_osl", "output_sequence_length")

	r.RequestsPerS = value("request_throughput")
	r.OutputTokensPerS = value("output_token_throughput")
	r.GoodputPerS = value("goodput")

	// Versions differ in the time that they divide by, and the rate of requests tells which it was.
	tokensPerRequest := (orNaN(r.InputTokens) + orNaN(r.OutputTokens)) / orNaN(r.Completed)
	r.TotalTokensPerS = cmp.Or(value("total_token_throughput"), finite(tokensPerRequest*orNaN(r.RequestsPerS)))
}

// readAIPerfBounds prefers Unix times, which hold in any zone: the summary's, else those of all its records.
func (r *Result) readAIPerfBounds(run *run, records *aiperfRecords) error {
	metrics := aiperfMetrics(run.object)
	seconds := func(name, usualUnit string) float64 {
		return aiperfMetric{metrics.child(name)}.seconds("avg", usualUnit)
	}
	durationS := seconds("benchmark_duration", "sec")

	start := seconds("min_request_timestamp", "ns")
	end := seconds("max_response_timestamp", "ns")
	if !(end > start) && records.list.succeeded() == orNaN(r.Completed) {
		start, end = records.bounds()
	}
	if end > start {
		r.setBounds(start, end, durationS)
		return nil
	}

	localStart, err := aiperfTime(run, "start_time")
	if err != nil {
		return err
	}
	localEnd, err := aiperfTime(run, "end_time")
	if err != nil {
		return err
	}

	if math.IsNaN(durationS) {
		durationS = orNaN(r.Completed) / orNaN(positive(r.RequestsPerS))
	}
	localStart, localEnd = localSpan(localStart, localEnd, durationS)
	r.setBounds(unixSeconds(localStart), unixSeconds(localEnd), localEnd.Sub(localStart).Seconds())
	return nil
}

// setBounds takes the client's duration only as the more precise form of the time between them.
func (r *Result) setBounds(start, end, durationS float64) {
	const roundingS = 1e-3
	if !(math.Abs(end-start-durationS) < roundingS) {
		durationS = end - start
	}
	r.StartUnix = &start
	r.EndUnix = &end
	r.DurationS = &durationS
}

func aiperfTime(run *run, key string) (time.Time, error) {
	t, ok := ParseTime(run.text(key), run.Zone)
	if !ok {
		return t, fmt.Errorf("%s: expected AIPerf's time, such as 2026-01-02T03:04:05.678", key)
	}
	return t, nil
}
