package stats

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// maxGap is three intervals, and a little for the jitter of two missed ticks.
const maxGap = 3.05

// Servers follows the servers of one pass over a capture.
type Servers struct {
	All []*Server

	dir        *capture.Dir
	windows    *window.Index
	signals    *signals.Tracker
	byEndpoint map[*capture.Endpoint]*Server
}

// Server is one endpoint over the whole run.
type Server struct {
	*capture.Endpoint
	Number int // in Servers.All

	// Restarts are the scrapes in which its counters fell.
	Restarts []Restart
	// Interleaved is set by Finish: its counters go back and forth, as behind a load balancer.
	Interleaved bool
	// InTotal is set by Finish: its tokens and requests add up to the deployment's.
	InTotal bool

	windows       map[*window.Window]*serverWindow
	last          signals.Point
	pace          Pace
	reportsTokens bool
}

// Restart is a scrape in which a server's counters fell.
type Restart struct {
	TimestampNS int64
	// InWindow means that a window shares time with the interval up to it.
	InWindow bool
}

// NewServers follows the scrapes that reader gives.
func NewServers(dir *capture.Dir, reader *capture.Reader, windows *window.Index) *Servers {
	return &Servers{
		dir:        dir,
		windows:    windows,
		signals:    signals.NewTracker(reader),
		byEndpoint: map[*capture.Endpoint]*Server{},
	}
}

// Add takes one attempt at a server. If it succeeded, Add returns its signals.
func (ss *Servers) Add(s *capture.Scrape) (*Server, signals.Point) {
	server := ss.serverOf(s.Endpoint)
	if s.Error != "" {
		return server, signals.Point{}
	}

	point, buckets := ss.signals.Add(s)
	if !s.Superseded && len(s.Series) > 0 {
		ss.count(server, point, buckets)
	}
	return server, point
}

func (ss *Servers) serverOf(e *capture.Endpoint) *Server {
	if ss.byEndpoint[e] == nil {
		server := &Server{Endpoint: e, Number: len(ss.All), windows: map[*window.Window]*serverWindow{}}
		ss.byEndpoint[e] = server
		ss.All = append(ss.All, server)
	}
	return ss.byEndpoint[e]
}

func (ss *Servers) count(server *Server, point signals.Point, buckets []signals.Bucket) {
	server.pace.Add(float64(point.IntervalNS) / 1e9)
	if maybe.Known(point.Values[engine.OutputTokens]) {
		server.reportsTokens = true
	}

	inWindow := false
	for w := range ss.windows.Overlapping(point.TimestampNS-point.IntervalNS, point.TimestampNS) {
		maxGapS := maxGap * ss.IntervalS(server, point.TimestampNS)
		if point.Restarted && liesMostlyOutside(point, w, maxGapS) {
			continue
		}

		inWindow = true
		if point.IntervalNS > 0 {
			server.in(w).add(server.last, point, buckets, maxGapS)
		}
	}

	if point.Restarted {
		server.Restarts = append(server.Restarts, Restart{point.TimestampNS, inWindow})
	}
	if point.IntervalNS != 0 || server.last.TimestampNS == 0 {
		server.last = point
	}
}

// liesMostlyOutside reports whether the interval up to a point is a gap of which w holds only an edge. A restart in such a gap is that of a
// server which was started for the window or stopped after it, as sweeps do. The window then lacks a scrape of it, and has no restart.
func liesMostlyOutside(point signals.Point, w *window.Window, maxGapS float64) bool {
	interval := NewInterval(point.TimestampNS-point.IntervalNS, point.TimestampNS, w)
	return interval.lengthS()-interval.insideS() > maxGapS && interval.insideS() <= maxGapS
}

func (s *Server) in(w *window.Window) *serverWindow {
	if s.windows[w] == nil {
		s.windows[w] = newServerWindow(w)
	}
	return s.windows[w]
}

// IntervalS returns the time that should lie between a server's scrapes: the planned one, else its own pace.
func (ss *Servers) IntervalS(s *Server, atNS int64) float64 {
	if planned := ss.dir.IntervalS(atNS); planned > 0 && !s.Foreign {
		return planned
	}
	return s.pace.IntervalS()
}

// Finish follows the pass. It settles what only the whole run can tell.
func (ss *Servers) Finish() {
	for _, s := range ss.All {
		// One fall is a restart; more, on a port that may be nginx's, are several frontends in turn.
		mayBeProxy := s.Role == schema.RoleFrontend && (s.Foreign || !ss.dir.Verified())
		s.Interleaved = mayBeProxy && len(s.Restarts) > 1
	}

	ours, foreign := ss.byScraper()
	markInTotal(ours)
	markInTotal(foreign)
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

func markInTotal(servers []*Server) {
	role := countedRole(servers)
	for _, s := range servers {
		s.InTotal = s.Role == role
	}
}

// countedRole returns the one role at which a request is counted.
func countedRole(servers []*Server) string {
	frontendCounts := slices.ContainsFunc(servers, func(s *Server) bool { return s.Role == schema.RoleFrontend && s.reportsTokens })
	interleaved := slices.ContainsFunc(servers, func(s *Server) bool { return s.Interleaved })
	aggregated := slices.ContainsFunc(servers, func(s *Server) bool { return s.Role == schema.RoleAgg })

	switch {
	case frontendCounts && !interleaved:
		return schema.RoleFrontend
	case aggregated:
		return schema.RoleAgg
	}
	return schema.RoleDecode
}
