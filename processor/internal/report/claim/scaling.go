package claim

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/report/table"
	"srtscope/schema"
)

// scaling says where throughput stops growing, and what limits it.
func (t *teller) scaling() Answer {
	if len(t.ranking.Points) == 0 {
		return Answer{Lead: "Unknown, without a valid window."}
	}
	return Answer{Lead: t.whereItStops() + " " + t.whyItStops()}
}

func (t *teller) whereItStops() string {
	loads := map[string][]string{} // by code
	for _, f := range t.Summary.Findings {
		if at := t.placeOf(f); reason.Of(f.Code).OfSweep && at.Window != chart.NoWindow {
			w := t.Windows[at.Window]
			loads[f.Code] = distinct.Append(loads[f.Code], *cmp.Or(w.PointID, &w.Name))
		}
	}
	stops := reason.ListWithAnd(loads[reason.Plateau.Code])
	grows := reason.ListWithAnd(loads[reason.StillScaling.Code])

	switch {
	case stops != "" && grows != "":
		return fmt.Sprintf("Throughput stops growing at %s, and still grows at %s.", stops, grows)
	case stops != "":
		return fmt.Sprintf("Throughput stops growing at %s.", stops)
	case grows != "":
		return fmt.Sprintf("Throughput still grows at %s, the highest valid load.", grows)
	case len(t.ranking.Points) == 1:
		return "One load cannot show where throughput stops growing."
	}
	return "These loads do not show where throughput stops growing."
}

func (t *teller) whyItStops() string {
	var named []string
	for _, limit := range t.Summary.Limits {
		if limit.Limit != nil {
			named = distinct.Append(named, limitWords(limit))
		}
	}
	isUnexplained := func(l schema.Limit) bool { return len(l.Workers) > 0 }
	hasEvidence := func(l schema.Limit) bool { return !l.LacksEvidence }

	switch {
	case len(named) == 1:
		return "It is held back by " + named[0] + "."
	case len(named) > 1:
		return "It is held back by " + reason.ListWithAnd(named) + ", at different loads."
	case slices.ContainsFunc(t.Summary.Limits, isUnexplained):
		return "Requests wait, and the metrics do not show why."
	case slices.ContainsFunc(t.Summary.Limits, hasEvidence):
		return "The metrics show nothing that holds it back."
	}
	return "What was recorded cannot show what holds it back."
}

func limitWords(limit schema.Limit) string {
	if *limit.Limit == schema.LimitWorker && len(limit.Workers) > 0 {
		return reason.ListWithAnd(limit.Workers)
	}
	return cmp.Or(table.LimitWords[*limit.Limit], *limit.Limit)
}

// sweeps tells where each stops growing, or that it does not.
func (t *teller) sweeps() (claims []*Claim) {
	for _, f := range t.Summary.Findings {
		if !reason.Of(f.Code).OfSweep {
			continue
		}

		c := &Claim{Text: f.Message, Code: f.Code}
		if f.Code == reason.Plateau.Code {
			c.Remedy = capitalized(reason.Plateau.Remedy)
		}
		claims = append(claims, t.link(c, []chart.Kind{chart.ByConcurrency, chart.ByRate, chart.ByInteractivity}, t.placeOf(f)))
	}
	return claims
}

// limits tells those that have a cause apart from those that say why there is none.
// It leaves out a window's that is not valid, which has a claim of its own.
func (t *teller) limits() (withCause, without []*Claim) {
	for _, limit := range t.Summary.Limits {
		var places []chart.Place
		for _, id := range limit.WindowIDs {
			if place, isKnown := t.windows[id]; isKnown && t.Windows[place].Valid {
				places = append(places, chart.Place{Window: place})
			}
		}
		if len(places) == 0 {
			continue
		}

		c := &Claim{Text: limit.Message, Code: *cmp.Or(limit.Limit, new(""))}
		quoted := slices.IndexFunc(t.Summary.Findings, func(f schema.Finding) bool { return f.InLimits && f.Message == limit.Message })
		if quoted >= 0 {
			withCause = append(withCause, t.linkLimit(c, limit, t.Summary.Findings[quoted]))
		} else {
			kinds := []chart.Kind{chart.Running, chart.Waiting, chart.KVUsage, chart.Phases}
			without = append(without, t.link(c, kinds, t.busiest(places), places...))
		}
	}
	return withCause, without
}

// linkLimit takes the finding that the limit's sentence quotes.
func (t *teller) linkLimit(c *Claim, limit schema.Limit, quoted schema.Finding) *Claim {
	var places []chart.Place
	for _, f := range t.Summary.Findings {
		if f.InLimits && f.Code == quoted.Code && slices.Contains(limit.WindowIDs, *f.WindowID) {
			places = append(places, t.placeOf(f))
		}
	}

	kinds := slices.Concat(limitCharts[c.Code], causeOf(quoted.Code, false).charts, []chart.Kind{chart.Phases, chart.WindowRequests})
	return t.link(c, distinct.Of(kinds), t.placeOf(quoted), places...)
}

// busiest returns the window whose numbers a limit without a cause gives.
func (t *teller) busiest(places []chart.Place) chart.Place {
	running := func(at chart.Place) float64 { return maybe.Or(t.Windows[at.Window].Figures.Value("running"), 0) }
	return slices.MaxFunc(places, func(a, b chart.Place) int { return cmp.Compare(running(a), running(b)) })
}
