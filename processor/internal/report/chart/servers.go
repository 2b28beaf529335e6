package chart

import (
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// breakAfter is in intervals: one missed scrape breaks a line.
const breakAfter = 1.6

// serverLines draws the scrapes of one server.
type serverLines struct {
	run.Server
	section *Section
	worker  string
	lines   []*timeline.Line // as in signalKinds
	// lastNS is the time of its last answer, or the start of the run.
	lastNS int64
	// hasFailed means that a scrape has failed since.
	hasFailed bool
}

func (c *Charts) readServers(servers []run.Server) error {
	var all []*serverLines
	for _, server := range servers {
		all = append(all, c.newServerLines(server))
	}

	answered := func(server int, row schema.SignalRow) {
		c.noteAnswer(all[server], row.TimestampNS)
		all[server].draw(row)
	}
	failed := func(server int) { all[server].hasFailed = true }
	if err := c.run.EachSignalRow(servers, answered, failed); err != nil {
		return err
	}

	for _, s := range all {
		if endNS := c.run.Summary.EndNS; endNS != nil {
			c.noteAnswer(s, *endNS)
		}
		for _, restart := range s.Restarts {
			s.section.Marks = append(s.section.Marks, Mark{Subject: s.worker, FromS: c.seconds(restart.TimestampNS)})
		}
	}
	return nil
}

func (c *Charts) newServerLines(server run.Server) *serverLines {
	role, worker := server.Name()
	s := &serverLines{Server: server, section: c.section(role), worker: worker}
	if startNS := c.run.Summary.StartNS; startNS != nil {
		s.lastNS = *startNS
	}

	name := workerLine(worker)
	if maybe.Of(server.Rank) > 0 {
		name.Label = fmt.Sprintf("%s rank %d", worker, *server.Rank)
	}
	// Several servers may share a worker's name and rank, as after a move to another node.
	if _, isTaken := s.section.timeline(signalKinds[0]).byName[name]; isTaken {
		name.Label += " at " + server.URL
	}

	for _, kind := range signalKinds {
		s.lines = append(s.lines, s.section.line(kind, name))
	}
	return s
}

// noteAnswer marks the outage that an answer ends, if there is one.
// Outside the windows, a time in which nobody asked is none: that is the pause between two attempts.
func (c *Charts) noteAnswer(s *serverLines, atNS int64) {
	touches := func(w *run.MeasuredWindow) bool { return isPlaced(w) && *w.StartNS <= atNS && *w.EndNS >= s.lastNS }
	if s.isOutage(float64(atNS-s.lastNS)/1e9, atNS) && (s.hasFailed || slices.ContainsFunc(c.run.Windows, touches)) {
		s.section.Marks = append(s.section.Marks, Mark{Subject: s.worker, FromS: c.seconds(s.lastNS), ToS: new(c.seconds(atNS))})
	}
	s.lastNS = atNS
	s.hasFailed = false
}

func (s *serverLines) isOutage(lengthS float64, endNS int64) bool {
	return lengthS > stats.MaxGapIntervals*s.IntervalS(endNS)
}

func (s *serverLines) draw(row schema.SignalRow) {
	maxGapS := breakAfter * s.IntervalS(row.TimestampNS)

	// A rate over an outage is only its average, which would look like a slow recovery.
	sinceS := maybe.Of(row.IntervalS)
	if s.isOutage(sinceS, row.TimestampNS) {
		sinceS = maybe.Unknown
	}

	for i, kind := range signalKinds {
		if kind.level != nil {
			s.lines[i].Add(row.TimestampNS, kind.level(row), maxGapS)
		} else {
			s.lines[i].Add(row.TimestampNS, maybe.Of(kind.increase(row))/sinceS, maxGapS)
		}
	}
}

// drawWindows adds a figure that each worker has for a whole window, once.
func (c *Charts) drawWindows(s *Section, kind *TimelineKind) {
	if s.byKind[kind] != nil {
		return
	}

	s.timeline(kind)
	for _, w := range c.run.Windows {
		for _, worker := range w.Workers {
			if worker.Role == s.role && isPlaced(w) {
				s.line(kind, workerLine(worker.Worker)).Hold(*w.StartNS, *w.EndNS, kind.ofWindow(worker))
			}
		}
	}
}
