package stats

import (
	"srtscope/internal/engine"
	"srtscope/processor/internal/signals"
)

// edge is what a server did beyond one of a window's bounds.
type edge struct {
	// beyond is the next interval outward from the one that straddles the bound.
	beyond activity
	// idleAtLimit means that no request was in flight at the outermost scrape that the window has.
	idleAtLimit bool
}

// activity is what a server is known not to have done. The zero value knows nothing.
type activity struct {
	noTokens bool // generated
	noWork   bool // nor any prompt or request
}

// activityUpTo returns that of the interval up to a point.
func activityUpTo(p signals.Point) activity {
	tokens := p.Values[engine.OutputTokens] // unknown until some engines' first request
	otherWork := p.Values[engine.PromptTokens] > 0 || p.Values[engine.Requests] > 0
	return activity{noTokens: !(tokens > 0), noWork: tokens == 0 && !otherWork}
}

// activityPast returns that of the time past a point at which the capture ends.
func activityPast(p signals.Point) activity { return activity{noTokens: isIdle(p), noWork: isIdle(p)} }

func isIdle(p signals.Point) bool {
	return p.Values[engine.Running] == 0 && !(p.Values[engine.Waiting] > 0)
}

func (s *serverWindow) addEdges(last, point signals.Point, interval *Interval) {
	if isFirst := s.coverage.toNS == 0; isFirst {
		s.start.idleAtLimit = isIdle(last)
	}
	s.end.idleAtLimit = isIdle(point)

	if interval.before > 0 {
		s.start.beyond = activityPast(last)
		if last.IntervalNS > 0 {
			s.start.beyond = activityUpTo(last)
		}
	}
	if interval.after > 0 {
		s.end.beyond = activityPast(point) // unless another scrape follows
	}
}

// findEdges follows the pass.
func (s *serverWindow) findEdges() Edges {
	// Embeddings generate no token, so that their work shows only in prompts and requests.
	generates := s.count(engine.OutputTokens) > 0
	isQuiet := func(e edge) bool { return e.beyond.noWork || (generates && e.beyond.noTokens) }

	seenFromStart := s.coverage.fromNS <= earliestNS(s.window) || s.start.idleAtLimit
	seenToEnd := s.coverage.toNS >= latestNS(s.window) || s.end.idleAtLimit

	return Edges{
		QuietBefore: isQuiet(s.start),
		QuietAfter:  isQuiet(s.end),
		Incomplete:  s.lostCounts || !seenFromStart || !seenToEnd,
	}
}
