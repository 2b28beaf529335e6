package stats

import (
	"fmt"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// problems says what is wrong with a process's metrics in w.
func (p *process) problems(w *window.Window) (problems []reason.Problem) {
	details := p.notBracketed(w)
	for _, s := range p.servers {
		details = append(details, gaps(p.name(), s, w)...)
		details = append(details, oddCounters(p.name(), s, w)...)
	}

	for _, detail := range details {
		problems = append(problems, reason.Problem{Detail: detail, Worker: p.knownAs.Worker})
	}
	return problems
}

func (p *process) notBracketed(w *window.Window) []schema.Detail {
	switch {
	case len(p.servers) == 0:
		return []schema.Detail{reason.TargetNotBracketed.Detailf("%s has no metrics for any of the window's %.1f s", p.name(), w.DurationS())}
	case !p.brackets(w):
		return []schema.Detail{reason.TargetNotBracketed.Detailf(
			"%s has metrics for only %.1f of the window's %.1f s, and none on the far side of a bound",
			p.name(), p.servers[0].windows[w].coverage.CoveredS, w.DurationS())}
	}
	return nil
}

func gaps(who string, s *Server, w *window.Window) []schema.Detail {
	coverage := s.windows[w].coverage
	intervalS := s.intervalS(w.EndNS)
	if coverage.LongestS <= MaxGapIntervals*intervalS {
		return nil
	}
	return []schema.Detail{reason.ScrapeGap.Detailf("%s has no scrape for %.1f s, from %s; its interval is %.3g s",
		who, coverage.LongestS, timeIn(w, coverage.LongestFromNS), intervalS)}
}

// oddCounters tells why a server's counters did not just rise. One cause explains all, so it gives only the first that holds.
func oddCounters(who string, s *Server, w *window.Window) []schema.Detail {
	switch seen := s.windows[w]; {
	case s.Interleaved && s.Role == schema.RoleFrontend:
		return []schema.Detail{reason.FrontendInterleaved.Detailf("%s may be nginx: its counters go back and forth", who)}
	case s.Interleaved:
		const inTurn = "the counters of %s go back and forth, as when several processes answer in turn"
		return []schema.Detail{reason.WorkerInterleaved.Detailf(inTurn, who)}
	case seen.restarts > 0:
		return []schema.Detail{reason.TargetRestarted.Detailf("%s restarted: its counters fell in %s, first %s",
			who, reason.HowMany(int(seen.restarts), "scrape"), timeIn(w, seen.firstRestartNS))}
	default:
		return seen.odditiesOf(who)
	}
}

// timeIn says when something was, for a message about a window.
func timeIn(w *window.Window, ns int64) string {
	if ns < w.StartNS {
		return fmt.Sprintf("%.1f s before the window", float64(w.StartNS-ns)/1e9)
	}
	return fmt.Sprintf("%.1f s into the window", float64(ns-w.StartNS)/1e9)
}
