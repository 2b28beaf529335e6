package stats

import (
	"math"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
)

// MaxGapIntervals is three intervals, and a little for the jitter of two missed ticks.
const MaxGapIntervals = 3.05

// Servers follows the servers of one pass over a capture.
type Servers struct {
	All []*Server

	dir        *capture.Dir
	windows    windowFinder
	signals    *signals.Tracker
	shelf      *tallyShelf
	byEndpoint map[*capture.Endpoint]*Server

	countedRoles map[serverSet]string
}

// NewServers follows the scrapes whose series are in catalog.
func NewServers(dir *capture.Dir, catalog *capture.Catalog, windows *window.Index) *Servers {
	return &Servers{
		dir:        dir,
		windows:    newWindowFinder(windows),
		signals:    signals.NewTracker(catalog),
		shelf:      newTallyShelf(catalog.Store),
		byEndpoint: map[*capture.Endpoint]*Server{},
	}
}

// Add takes one scrape of a server. If it succeeded, Add returns its signals.
func (ss *Servers) Add(s *capture.Scrape) (*Server, signals.Point) {
	server := ss.serverOf(s.Endpoint)
	server.attempts[s.Attempt()] = true
	if s.Error != "" {
		return server, signals.Point{}
	}

	point := ss.signals.Add(s)
	if s.Superseded || len(s.Values) == 0 {
		return server, point
	}

	followsOtherAttempt := server.lastAttempt != s.Attempt() && server.last.TimestampNS != 0
	server.lastAttempt = s.Attempt()
	server.noteSchedule(s)
	if followsOtherAttempt { // what happened between two attempts is neither's
		server.beginAnew(point)
		point.IntervalNS = 0
		point.Counts = false
		return server, point
	}

	ss.addPoint(server, point)
	return server, point
}

func (ss *Servers) serverOf(e *capture.Endpoint) *Server {
	if ss.byEndpoint[e] == nil {
		server := &Server{
			Endpoint: e,
			Number:   len(ss.All),
			attempts: map[int]bool{},
			windows:  map[*window.Window]*serverWindow{},
			life:     &life{},
		}
		ss.byEndpoint[e] = server
		ss.All = append(ss.All, server)
	}
	return ss.byEndpoint[e]
}

func (ss *Servers) addPoint(server *Server, point signals.Point) {
	server.longestIntervalNS = max(server.longestIntervalNS, point.IntervalNS)
	server.pace.Add(float64(point.IntervalNS) / 1e9)
	if maybe.Known(point.Values[engine.OutputTokens]) {
		server.reportsTokens = true
	}

	server.noteLevels(point)
	if point.Restarted {
		server.life = &life{}
	}

	inWindow := false
	if point.IntervalNS > 0 {
		inWindow = ss.addInterval(server, point)
		ss.addLateRises(server, point)
		ss.parkUpTo(server, point.TimestampNS)
	}

	if point.Restarted {
		server.Restarts = append(server.Restarts, Restart{point.TimestampNS, inWindow})
	}
	if point.IntervalNS != 0 || server.last.TimestampNS == 0 {
		server.last = point
	}
}

// addInterval gives the windows the interval up to a point, and reports whether any shares time with it.
func (ss *Servers) addInterval(server *Server, point signals.Point) (inWindow bool) {
	for _, seen := range server.justEnded {
		seen.end.beyond = activityUpTo(point)
	}
	server.justEnded = server.justEnded[:0]

	maxGapS := MaxGapIntervals * server.intervalS(point.TimestampNS)
	for w := range ss.windows.touching(point.FromNS(), point.TimestampNS, server.lastAttempt) {
		interval := NewInterval(point.FromNS(), point.TimestampNS, w)
		seen := ss.open(server, w)
		if point.Restarted && liesMostlyOutside(interval, maxGapS) {
			seen.coverage.addLength(interval)
			seen.lostCounts = true
			continue
		}

		seen.add(server.last, point, interval, maxGapS)
		if holds(w, point.TimestampNS) {
			seen.addEngines(point.Engines, server.life)
		}
		for signal, hasHad := range server.hasHadLevel {
			if !hasHad {
				seen.beforeFirstS[signal] += interval.insideS
			}
		}
		inWindow = inWindow || interval.overlaps()
		if interval.after > 0 {
			server.justEnded = append(server.justEnded, seen)
		}
	}
	return inWindow
}

// liesMostlyOutside reports whether an interval is a gap of which the window holds only an edge. A restart in such a gap is that of a
// server which was started for the window or stopped after it, as sweeps do. The window then lacks a scrape of it, and has no restart.
func liesMostlyOutside(interval *Interval, maxGapS float64) bool {
	return interval.lengthS()-interval.insideS > maxGapS && interval.insideS <= maxGapS
}

// addLateRises is for counters that were missing from some scrapes. They rose at any time since they were last seen.
func (ss *Servers) addLateRises(server *Server, point signals.Point) {
	for _, rise := range point.Rises {
		if rise.FromNS == point.FromNS() {
			continue
		}
		for w := range ss.windows.touching(rise.FromNS, point.TimestampNS, server.lastAttempt) {
			ss.open(server, w).addRise(rise, NewInterval(rise.FromNS, point.TimestampNS, w))
		}
	}
}

// Finish follows the pass. It settles what only the whole run can tell. places says where the workers' GPUs are.
func (ss *Servers) Finish(places []Place) {
	for _, s := range ss.All {
		s.Interleaved = ss.signals.Interleaved(s.Endpoint)
		s.KnownAs = WorkerName{s.Role, s.Worker}
		ss.parkUpTo(s, math.MaxInt64)
	}
	ss.noteVanished()

	for _, s := range ss.All {
		for _, seen := range s.windows {
			ss.shelf.read(seen)
			seen.edges = seen.findEdges()
			seen.tallies = nil
		}
	}

	ss.settleCountedRoles()
	_, foreign := ss.byScraper()
	ss.nameByPlace(foreign, places)
}

// noteVanished tells the windows of the counters that are gone. A window's scrapes reach one interval beyond it.
func (ss *Servers) noteVanished() {
	for endpoint, vanished := range ss.signals.Vanished() {
		server := ss.byEndpoint[endpoint]
		reachNS := server.longestIntervalNS + 1
		for w := range ss.windows.touching(vanished.LastNS-reachNS, vanished.LastNS+reachNS, 0) {
			if seen := server.windows[w]; seen != nil {
				seen.noteVanished(vanished)
			}
		}
	}
}

// byScraper tells our servers from srt-slurm's. The two are never added up.
func (ss *Servers) byScraper() (ours, foreign []*Server) {
	for _, s := range ss.All {
		if s.Foreign {
			foreign = append(foreign, s)
		} else {
			ours = append(ours, s)
		}
	}
	return ours, foreign
}
