package load

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// process is one rank of one worker, which must cover a window. It may have
// several endpoints: a requeued job moves it, and the scraper may search for its path.
type process struct {
	role, worker string
	rank         int64
	servers      []*Server // those with scrapes around the window
}

// Problem is a reason why a window's metrics are not valid.
type Problem struct {
	schema.Detail
	Worker string // "" if it is the whole run's
}

var roleOrder = []string{schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg}

// CompareRoles orders roles as a request passes them.
func CompareRoles(a, b string) int {
	return cmp.Or(slices.Index(roleOrder, a)-slices.Index(roleOrder, b), cmp.Compare(a, b))
}

// CompareWorkers orders the workers of a role, so that decode-10 follows decode-9.
func CompareWorkers(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }

// processes returns those that were planned for w, and any others that were scraped in it.
func (t *Tracker) processes(w *sweep.Window) (all []*process) {
	type key struct {
		worker string
		rank   int64
	}
	byKey := map[key]*process{}
	add := func(role, worker string, rank int64) *process {
		k := key{worker, rank}
		if byKey[k] == nil {
			byKey[k] = &process{role: role, worker: worker, rank: rank}
			all = append(all, byKey[k])
		}
		return byKey[k]
	}

	servers, planned := t.from(false), t.planned(w)
	scraped := func(s *Server) bool { return s.windows[w] != nil }
	if foreign := t.from(true); !slices.ContainsFunc(servers, scraped) && (slices.ContainsFunc(foreign, scraped) || len(servers)+len(planned) == 0) {
		servers, planned = foreign, nil
	}
	for _, target := range planned {
		add(target.Role, target.Worker, int64(target.Rank))
	}
	for _, s := range servers {
		if scraped(s) || len(planned) == 0 {
			if p := add(s.Role, s.Worker, *cmp.Or(s.Rank, new(int64))); scraped(s) {
				p.servers = append(p.servers, s)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *process) int {
		return cmp.Or(CompareRoles(a.role, b.role), CompareWorkers(a.worker, b.worker), cmp.Compare(a.rank, b.rank))
	})
	return all
}

// planned returns the targets of the runs that were going during w, or of all if none was.
func (t *Tracker) planned(w *sweep.Window) (targets []schema.Target) {
	for _, run := range t.dir.Runs {
		if run.StartedNS < w.EndNS && (run.StoppedNS == nil || *run.StoppedNS > w.StartNS) {
			targets = append(targets, run.Plan.Targets...)
		}
	}
	if targets == nil {
		return t.dir.Planned()
	}
	return targets
}

func (p *process) brackets(w *sweep.Window) bool {
	return slices.ContainsFunc(p.servers, func(s *Server) bool { return s.windows[w].brackets() })
}

func (t *Tracker) problems(p *process, w *sweep.Window) (problems []Problem) {
	name := p.worker
	if p.rank > 0 {
		name += fmt.Sprintf(" rank %d", p.rank)
	}
	add := func(code, format string, args ...any) {
		problems = append(problems, Problem{schema.Detail{Code: code, Message: name + " " + fmt.Sprintf(format, args...)}, p.worker})
	}
	into := func(ns int64) float64 { return float64(ns-w.StartNS) / 1e9 }

	if len(p.servers) == 0 {
		add(schema.MetricsNotBracketed, "has no metrics for any of the window's %.1f s", w.DurationS())
	} else if !p.brackets(w) {
		add(schema.MetricsNotBracketed, "has metrics for only %.1f of the window's %.1f s, and none on the far side of a bound",
			p.servers[0].windows[w].coveredS, w.DurationS())
	}
	for _, s := range p.servers {
		stats := s.windows[w]
		if interval := t.IntervalS(s, w.EndNS); stats.gapS > maxGap*interval {
			add(schema.MetricsGap, "has no scrape for %.1f s, from %.1f s into the window; its interval is %.3g s", stats.gapS, into(stats.gapNS), interval)
		}
		if s.Interleaved {
			add(schema.MetricsInterleaved, "may be nginx: its counters go back and forth")
		} else if stats.restarts > 0 {
			add(schema.MetricsRestart, "restarted: its counters fell in %d scrapes, first %.1f s into the window", stats.restarts, into(stats.restartNS))
		}
	}
	return problems
}
