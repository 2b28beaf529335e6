package client

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

func init() {
	register(generator{
		id:       "vllm",
		name:     "`vllm bench serve` in Rust",
		sign:     "`model_id` and `steady_state`",
		bounds:   "Inferred",
		requests: "With `--save-detailed`",
		order:    3,
		recognizes: func(run *run) bool {
			return run.has("model_id") && run.has("steady_state")
		},
		read:    func(run *run) (Result, error) { return readVLLM(run, RunClock), nil },
		options: takeVLLMOptions,
	})
	register(generator{
		id:       "vllm",
		name:     "`vllm bench serve` and `vllm bench sweep`; TensorRT-LLM's client has the same keys",
		sign:     "`model_id`",
		bounds:   "Exact with `--save-detailed` under `window`, else inferred",
		requests: "With `--save-detailed`",
		order:    4,
		recognizes: func(run *run) bool {
			return run.has("model_id")
		},
		read:    func(run *run) (Result, error) { return readVLLM(run, MonotonicClock), nil },
		options: takeVLLMOptions,
	})
}

func readVLLM(run *run, clock string) Result {
	r := contractSummary(run)
	settleColumns(run, &r, clock)
	r.Labels = sweepLabels(sweepFolder(run))
	return r
}

// sweepFolder returns "" if the run is not of a sweep.
func sweepFolder(run *run) string {
	if !run.has("run_number") {
		return ""
	}
	return filepath.Base(filepath.Dir(run.path))
}

// The folder of one combination in `vllm bench sweep serve` has the server's options, and then the client's.
var (
	serverOptions = regexp.MustCompile(`^SERVE-+(.+?)(-+(BENCH|WL)-.*)?$`)
	clientOptions = regexp.MustCompile(`(?:^|-)BENCH-+(.+?)(-+WL-.*)?$`)
	// loadOption matches those that a window's load and shape show, or that set only its length.
	loadOption = regexp.MustCompile(`(max.concurrency|request.rate|num.prompts|[a-z]*.?(input|output).len)=[^-]*-*`)
)

// sweepLabels returns nil if the folder tells nothing. Without them, runs that differ only by an option would pass for repeats.
func sweepLabels(folder string) map[string]string {
	labels := map[string]string{}
	if options := serverOptions.FindStringSubmatch(folder); options != nil {
		labels["serve"] = options[1]
	}
	if options := clientOptions.FindStringSubmatch(folder); options != nil {
		if others := strings.Trim(loadOption.ReplaceAllString(options[1], ""), "-"); others != "" {
			labels["bench"] = others
		}
	}

	if len(labels) == 0 {
		return nil
	}
	return labels
}

var vllmOptions = underOwnNames("",
	"backend", "endpoint_type", "tokenizer_id", "burstiness", "best_of", "ramp_up_strategy",
	// The client does not write these, but a wrapper around it may.
	"dataset_name", "random_input_len", "random_output_len", "random_range_ratio",
)

// vllmNoOptions are the keys that may be text or be swept, and give the model, the load or the result's name.
var vllmNoOptions = []string{
	"model_id", "label", "run_number",
	"max_concurrency", "concurrency", "request_rate", "num_prompts", "ramp_up_start_rps", "ramp_up_end_rps",
}

// takeVLLMOptions also takes what --metadata and a sweep add beside the outcomes. Those are numbers,
// while --metadata gives texts, and a sweep names its options in its folder.
func takeVLLMOptions(run *run, own, server options) {
	folder := sweepFolder(run)
	serverPart := "-" + sweepLabels(folder)["serve"]
	ofServer := func(key string) bool { return strings.Contains(serverPart, "-"+key+"=") }
	server.takeUnlisted(run.object, ofServer)

	own.take(run.object, vllmOptions)
	own.takeUnlisted(run.object, func(key string) bool {
		if ofServer(key) || slices.Contains(vllmNoOptions, strings.ReplaceAll(key, "-", "_")) {
			return false
		}
		return run.text(key) != "" || strings.Contains(folder, "-"+key+"=")
	})
}

// vllmSummary reads the keys that vLLM's client and its descendants share.
func vllmSummary(run *run) Result {
	o := run.object
	r := Result{
		Model:       o.text("model_id"),
		Concurrency: o.setting("max_concurrency"),
		DurationS:   o.number("duration"),
		SavedAt:     vllmDate(o.text("date"), run.Zone),

		Completed:    o.number("completed"),
		Failed:       vllmFailed(o),
		InputTokens:  o.number("total_input_tokens"),
		OutputTokens: o.number("total_output_tokens"),

		RequestsPerS:     o.number("request_throughput"),
		OutputTokensPerS: o.number("output_throughput"),
		TotalTokensPerS:  o.number("total_token_throughput"),
		GoodputPerS:      cmp.Or(o.number("request_goodput"), o.number("request_goodput:")), // InferenceX's key has the colon
	}
	if o.text("ramp_up_strategy") == "" {
		r.RequestRate = o.setting("request_rate")
	}

	for _, latency := range latencies {
		r.readLatencyKeys(o, latency, latencySuffix(latency))
	}
	return r
}

// readLatencyKeys reads each key that is a statistic followed by suffix.
func (r *Result) readLatencyKeys(o object, latency Latency, suffix string) {
	for _, key := range slices.Sorted(maps.Keys(o)) { // so the median always wins over p50
		name, ofLatency := strings.CutSuffix(key, suffix)
		if !ofLatency {
			continue
		}
		if statistic, ok := parseStatistic(name); ok {
			r.SetLatencyMS(latency, statistic, o.number(key))
		}
	}
}

func vllmFailed(o object) *float64 {
	if failed := cmp.Or(o.number("failed"), o.number("failed_requests")); failed != nil {
		return failed
	}
	if rest := orNaN(o.setting("num_prompts")) - orNaN(o.number("completed")); rest >= 0 {
		return &rest
	}
	return nil
}

// vllmDate reads when a result was saved: in local time without a zone, or by the Rust client in ISO 8601.
func vllmDate(text string, zone *time.Location) *time.Time {
	if saved, err := time.ParseInLocation("20060102-150405", text, zone); err == nil {
		return &saved
	}
	if saved, ok := ParseTime(text, zone); ok {
		return &saved
	}
	return nil
}
