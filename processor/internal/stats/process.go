package stats

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/schema"
)

// process is one rank of one worker, which must cover a window. It may have
// several endpoints, since the scraper may search for its path.
type process struct {
	processKey
	role    string // as it was scraped
	knownAs WorkerName
	servers []*Server // those with scrapes around the window
}

type processKey struct {
	worker string // as it was scraped
	rank   int64
}

// processList gathers processes, each once.
type processList struct {
	all   []*process
	byKey map[processKey]*process
}

func (l *processList) add(p process) *process {
	if l.byKey[p.processKey] == nil {
		l.byKey[p.processKey] = &p
		l.all = append(l.all, &p)
	}
	return l.byKey[p.processKey]
}

// processes returns those that were planned for w, and any others that were
// scraped in it. Those of one worker are neighbours.
func (ss *Servers) processes(w *window.Window) []*process {
	servers, planned := ss.scraperOf(w)

	list := processList{byKey: map[processKey]*process{}}
	for _, target := range planned {
		key := processKey{target.Worker, int64(target.Rank)}
		list.add(process{processKey: key, role: target.Role, knownAs: WorkerName{target.Role, target.Worker}})
	}
	for _, s := range servers {
		ofServer := process{processKey: processKey{s.Worker, s.rank()}, role: s.Role, knownAs: s.KnownAs}
		if s.ScrapedIn(w) {
			p := list.add(ofServer)
			p.servers = append(p.servers, s)
		} else if len(planned) == 0 { // without a plan, every server is expected
			list.add(ofServer)
		}
	}

	slices.SortStableFunc(list.all, func(a, b *process) int {
		return cmp.Or(CompareRoles(a.role, b.role), CompareWorkers(a.knownAs.Worker, b.knownAs.Worker), cmp.Compare(a.rank, b.rank))
	})
	return list.all
}

// scraperOf returns the servers and the plan that count in w: ours, unless only srt-slurm has any.
func (ss *Servers) scraperOf(w *window.Window) ([]*Server, []schema.Target) {
	ours, foreign := ss.byScraper()
	ours = slices.DeleteFunc(ours, func(s *Server) bool { return !s.attempts[0] && !s.attempts[w.Attempt] })
	planned := attempts.Plan(ss.dir.Attempts.Numbered(w.Attempt).During(w.StartNS, w.EndNS)).Servers()
	scraped := func(s *Server) bool { return s.ScrapedIn(w) }

	switch {
	case slices.ContainsFunc(ours, scraped):
		return ours, planned
	case slices.ContainsFunc(foreign, scraped), len(ours) == 0 && len(planned) == 0:
		return foreign, nil
	}
	return ours, planned
}

func (p *process) brackets(w *window.Window) bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.windows[w].coverage.Brackets(w) })
}

// unscrapedAtBoundS returns the longer of the times in w before the process's first scrape and after its last, or NaN if it has none.
func (p *process) unscrapedAtBoundS(w *window.Window) float64 {
	if len(p.servers) == 0 {
		return maybe.Unknown
	}

	firstNS, lastNS := w.EndNS, w.StartNS
	for _, s := range p.servers {
		firstNS = min(firstNS, s.windows[w].coverage.fromNS)
		lastNS = max(lastNS, s.windows[w].coverage.toNS)
	}
	return float64(max(firstNS-w.StartNS, w.EndNS-lastNS, 0)) / 1e9
}

func (p *process) interleaved() bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.Interleaved })
}

// isInTotal is InTotal for a process.
func (ss *Servers) isInTotal(p *process, w *window.Window) bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return ss.InTotal(s, w.Attempt) })
}

func (p *process) name() string {
	switch {
	case p.rank > 0:
		return fmt.Sprintf("%s rank %d", p.worker, p.rank)
	case p.knownAs.Worker != p.worker:
		return p.knownAs.Worker + " at " + p.worker
	}
	return p.worker
}
