package stats

import (
	"math/big"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/signals"
)

// serverWindow is one endpoint over one window.
type serverWindow struct {
	window   *window.Window
	coverage Coverage
	start    edge
	end      edge

	levels [engine.NumLevels]Mean
	// beforeFirstS is the time inside the window before the endpoint first had each level.
	beforeFirstS [engine.NumLevels]float64

	// tallies are by their place. They are most of its memory, and so are nil while they are parked.
	tallies  []tallyInWindow
	parked   parkedTallies
	isOpen   bool    // it is in Server.open
	vanished big.Int // has a bit for the place of each tally that lost a series
	edges    Edges   // set by Servers.Finish

	kvUsage    Extremes // of the fullest engine
	kvEngines  float64
	acceptance Extremes
	lastRank   bool

	running, waiting Tenths
	engines          []engineWindow // by their place

	// queues is kept only in a window whose requests have start times.
	queues []queueReading

	hasCounters bool
	// restarts are those inside the window. One in the doubt around it only loses counts.
	restarts       int64
	firstRestartNS int64
	lostCounts     bool

	oddities []oddity
}

// add takes the interval up to point. last is the scrape before.
func (s *serverWindow) add(last, point signals.Point, interval *Interval, maxGapS float64) {
	s.addEdges(last, point, interval)
	s.coverage.Add(interval, maxGapS)
	s.hasCounters = s.hasCounters || point.Counts
	s.lostCounts = s.lostCounts || point.Restarted

	if s.tallies == nil { // so that it need not grow
		s.tallies = make([]tallyInWindow, 0, point.Tallies)
	}
	for _, rise := range point.Rises {
		if rise.FromNS == interval.fromNS {
			s.addRise(rise, interval)
		}
	}
	s.addOddities(point, interval)
	if !interval.overlaps() {
		return
	}

	s.addLevels(last, point, interval)
	s.addCourse(last, point, interval)
	s.addQueues(last)
	s.addQueues(point)
	if point.Restarted {
		if s.restarts == 0 {
			s.firstRestartNS = point.TimestampNS
		}
		s.restarts++
	}
}

func (s *serverWindow) addLevels(last, point signals.Point, interval *Interval) {
	for signal := range engine.NumLevels {
		value := point.Values[signal]
		switch {
		case !maybe.Known(value):
		case signal == engine.RecentAcceptance:
			s.addAcceptance(point, interval)
		case last.TimestampNS == interval.fromNS:
			s.levels[signal].AddLevel(maybe.Or(last.Values[signal], value), value, interval)
		default:
			s.levels[signal].AddLevel(value, value, interval)
		}
	}

	for _, p := range []*signals.Point{&last, &point} {
		if holds(s.window, p.TimestampNS) {
			s.kvUsage.Add(p.KVUsageMax)
		}
	}
	s.kvEngines = max(s.kvEngines, point.KVEngines)
	s.lastRank = s.lastRank || point.LastRank
}

// addAcceptance passes over the readings of an idle server, which are those of its last work.
func (s *serverWindow) addAcceptance(point signals.Point, interval *Interval) {
	if point.Values[engine.Running] == 0 && !(point.Values[engine.OutputTokens] > 0) {
		return
	}

	value := point.Values[engine.RecentAcceptance]
	s.levels[engine.RecentAcceptance].AddLevel(value, value, interval)
	s.acceptance.Add(value)
}

// level returns a level's mean. A queue whose gauge was yet to appear was empty.
func (s *serverWindow) level(signal engine.Signal) float64 {
	mean := s.levels[signal]
	if mean.Weight > 0 && !signal.IsShare() {
		mean.Add(0, s.beforeFirstS[signal])
	}
	return mean.Value()
}

func (s *serverWindow) busy() bool {
	return s.count(engine.Requests) > 0 || s.levels[engine.Running].Value() > 0
}
