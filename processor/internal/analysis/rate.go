package analysis

import (
	"fmt"
	"math"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/run"
)

func (w *examinedWindow) rateNotSustained() []reason.Problem {
	if !w.hasCourse() || w.RequestRate == nil {
		return nil
	}
	backlog, remedy := w.backlog()
	if backlog == "" {
		return nil
	}

	servedPerS := w.value("client_requests") / maybe.Of(w.DurationS)
	detail := reason.RateNotSustained.Detailf(
		"%.6g requests a second were offered and %s served: %s, so a longer run would have longer latencies; try %s",
		*w.RequestRate, cli.Number(&servedPerS), backlog, remedy)
	return []reason.Problem{{Detail: detail}}
}

// backlog returns a clause on the requests that the servers fell behind with, or "", and what to try. It looks at the time
// in which the client sends. A client then waits for its last replies, so it serves less than its rate even if the servers kept up.
func (w *examinedWindow) backlog() (seen, remedy string) {
	durationS := maybe.Of(w.DurationS)
	sendingS := w.sent() / *w.RequestRate
	waiting := thirdsOf(&w.Course.Waiting, sendingS/durationS)
	held := thirdsOf(&w.Course.Held, sendingS/durationS)

	// By chance alone, the arrivals of a run differ from their rate by about the root of their number.
	chance := math.Sqrt(w.sent())
	running := w.Course.Held.Mean(0, 1) - w.Course.Waiting.Mean(0, 1)
	serviceS := running * durationS / w.sent()
	// A server fills up for as long as one request runs, whatever it can take.
	filledUpEarly := serviceS <= sendingS/3
	lastedTooLong := durationS-serviceS > w.longestSendingS()

	remedy = "a lower rate"
	switch {
	case waiting.grow() && waiting.last >= chance:
		seen = fmt.Sprintf("the queue grew from %.0f to %.0f requests while the client sent them", waiting.first, waiting.last)
	case held.grow() && held.last-held.middle >= max(chance, 3*math.Sqrt(held.middle)) && filledUpEarly:
		seen = fmt.Sprintf("the requests in the servers grew from %.0f to %.0f while the client sent them", held.first, held.last)
	case lastedTooLong && w.Course.Waiting.Mean(0, 1) >= 1:
		seen = fmt.Sprintf("up to %s waited", reason.HowMany(slices.Max(w.Course.Waiting[:]), "request"))
	case lastedTooLong && w.keptAtConcurrency():
		seen = fmt.Sprintf("the client held the rest back at its concurrency of %d", *w.Concurrency)
		remedy = "a higher concurrency, or " + remedy
	}
	return seen, remedy
}

// sentTooSlowly reports whether requests kept arriving to the end of a window that lasted far longer than its rate explains.
func (w *examinedWindow) sentTooSlowly() bool {
	if !w.hasCourse() || w.RequestRate == nil || w.has(reason.RateNotSustained) {
		return false
	}

	held := thirdsOf(&w.Course.Held, 1)
	serviceS := w.Course.Held.Mean(0, 1) * maybe.Of(w.DurationS) / w.sent()
	sendingS := maybe.Of(w.DurationS) - 2*serviceS
	return sendingS > 1.5*w.longestSendingS() && held.last >= held.first/2
}

// longestSendingS returns how long random arrivals at the window's rate may take to send all its requests.
func (w *examinedWindow) longestSendingS() float64 {
	return (w.sent() + 3*math.Sqrt(w.sent())) / *w.RequestRate
}

func (w *examinedWindow) keptAtConcurrency() bool {
	const minShare = 0.7
	return w.meanHeld() >= minShare*maybe.Of(w.Concurrency)
}

// thirds is a level's means over a part of a window.
type thirds struct{ first, middle, last float64 }

// thirdsOf takes the share of the window, from its start.
func thirdsOf(level *run.Tenths, share float64) thirds {
	third := min(share, 1) / 3
	return thirds{level.Mean(0, third), level.Mean(third, 2*third), level.Mean(2*third, 3*third)}
}

// grow asks for a fifth more in the last third. A level that grows evenly from nothing has two thirds more.
func (t thirds) grow() bool {
	const minGrowth = 1.2
	return t.middle > t.first && t.last >= minGrowth*t.middle
}
