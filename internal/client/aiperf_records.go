package client

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// aiperfRecordMetrics are those that a request needs, of the dozens in a record.
var aiperfRecordMetrics = []string{
	"time_to_first_token", "ttft", "inter_token_latency", "request_latency",
	"input_sequence_length", "output_sequence_length", "error_isl",
}

func init() {
	streamed["metrics"] = streamMetrics
}

// streamMetrics keeps a record's few metrics, with all its gaps. The metrics of anything else are kept as usual.
func streamMetrics(run *run) error {
	if run.child("config") != nil || run.child("args") != nil || run.has("type_") { // guidellm's
		return run.keep(run.object, "metrics")
	}

	metrics := object{}
	run.object["metrics"] = metrics
	return run.eachKey(func(name string) error {
		switch {
		case name == "inter_chunk_latency":
			return streamChunkGaps(run, metrics)
		case slices.Contains(aiperfRecordMetrics, name) || !run.has("metadata"):
			return run.keep(metrics, name)
		}
		return run.SkipValue()
	})
}

func streamChunkGaps(run *run, metrics object) error {
	metric := object{}
	metrics["inter_chunk_latency"] = metric
	return run.eachKey(func(key string) (err error) {
		if key != "value" {
			return run.keep(metric, key)
		}
		metric[key], err = run.readGaps()
		return err
	})
}

func isAIPerfRecord(o object) bool {
	metadata := o.child("metadata")
	return o.has("metrics") && (metadata.has("request_start_ns") || metadata.has("timestamp_ns"))
}

// aiperfRecords gathers the lines of profile_export.jsonl.
type aiperfRecords struct {
	lines int
	list  requestList

	succeeded, all timeSpan
}

// timeSpan grows to hold what is added to it. The zero value holds nothing.
type timeSpan struct{ fromNS, toNS int64 }

func (s *timeSpan) add(fromNS, toNS int64) {
	if *s == (timeSpan{}) {
		*s = timeSpan{fromNS, toNS}
	}
	s.fromNS = min(s.fromNS, fromNS)
	s.toNS = max(s.toNS, toNS)
}

func (a *aiperfRecords) add(record object) {
	a.lines++
	metadata, metrics := record.child("metadata"), record.child("metrics")
	if cmp.Or(metadata.text("benchmark_phase"), metadata.text("credit_phase")) == "warmup" {
		return
	}

	place := len(a.list.requests)
	request := a.list.at(place)
	*request = aiperfRequest(record)

	gaps := aiperfLatency(metrics, BetweenChunks)
	values, _ := gaps.object["value"].([]float64)
	perSecond := gaps.perSecond("ms")
	for i := range values {
		values[i] /= perSecond
	}
	a.list.addGaps(place, values)

	if request.StartNS == NoStart {
		return
	}
	endNS := metadata.nanoseconds("request_end_ns")
	if endNS == NoStart { // before its release, AIPerf wrote only the start
		endNS = request.StartNS + max(0, secondsToNS(request.EndToEndS))
	}
	a.all.add(request.StartNS, endNS)
	if request.OK {
		a.succeeded.add(request.StartNS, endNS)
	}
}

func aiperfRequest(record object) Request {
	metadata, metrics := record.child("metadata"), record.child("metrics")
	value := func(name string) *float64 { return metrics.child(name).number("value") }
	seconds := func(latency Latency) float64 { return sampled(aiperfLatency(metrics, latency).seconds("value", "ms")) }

	request := Request{
		StartNS:      metadata.nanoseconds("request_start_ns"),
		FirstTokenS:  seconds(FirstToken),
		PerTokenS:    seconds(PerToken),
		EndToEndS:    seconds(EndToEnd),
		LongestGapS:  math.NaN(),
		InputTokens:  orNaN(cmp.Or(value("input_sequence_length"), value("error_isl"))),
		OutputTokens: orNaN(value("output_sequence_length")),
		OK:           record["error"] == nil,
	}
	if request.StartNS == NoStart {
		request.StartNS = metadata.nanoseconds("timestamp_ns")
	}
	if !request.OK {
		request.Error = aiperfError(record.child("error"))
	}
	return request
}

// aiperfError prefers an error's type to its message, which is often the server's whole answer.
func aiperfError(details object) string {
	text := cmp.Or(details.text("type"), details.text("message"))
	if code := details.number("code"); code != nil {
		text = fmt.Sprintf("%03.0f %s", *code, text)
	}
	return errorKind(text)
}

// bounds returns the Unix times of the requests that succeeded or, if none did, of all.
func (a *aiperfRecords) bounds() (start, end float64) {
	span := cmp.Or(a.succeeded, a.all)
	return float64(span.fromNS) / 1e9, float64(span.toNS) / 1e9
}

// lieWithin reports whether there are records, and they can be those of a summary.
func (a *aiperfRecords) lieWithin(summary *Result) bool {
	const slackS = 1
	start, end := a.bounds()
	return len(a.list.requests) > 0 && start >= *summary.StartUnix-slackS && end <= *summary.EndUnix+slackS
}

// result returns the run of records that have no summary.
func (a *aiperfRecords) result() Result {
	r := Result{Client: aiperfID, Converted: true}
	if start, end := a.bounds(); end > start {
		r.setBounds(start, end, math.NaN())
		r.Clock = &Clock{Kind: UnixClock, StartS: start}
	}

	var inputTokens, outputTokens float64
	for _, request := range a.list.requests {
		if request.OK {
			inputTokens += request.InputTokens
			outputTokens += request.OutputTokens
		}
	}
	if !a.list.tooMany {
		r.Completed = new(a.list.succeeded())
		r.Failed = new(float64(len(a.list.requests)) - *r.Completed)
		r.InputTokens = finite(inputTokens)
		r.OutputTokens = finite(outputTokens)
	}

	r.finish(&a.list)
	return r
}

// recordsBeside returns the path of the records that belong to a summary: profile_export.jsonl, or PREFIX.jsonl for PREFIX.json.
func recordsBeside(summary string) string {
	stem := strings.TrimSuffix(summary, filepath.Ext(summary))
	return strings.TrimSuffix(stem, "_aiperf") + ".jsonl"
}

// readRecordsBeside returns the records of a summary, which may be none. If they are damaged, it notes that in r.
func readRecordsBeside(run *run, r *Result) *aiperfRecords {
	if run.path == "" || run.SummaryOnly {
		return &aiperfRecords{}
	}
	path := run.path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	recordsPath := recordsBeside(path)
	if recordsPath == path {
		return &aiperfRecords{}
	}

	// Lines that are no records are passed over.
	beside := &reader{Options: Options{Zone: run.Zone, Progress: run.Progress}, path: recordsPath}
	beside.visit = func(*Result) error { return nil }
	if _, err := beside.readFile(beside.readDocuments); err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Loss = "some of its requests were left out: " + err.Error()
	}
	return &beside.records
}
