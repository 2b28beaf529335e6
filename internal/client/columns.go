package client

import (
	"math"
)

// vLLM's client and its descendants write an array for each property of their requests. The
// arrays come in any order, so each fills in its own field, and settleColumns works out the rest.
//
// Until then, a request's PerTokenS holds the sum of its gaps.
func init() {
	numberColumn("input_lens", func(r *Request, tokens float64) { r.InputTokens = tokens })
	numberColumn("output_lens", func(r *Request, tokens float64) { r.OutputTokens = tokens })
	numberColumn("ttfts", func(r *Request, seconds float64) { r.FirstTokenS = sampled(seconds) })
	numberColumn("latencies", func(r *Request, seconds float64) { r.EndToEndS = sampled(seconds) })
	numberColumn("start_times", func(r *Request, seconds float64) { r.StartNS = secondsToNS(seconds) })

	column("itls", func(run *run, place int) error {
		gapsS, err := run.readGaps()
		run.list.at(place).PerTokenS = run.list.addGaps(place, gapsS)
		return err
	})
	column("errors", func(run *run, place int) error {
		text, err := run.readText()
		if request := run.list.at(place); text != "" {
			request.Error = errorKind(text)
		}
		return err
	})
	streamed["generated_texts"] = func(run *run) error { return run.SkipValue() }
}

func column(key string, readItem func(run *run, place int) error) {
	streamed[key] = func(run *run) error {
		if run.SummaryOnly {
			return run.skipItems()
		}
		return run.eachItem(func(place int) error {
			run.object[key] = nil // for has
			return readItem(run, place)
		})
	}
}

func numberColumn(key string, set func(r *Request, number float64)) {
	column(key, func(run *run, place int) error {
		number, err := run.readNumber()
		set(run.list.at(place), number)
		return err
	})
}

// settleColumns follows the last array. clock is the kind that start_times are on.
func settleColumns(run *run, r *Result, clock string) {
	list := &run.list
	tellsFailures := run.has("errors") || run.has("output_lens")
	if !tellsFailures && orNaN(r.Failed) != 0 {
		*list = requestList{}
	}
	if len(list.requests) == 0 || list.tooMany {
		return
	}

	// An embedding has no output, and is no failure for that.
	generates := r.OutputTokens != nil && (*r.OutputTokens > 0 || orNaN(r.Completed) == 0)
	var times requestTimes
	for i := range list.requests {
		request := &list.requests[i]
		request.OK = request.Error == "" && (request.OutputTokens != 0 || !generates)
		if math.IsNaN(request.EndToEndS) {
			request.EndToEndS = request.FirstTokenS + request.PerTokenS
		}
		if request.StartNS == 0 && !request.OK && clock == MonotonicClock { // it failed before it was sent
			request.StartNS = NoStart
		}
		times.add(*request)
		request.settle()
	}

	r.Clock = times.clock(clock, r)
	if succeeded := list.succeeded(); r.Failed == nil && succeeded == orNaN(r.Completed) {
		r.Failed = new(float64(len(list.requests)) - succeeded)
	}
}

func (r *Request) settle() {
	r.PerTokenS = math.NaN()
	if !r.OK {
		r.EndToEndS = math.NaN() // what is known is only how far it came
		if r.Error == "" {
			r.Error = unexplained
		}
	} else if r.OutputTokens > 1 {
		r.PerTokenS = sampled((r.EndToEndS - r.FirstTokenS) / (r.OutputTokens - 1))
	}
}

// requestTimes finds the bounds of a run on the clock of its requests.
type requestTimes struct {
	count       int
	firstStartS float64
	lastEndS    float64
	// someEndUnknown means that a request may have lasted past lastEndS.
	someEndUnknown bool
}

func (t *requestTimes) add(r Request) {
	if r.StartNS == NoStart {
		t.someEndUnknown = true
		return
	}

	startS := float64(r.StartNS) / 1e9
	endS := startS
	if !math.IsNaN(r.EndToEndS) {
		endS += r.EndToEndS
	}
	if t.count == 0 {
		t.firstStartS, t.lastEndS = startS, endS
	}

	t.count++
	t.firstStartS = min(t.firstStartS, startS)
	t.lastEndS = max(t.lastEndS, endS)

	endKnown := r.OK && !math.IsNaN(r.EndToEndS)
	if !endKnown && !wasRejected(r.Error) {
		t.someEndUnknown = true
	}
}

// clock returns nil if the requests have no starts, or if those do not fit the result's duration.
func (t *requestTimes) clock(kind string, r *Result) *Clock {
	// How long after the start of a run its first request may start. Under a rate, the client first waits.
	const (
		usualDelayS     = 0.05
		usualRateDelayS = 0.5
	)
	if t.count == 0 || !r.HasDuration() {
		return nil
	}
	if kind == RunClock {
		return &Clock{Kind: kind}
	}

	// The run ends with its last request, and the first may be late.
	startS := t.lastEndS - *r.DurationS
	delayS := t.firstStartS - startS
	usualS := usualDelayS
	if positive(r.RequestRate) != nil {
		usualS = usualRateDelayS
	}

	switch {
	case delayS < -usualRateDelayS:
		return nil
	case t.someEndUnknown && delayS > usualS: // a request that failed slowly may have ended the run
		return &Clock{Kind: kind, StartS: startS + delayS/2, DoubtS: delayS / 2}
	}
	return &Clock{Kind: kind, StartS: startS}
}
