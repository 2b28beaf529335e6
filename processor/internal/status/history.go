package status

import (
	"slices"
	"strings"
	"time"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/scrapeerror"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
)

// rateSpan is the time over which tokens are counted, if the scrapes that were read reach that far.
const rateSpan = 5 * time.Second

// history is what the end of one segment has of one endpoint. A time of 0 means that there is none.
type history struct {
	*capture.Endpoint
	segment *segment
	key     targetKey

	records        int
	newestNS       int64
	longestRequest time.Duration

	// The last of each kind.
	answerNS int64
	failure  event
	dropped  event // it answered, and the body was not stored

	scrapes     []*capture.Scrape // the latest first, until takeSignals
	points      []signals.Point   // the latest first
	interleaved bool
}

type event struct {
	ns      int64
	message string
}

// addEarlier takes the records from the last to the first.
func (h *history) addEarlier(line *capture.Line) {
	if h.records == 0 { // it may have been known from the first round alone
		h.newestNS = line.TimestampNS
	}
	h.records++
	if line.DurationS != nil {
		h.longestRequest = max(h.longestRequest, boundedDuration(*line.DurationS))
	}

	why, isDropped := strings.CutPrefix(line.Error, scrapeerror.Dropped)
	switch {
	case line.Error == "":
		if h.answerNS == 0 {
			h.answerNS = line.TimestampNS
		}
	case isDropped:
		if h.dropped.ns == 0 {
			h.dropped = event{line.TimestampNS, why}
		}
	case h.failure.ns == 0 && isFailure(line):
		h.failure = event{line.TimestampNS, line.Error}
	}
}

// isFailure is false for a tick that was skipped, and for a request that the end of the run cut off early.
func isFailure(line *capture.Line) bool {
	if line.Error == scrapeerror.CutOff {
		const pastClosing = usualTimeout + time.Second // a closing scrape may be given as long as the timeout
		return line.DurationS != nil && boundedDuration(*line.DurationS) > pastClosing
	}
	return !strings.HasPrefix(line.Error, scrapeerror.Skipped)
}

// takeSignals turns the scrapes into points, by the rules of the processor.
func takeSignals(catalog *capture.Catalog, histories []*history) {
	tracker := signals.NewTracker(catalog)
	for _, h := range histories {
		for _, scrape := range slices.Backward(h.scrapes) {
			h.points = append(h.points, tracker.Add(scrape))
		}
		slices.Reverse(h.points)
		h.interleaved = tracker.Interleaved(h.Endpoint)
		h.scrapes = nil
	}
}

// interval returns the median time between its answers, or 0.
func (h *history) interval() time.Duration {
	var intervalsS []float64
	for i := 1; i < len(h.points); i++ {
		intervalsS = append(intervalsS, between(h.points[i].TimestampNS, h.points[i-1].TimestampNS).Seconds())
	}
	if len(intervalsS) == 0 {
		return 0
	}

	slices.Sort(intervalsS)
	return boundedDuration(intervalsS[len(intervalsS)/2])
}

// tokenRate counts back from the last answer, as far as rateSpan or whatever breaks the count.
func (h *history) tokenRate(poller *sidecar) float64 {
	var tokens float64
	var span time.Duration
	for i, p := range h.points {
		isRepeat := i+1 < len(h.points) && h.points[i+1].TimestampNS == p.TimestampNS
		if isRepeat {
			continue
		}

		interval := time.Duration(p.IntervalNS)
		increase := p.Values[engine.OutputTokens]
		isBreak := p.Restarted || !maybe.Known(increase) || interval <= 0 || interval > poller.silence
		if isBreak || span >= rateSpan || poller.steppedBetween(p.FromNS(), p.TimestampNS) {
			break
		}
		tokens += increase
		span += interval
	}

	// Engines count in steps, so a closing scrape that follows at once gives no rate by itself.
	if h.interleaved || span < min(poller.interval, usualInterval)/2 {
		return maybe.Unknown
	}
	return tokens / span.Seconds()
}
