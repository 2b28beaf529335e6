// Package load adds the servers' signals up over each window, by worker and for
// the deployment, and judges whether the scrapes cover the window.
package load

import (
	"fmt"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

const (
	// maxGap is three intervals, and a little for the jitter of two missed ticks.
	maxGap = 3.05
	// intervalSamples is how many intervals tell the pace of a capture that does not state it.
	intervalSamples = 31
)

// Tracker follows the servers of one pass over a capture.
type Tracker struct {
	Servers []*Server

	dir        *capture.Dir
	sweep      *sweep.Sweep
	signals    *signals.Tracker
	byEndpoint map[*capture.Endpoint]*Server
	verified   bool
}

// Server is one endpoint over the whole run.
type Server struct {
	*capture.Endpoint
	Number int // in Tracker.Servers

	Restarts int
	// UnseenRestartNS is the first restart that is in no window, or 0.
	UnseenRestartNS int64
	// Interleaved is set by Finish: its counters go back and forth, as behind a load balancer.
	Interleaved bool
	// InTotal is set by Finish: its tokens and requests add up to the deployment's.
	InTotal bool

	windows       map[*sweep.Window]*stats
	last          signals.Point
	intervals     []int64 // the first ones, sorted
	reportsTokens bool
}

// NewTracker returns a Tracker of the scrapes that reader gives.
func NewTracker(dir *capture.Dir, reader *capture.Reader, windows *sweep.Sweep) *Tracker {
	return &Tracker{
		dir: dir, sweep: windows, signals: signals.NewTracker(reader), byEndpoint: map[*capture.Endpoint]*Server{},
		verified: len(dir.Runs) > 0 && !slices.ContainsFunc(dir.Runs, func(run schema.Capture) bool { return run.Plan.Unverified }),
	}
}

// Add takes one attempt at a server. If it succeeded, Add returns its signals.
func (t *Tracker) Add(s *capture.Scrape) (*Server, signals.Point) {
	server := t.byEndpoint[s.Endpoint]
	if server == nil {
		server = &Server{Endpoint: s.Endpoint, Number: len(t.Servers), windows: map[*sweep.Window]*stats{}}
		t.byEndpoint[s.Endpoint], t.Servers = server, append(t.Servers, server)
	}
	if s.Error != "" {
		return server, signals.Point{}
	}
	p, buckets := t.signals.Add(s)
	if s.Superseded || len(s.Series) == 0 {
		return server, p
	}
	if p.IntervalNS > 0 && len(server.intervals) < intervalSamples {
		at, _ := slices.BinarySearch(server.intervals, p.IntervalNS)
		server.intervals = slices.Insert(server.intervals, at, p.IntervalNS)
	}
	server.reportsTokens = server.reportsTokens || maybe.Known(p.Values[engine.OutputTokens])

	seen := false
	for w := range t.sweep.Overlapping(p.TimestampNS-p.IntervalNS, p.TimestampNS) {
		if seen = true; p.IntervalNS > 0 {
			server.in(w).add(w, server.last, p, buckets, maxGap*t.IntervalS(server, p.TimestampNS))
		}
	}
	if p.Restarted {
		if server.Restarts++; !seen && server.UnseenRestartNS == 0 {
			server.UnseenRestartNS = p.TimestampNS
		}
	}
	if p.IntervalNS != 0 || server.last.TimestampNS == 0 {
		server.last = p
	}
	return server, p
}

func (s *Server) in(w *sweep.Window) *stats {
	if s.windows[w] == nil {
		s.windows[w] = newStats()
	}
	return s.windows[w]
}

// IntervalS returns the time that should lie between the server's scrapes: that
// of the last run to start by then, else the median of its first intervals.
func (t *Tracker) IntervalS(s *Server, atNS int64) float64 {
	var latest schema.Capture
	for i := range t.dir.Runs {
		if run := &t.dir.Runs[i]; !s.Foreign && (latest.IntervalS == 0 || (run.StartedNS <= atNS && run.StartedNS > latest.StartedNS)) {
			latest = *run
		}
	}
	switch {
	case latest.IntervalS > 0:
		return latest.IntervalS
	case len(s.intervals) > 0:
		return float64(s.intervals[(len(s.intervals)-1)/2]) / 1e9
	}
	return 1
}

// Finish follows the pass. It settles what only the whole run can tell.
func (t *Tracker) Finish() (warnings []string) {
	for _, s := range t.Servers {
		// One fall is a restart; more, on a port that may be nginx's, are several frontends in turn.
		if s.Interleaved = s.Role == schema.RoleFrontend && s.Restarts > 1 && (s.Foreign || !t.verified); s.Interleaved {
			warnings = append(warnings, fmt.Sprintf("the counters of %s at %s go back and forth, as behind nginx: its increases are null; "+
				"give --recipe or --job, so that each frontend is scraped", s.Worker, s.URL))
		}
	}
	for _, foreign := range []bool{false, true} {
		servers := t.from(foreign)
		level := totalLevel(servers)
		for _, s := range servers {
			s.InTotal = s.Role == level
		}
	}
	return warnings
}

// from returns srt-slurm's servers or ours. The two are never added up.
func (t *Tracker) from(foreign bool) []*Server {
	return slices.DeleteFunc(slices.Clone(t.Servers), func(s *Server) bool { return s.Foreign != foreign })
}

// totalLevel returns the one role at which a request is counted.
func totalLevel(servers []*Server) string {
	has := func(test func(*Server) bool) bool { return slices.ContainsFunc(servers, test) }
	switch {
	case has(func(s *Server) bool { return s.Role == schema.RoleFrontend && s.reportsTokens }) && !has(func(s *Server) bool { return s.Interleaved }):
		return schema.RoleFrontend
	case has(func(s *Server) bool { return s.Role == schema.RoleAgg }):
		return schema.RoleAgg
	}
	return schema.RoleDecode
}
