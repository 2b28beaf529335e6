package stats

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
)

// Server is one endpoint over the whole run.
type Server struct {
	*capture.Endpoint
	Number int // in Servers.All

	// Restarts are the scrapes in which its counters fell.
	Restarts []Restart

	// Interleaved means that its counters go back and forth, since several processes answer in turn. Servers.Finish sets it.
	Interleaved bool
	// KnownAs is how the figures call it. Servers.Finish sets it.
	KnownAs WorkerName

	// attempts are those in which it was asked, and lastAttempt is that of its last answer. 0 stands for an unknown one.
	attempts    map[int]bool
	lastAttempt int
	schedules   []Schedule

	windows map[*window.Window]*serverWindow
	// open are those whose tallies are in memory.
	open []*serverWindow
	// justEnded are the windows whose end lay in its last interval.
	justEnded         []*serverWindow
	last              signals.Point
	life              *life
	pace              Pace
	longestIntervalNS int64
	reportsTokens     bool
	hasHadLevel       [engine.NumLevels]bool
}

// Restart is a scrape in which a server's counters fell.
type Restart struct {
	TimestampNS int64
	// InWindow means that a window shares time with the interval up to it.
	InWindow bool
}

// beginAnew takes the first scrape of a later attempt. A restart before it is no surprise.
func (s *Server) beginAnew(point signals.Point) {
	s.justEnded = nil
	s.life = &life{}
	s.noteLevels(point)
	s.last = point
}

func (s *Server) noteLevels(point signals.Point) {
	if point.Restarted {
		clear(s.hasHadLevel[:])
	}
	for signal := range engine.NumLevels {
		isOdd := slices.ContainsFunc(point.Oddities, func(o signals.Oddity) bool { return o.Signal == signal })
		s.hasHadLevel[signal] = s.hasHadLevel[signal] || maybe.Known(point.Values[signal]) || isOdd
	}
}

// ScrapedIn reports whether the server has an interval that shares time with w.
func (s *Server) ScrapedIn(w *window.Window) bool {
	return s.windows[w] != nil && s.windows[w].coverage.overlaps
}

func (s *Server) rank() int64 {
	if s.Rank == nil {
		return 0
	}
	return *s.Rank
}
