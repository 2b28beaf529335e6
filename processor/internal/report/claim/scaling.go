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
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// scaling says where throughput stops growing, and what limits it.
func (t *teller) scaling() Answer {
	if len(t.ranking.Points) == 0 {
		return Answer{Lead: "Unknown, without a valid window."}
	}

	answer := Answer{Lead: t.whereItStops() + " " + t.whyItStops()}
	var overloaded []string
	for _, w := range t.windowsWith(t.isOverloaded) {
		overloaded = append(overloaded, pointName(w))
	}
	if len(overloaded) > 0 {
		answer.Lead += " The servers did not keep up with " + listOrCount(overloaded) + "."
	}

	if slices.ContainsFunc(t.Summary.Limits, isFault) {
		answer.Tone = doubtful
	}
	return answer
}

func (t *teller) isOverloaded(w *run.MeasuredWindow) bool {
	return w.WindowID != nil && t.overloaded[*w.WindowID]
}

func (t *teller) whereItStops() string {
	loads := map[string][]string{} // by code
	for _, f := range t.Summary.Findings {
		if place, hasWindow := t.windows[maybe.Text(f.WindowID)]; hasWindow {
			loads[f.Code] = append(loads[f.Code], pointName(t.Windows[place]))
		}
	}
	stops := loads[reason.Plateau.Code]
	grows := loads[reason.StillScaling.Code]

	switch sweeps := len(stops) + len(grows); {
	case sweeps > 1 && len(stops) == 0:
		return fmt.Sprintf("In %d sweeps, throughput grew all the way to the highest valid load.", sweeps)
	case sweeps > 1:
		return fmt.Sprintf("Throughput stops growing in %d of %d sweeps.", len(stops), sweeps)
	case len(stops) == 1:
		return fmt.Sprintf("Throughput stops growing at %s.", stops[0])
	case len(grows) == 1:
		return fmt.Sprintf("Throughput grew all the way to %s, the highest valid load.", grows[0])
	case len(t.ranking.Points) == 1:
		return "One valid load cannot show where throughput stops growing."
	}
	return "These loads do not show where throughput stops growing."
}

func (t *teller) whyItStops() string {
	var causes []string
	loads := map[string][]string{} // by cause
	var unexplained, unknown []string
	for _, limit := range t.Summary.Limits {
		switch own := t.validLoadsOf(limit); {
		case limit.Limit != nil:
			cause := limitWords(limit)
			causes = append(causes, cause)
			loads[cause] = append(loads[cause], own...)
		case limit.LacksEvidence:
			unknown = append(unknown, own...)
		case len(limit.Workers) > 0:
			unexplained = append(unexplained, own...)
		}
	}

	var clauses []string
	for _, cause := range distinct.Of(causes) {
		clauses = append(clauses, fmt.Sprintf("at %s it is held back by %s", listOrCount(loads[cause]), cause))
	}
	switch {
	case len(clauses) > 0:
		return capitalized(reason.ListWithAnd(clauses))
	case len(unexplained) > 0:
		return fmt.Sprintf("At %s requests wait, and the metrics do not show why.", listOrCount(unexplained))
	case len(unknown) > 0:
		return fmt.Sprintf("What was recorded cannot show what holds it back at %s.", listOrCount(unknown))
	}
	return "The metrics show nothing that holds it back."
}

// validLoadsOf names the point of each of a limit's valid windows.
func (t *teller) validLoadsOf(limit schema.Limit) (loads []string) {
	for _, at := range t.validPlacesOf(limit) {
		loads = append(loads, pointName(t.Windows[at.Window]))
	}
	return loads
}

func (t *teller) validPlacesOf(limit schema.Limit) (places []chart.Place) {
	for _, id := range limit.WindowIDs {
		if place, isKnown := t.windows[id]; isKnown && t.Windows[place].Valid {
			places = append(places, chart.Place{Window: place})
		}
	}
	return places
}

func pointName(w *run.MeasuredWindow) string { return cmp.Or(maybe.Text(w.PointID), w.Name) }

// listOrCount takes a load as often as it has windows.
func listOrCount(loads []string) string {
	loads = distinct.Of(loads)
	if len(loads) > maxNamed {
		return reason.HowMany(len(loads), "load")
	}
	return reason.ListWithAnd(loads)
}

func limitWords(limit schema.Limit) string {
	if *limit.Limit == schema.LimitWorker && len(limit.Workers) > 0 {
		return "a fault of " + reason.ListWithAnd(limit.Workers)
	}
	return cmp.Or(table.LimitWords[*limit.Limit], *limit.Limit)
}

// isFault reports whether a limit is something to repair, and no choice of a configuration.
func isFault(limit schema.Limit) bool {
	return limit.Limit != nil && slices.Contains([]string{schema.LimitWorker, schema.LimitPowerCap, schema.LimitClient}, *limit.Limit)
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
// It leaves out those of windows that are not valid, and of a run without metrics, which have claims of their own.
func (t *teller) limits() (withCause, without []*Claim) {
	for _, limit := range t.Summary.Limits {
		places := t.validPlacesOf(limit)
		if len(places) == 0 || (limit.LacksEvidence && missingMetrics(t.Summary.Targets) != nil) {
			continue
		}

		c := &Claim{Text: limit.Message, Code: maybe.Text(limit.Limit)}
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
	isLimited := map[string]bool{} // by window
	for _, id := range limit.WindowIDs {
		isLimited[id] = true
	}

	var places []chart.Place
	for _, f := range t.Summary.Findings {
		if f.InLimits && f.Code == quoted.Code && isLimited[*f.WindowID] {
			at := t.placeOf(f)
			places = append(places, at)
			c.note(at, f.Message)
		}
	}

	kinds := slices.Concat(limitCharts[c.Code], causeOf(quoted.Code, false).charts, []chart.Kind{chart.Phases})
	if !isFault(limit) { // a queue shows in each request's first token
		kinds = append(kinds, chart.WindowRequests)
	}
	return t.link(c, distinct.Of(kinds), t.placeOf(quoted), places...)
}

// busiest returns the window whose numbers a limit without a cause gives.
func (t *teller) busiest(places []chart.Place) chart.Place {
	running := func(at chart.Place) float64 { return maybe.Or(t.Windows[at.Window].Figures.Value("running"), 0) }
	return slices.MaxFunc(places, func(a, b chart.Place) int { return cmp.Compare(running(a), running(b)) })
}
