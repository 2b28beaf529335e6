package client

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

func init() {
	register(generator{
		id:         "guidellm",
		name:       "guidellm `benchmarks.json`, from 0.2 on",
		sign:       "Items of `benchmarks` whose `type_` is `generative_benchmark`; each is a window",
		bounds:     "Exact",
		requests:   "Always, but they may be a sample. No gaps between chunks",
		order:      -1,
		recognizes: isGuideLLM,
		read:       readGuideLLM,
		options:    takeGuideLLMOptions,
	})
	streamed["benchmarks"] = streamBenchmarks
	streamed["requests"] = streamGuideLLMRequests
}

func isGuideLLM(run *run) bool { return run.text("type_") == "generative_benchmark" }

// streamBenchmarks gives each level of load as a run of its own.
func streamBenchmarks(outer *run) error {
	return outer.eachItem(func(int) error {
		if outer.PeekKind() != '{' {
			return outer.SkipValue()
		}
		level, err := outer.decodeRun()
		if err != nil || !isGuideLLM(level) {
			return err
		}

		outer.holdsRuns = true
		level.outer = outer.object
		return outer.giveRun(level)
	})
}

// streamGuideLLMRequests reads the lists of successful, errored and incomplete requests.
func streamGuideLLMRequests(run *run) error {
	return run.eachKey(func(status string) error {
		if run.SummaryOnly || !slices.Contains([]string{"successful", "errored", "incomplete"}, status) {
			return run.SkipValue()
		}
		return run.eachItem(func(int) error {
			o, err := run.readItem()
			*run.list.at(len(run.list.requests)) = guidellmRequest(o, status)
			return err
		})
	})
}

func guidellmRequest(o object, status string) Request {
	start := cmp.Or(o.number("request_start_time"), o.child("info", "timings").number("request_start"), o.number("start_time"))
	request := Request{
		StartNS:      secondsToNS(orNaN(positive(start))),
		FirstTokenS:  sampled(orNaN(o.number("time_to_first_token_ms")) / 1000),
		PerTokenS:    math.NaN(),
		EndToEndS:    math.NaN(),
		LongestGapS:  math.NaN(),
		InputTokens:  orNaN(o.number("prompt_tokens")),
		OutputTokens: orNaN(o.number("output_tokens")),
	}

	switch status {
	case "successful":
		request.OK = true
		request.PerTokenS = sampled(orNaN(o.number("inter_token_latency_ms")) / 1000)
		request.EndToEndS = sampled(orNaN(o.number("request_latency")))
	case "errored":
		request.Error = errorKind(cmp.Or(o.child("info").text("error"), o.text("error")))
	default:
		request.Error = cutOff
	}
	return request
}

func readGuideLLM(run *run) (Result, error) {
	o := run.object
	metrics := o.child("metrics")
	successful := func(name string) object { return metrics.child(name, "successful") }

	// The keys that come second are those of guidellm 0.2.
	totals := either(metrics.child("request_totals"), o.child("request_totals"))
	r := Result{
		Model:     cmp.Or(o.child("config", "backend").text("model"), o.child("worker").text("backend_model")),
		StartUnix: o.number("start_time"),
		EndUnix:   o.number("end_time"),

		Completed:    totals.number("successful"),
		Failed:       totals.number("errored"),
		InputTokens:  guidellmTotal(successful("prompt_token_count")),
		OutputTokens: guidellmTotal(successful("output_token_count")),

		RequestsPerS:     positive(successful("requests_per_second").number("mean")),
		OutputTokensPerS: positive(successful("output_tokens_per_second").number("mean")),
		GoodputPerS:      guidellmGoodput(metrics),
	}
	r.DurationS = cmp.Or(o.number("duration"), finite(orNaN(r.EndUnix)-orNaN(r.StartUnix)))
	if o.has("config") { // the total rate of 0.2 is far above its own counts over its duration
		r.TotalTokensPerS = positive(successful("tokens_per_second").number("mean"))
	}
	r.readGuideLLMLoad(either(o.child("config", "strategy"), o.child("args", "strategy")))

	// Its time_per_output_token_ms holds the wait for the first token too.
	r.readGuideLLMLatency(FirstToken, successful("time_to_first_token_ms"), 1)
	r.readGuideLLMLatency(PerToken, successful("inter_token_latency_ms"), 1)
	r.readGuideLLMLatency(EndToEnd, successful("request_latency"), 1000)

	if r.HasBounds() {
		r.Clock = &Clock{Kind: UnixClock, StartS: *r.StartUnix}
		run.list.requests = slices.DeleteFunc(run.list.requests, r.isOutsideBounds)
	}
	slices.SortStableFunc(run.list.requests, func(a, b Request) int { return cmp.Compare(a.StartNS, b.StartNS) })
	return r, nil
}

func either(a, b object) object {
	if a != nil {
		return a
	}
	return b
}

// guidellmTotal rounds, since the sum is a weighted mean times a count.
func guidellmTotal(distribution object) *float64 {
	return finite(math.Round(orNaN(distribution.number("total_sum"))))
}

// guidellmGoodput takes a number, a distribution, or one for each status.
func guidellmGoodput(metrics object) *float64 {
	const key = "request_goodput"
	return cmp.Or(metrics.number(key), metrics.child(key).number("mean"), metrics.child(key, "successful").number("mean"))
}

// readGuideLLMLoad leaves out max_concurrency, which is only a safety cap.
func (r *Result) readGuideLLMLoad(strategy object) {
	switch strategy.text("type_") {
	case "synchronous":
		r.ConfiguredConcurrency = new(1.0)
	case "concurrent":
		r.ConfiguredConcurrency = strategy.number("streams")
	case "constant", "poisson":
		r.RequestRate = strategy.number("rate")
	}
}

func (r *Result) readGuideLLMLatency(latency Latency, distribution object, msPerUnit float64) {
	if orNaN(distribution.number("count")) == 0 {
		return
	}
	ms := func(o object, key string) *float64 { return finite(msPerUnit * orNaN(o.number(key))) }

	r.SetLatencyMS(latency, Mean, ms(distribution, "mean"))
	r.SetLatencyMS(latency, Median, ms(distribution, "median"))
	percentiles := distribution.child("percentiles")
	for key := range percentiles {
		// Two digits are the percent, and any others follow its point: p001 is 0.1, and p999 is 99.9.
		digits := strings.TrimPrefix(key, "p")
		if len(digits) < 2 {
			continue
		}
		if percent, ok := ParsePercentile("p" + digits[:2] + "." + digits[2:]); ok {
			r.SetLatencyMS(latency, Percentile(percent), ms(percentiles, key))
		}
	}
}

// isOutsideBounds reports whether a request lies wholly in the warm-up or the cool-down.
func (r *Result) isOutsideBounds(request Request) bool {
	const roundingS = 1e-3
	if request.StartNS == NoStart {
		return false
	}
	startS := float64(request.StartNS) / 1e9
	return startS > *r.EndUnix+roundingS || startS+request.EndToEndS < *r.StartUnix-roundingS
}
