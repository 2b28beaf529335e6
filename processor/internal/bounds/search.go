package bounds

import (
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
)

// quietGaps is how many mean gaps between requests must pass without one, before a run under a rate is taken to be over.
const quietGaps = 10

// search looks for the end of a window within one span.
type search struct {
	window  *window.Window
	span    window.Span
	measure measure

	endpoints map[*capture.Endpoint]*endpoint

	// The run was still going on at lastWork.From, and over by lastWork.To.
	found    bool
	lastWork window.Span
	slackS   float64
}

// endpoint is what a search knows of one, as of its last answer within the span.
type endpoint struct {
	answered float64
	inFlight float64
	// worked means that the interval up to that answer had the client's work, and lastWorked is the end of the last that did.
	worked     bool
	lastWorked float64
	// busy means that it has had requests in flight ever since.
	busy bool
	// answeredAfter means that the same process answered again, after the span.
	answeredAfter bool
}

func newSearch(w *window.Window, span window.Span) *search {
	return &search{window: w, span: span, measure: measureOf(w.Result), endpoints: map[*capture.Endpoint]*endpoint{}}
}

func (s *search) observe(a answer) {
	e := s.endpoints[a.endpoint]
	if e == nil {
		e = &endpoint{inFlight: maybe.Unknown}
		s.endpoints[a.endpoint] = e
	}

	worked := false
	if a.hasInterval() && a.interval.From < s.span.To {
		worked = s.addWork(a, e)
		e.answeredAfter = a.interval.To >= s.span.To
	}
	if a.interval.To >= s.span.To {
		return
	}

	e.busy = (worked || e.busy) && a.inFlight > 0
	e.answered = a.interval.To
	e.inFlight = a.inFlight
	e.worked = worked
	if worked {
		e.lastWorked = a.interval.To
	}
}

// addWork moves the end of the run, and reports whether the interval surely had the client's work.
func (s *search) addWork(a answer, before *endpoint) (worked bool) {
	// The last requests of a large run may do little work. One token may also be a health check's.
	worked = s.measure.isClients(a.work, a.interval.To-a.interval.From) || (before.busy && a.outputTokens >= minTokens)
	couldGoOn := before.busy || (before.worked && !maybe.Known(before.inFlight))
	mayHaveWorked := couldGoOn && a.didAnything()

	// Work that begins only as the command ends may be the next client's.
	mayBeNextClients := s.found && a.interval.To > s.span.To && !before.worked && !before.busy

	switch {
	case a.interval.To < s.span.From:
	case worked && !mayBeNextClients:
		s.lastWork.From = max(s.lastWork.From, a.interval.From)
		s.reachTo(a)
	case mayHaveWorked, worked && s.window.RequestRate != nil: // under a rate, the last request may follow a pause
		s.reachTo(a)
	}
	return worked
}

func (s *search) reachTo(a answer) {
	s.found = true
	if a.interval.To > s.lastWork.To {
		s.lastWork.To = a.interval.To
		s.slackS = a.slackS
	}
}

// end returns the span in which the run ended.
func (s *search) end() (end window.Span, found bool) {
	end = window.Span{From: max(s.lastWork.From, s.span.From), To: min(s.lastWork.To, s.span.To)}
	found = s.found

	// A request that was rejected or timed out leaves no work, and may have been the last.
	if maybe.Of(s.window.Result.Failed) > 0 {
		end.To = s.span.To
	}

	earliestStart := end.From - *s.window.Result.DurationS
	for _, e := range s.endpoints {
		if e.answered < earliestStart || !s.mayHaveWorkedUnseen(e) {
			continue
		}
		if e.inFlight > 0 {
			end.From = max(end.From, e.answered)
		}
		end.To = s.span.To
		found = true
	}

	if end.To == s.span.To {
		end.To = s.window.LatestEnd(end)
	}
	return end, found
}

// mayHaveWorkedUnseen reports whether the run can have gone on after an endpoint's last answer.
func (s *search) mayHaveWorkedUnseen(e *endpoint) bool {
	switch {
	case e.answeredAfter || e.lastWorked == 0:
		return false
	case e.inFlight > 0:
		return e.busy
	case s.window.RequestRate != nil:
		return e.answered-e.lastWorked < quietGaps / *s.window.RequestRate
	}
	// Short requests are seldom caught in flight.
	return e.worked && (s.measure.byPrompts || !maybe.Known(e.inFlight))
}
