package stats

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// process is one rank of one worker, which must cover a window. It may have
// several endpoints: a requeued job moves it, and the scraper may search for its path.
type process struct {
	role, worker string
	rank         int64
	servers      []*Server // those with scrapes around the window
}

// processList gathers processes, each once.
type processList struct {
	all   []*process
	byKey map[processKey]*process
}

type processKey struct {
	worker string
	rank   int64
}

func (l *processList) add(role, worker string, rank int64) *process {
	key := processKey{worker, rank}
	if l.byKey[key] == nil {
		l.byKey[key] = &process{role: role, worker: worker, rank: rank}
		l.all = append(l.all, l.byKey[key])
	}
	return l.byKey[key]
}

// processes returns those that were planned for w, and any others that were
// scraped in it. Those of one worker are neighbours.
func (ss *Servers) processes(w *window.Window) []*process {
	servers, planned := ss.scraperOf(w)

	list := processList{byKey: map[processKey]*process{}}
	for _, target := range planned {
		list.add(target.Role, target.Worker, int64(target.Rank))
	}
	for _, s := range servers {
		if s.windows[w] != nil {
			p := list.add(s.Role, s.Worker, s.rank())
			p.servers = append(p.servers, s)
		} else if len(planned) == 0 { // without a plan, every server is expected
			list.add(s.Role, s.Worker, s.rank())
		}
	}

	slices.SortStableFunc(list.all, func(a, b *process) int {
		return cmp.Or(CompareRoles(a.role, b.role), CompareWorkers(a.worker, b.worker), cmp.Compare(a.rank, b.rank))
	})
	return list.all
}

// scraperOf returns the servers and the plan that count in w: ours, unless only srt-slurm has any.
func (ss *Servers) scraperOf(w *window.Window) ([]*Server, []schema.Target) {
	ours, foreign := ss.byScraper()
	planned := ss.dir.PlannedDuring(w.StartNS, w.EndNS)
	scraped := func(s *Server) bool { return s.windows[w] != nil }

	switch {
	case slices.ContainsFunc(ours, scraped):
		return ours, planned
	case slices.ContainsFunc(foreign, scraped), len(ours) == 0 && len(planned) == 0:
		return foreign, nil
	}
	return ours, planned
}

func (s *Server) rank() int64 {
	if s.Rank == nil {
		return 0
	}
	return *s.Rank
}

func (p *process) brackets(w *window.Window) bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.windows[w].coverage.Brackets() })
}

func (p *process) interleaved() bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.Interleaved })
}

func (p *process) inTotal() bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.InTotal })
}

func (p *process) name() string {
	if p.rank > 0 {
		return fmt.Sprintf("%s rank %d", p.worker, p.rank)
	}
	return p.worker
}

// problems says why a process's metrics in w are not valid.
func (ss *Servers) problems(p *process, w *window.Window) (problems []reason.Problem) {
	add := func(why *reason.Reason, format string, args ...any) {
		detail := why.Detailf("%s %s", p.name(), fmt.Sprintf(format, args...))
		problems = append(problems, reason.Problem{Detail: detail, Worker: p.worker})
	}
	secondsInto := func(ns int64) float64 { return float64(ns-w.StartNS) / 1e9 }

	if len(p.servers) == 0 {
		add(reason.TargetNotBracketed, "has no metrics for any of the window's %.1f s", w.DurationS())
	} else if !p.brackets(w) {
		add(reason.TargetNotBracketed, "has metrics for only %.1f of the window's %.1f s, and none on the far side of a bound",
			p.servers[0].windows[w].coverage.CoveredS, w.DurationS())
	}

	for _, s := range p.servers {
		seen := s.windows[w]
		intervalS := ss.IntervalS(s, w.EndNS)
		if seen.coverage.LongestS > maxGap*intervalS {
			add(reason.ScrapeGap, "has no scrape for %.1f s, from %.1f s into the window; its interval is %.3g s",
				seen.coverage.LongestS, secondsInto(seen.coverage.LongestFromNS), intervalS)
		}

		if s.Interleaved {
			add(reason.FrontendInterleaved, "may be nginx: its counters go back and forth")
		} else if seen.restarts > 0 {
			add(reason.TargetRestarted, "restarted: its counters fell in %d scrapes, first %.1f s into the window",
				seen.restarts, secondsInto(seen.firstRestartNS))
		}
	}
	return problems
}
