package claim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// sighting is one case of a cause.
type sighting struct {
	schema.Detail
	at        chart.Place
	isFinding bool
	isOfPower bool
}

// group is the cases that one claim tells.
type group struct {
	cause *cause
	cases []sighting
	// opening and further are sentences of other cases that the same thing explains.
	opening, further []string
	// remedy takes the place of its reason's.
	remedy string
	// countsAs may be the reason of one of those other cases, which does more harm than its own.
	countsAs *reason.Reason
}

func (g *group) gravestReason() *reason.Reason { return cmp.Or(g.countsAs, reasonOf(g.told().Code)) }

// causes tells each once. The doubts bear on trust, and come from the gravest.
// untold counts the least of very many, for which the page cannot have room.
func (t *teller) causes() (doubts, findings []*Claim, untold int) {
	groups := groupByCause(slices.Concat(t.problems(), t.findings()))
	groups = t.joinRestarts(groups)
	groups = append(groups, t.otherWarnings(groups)...)
	groups = t.joinConsequences(groups)
	slices.SortStableFunc(groups, func(a, b *group) int { return b.gravity() - a.gravity() })

	told := groups[:min(len(groups), 2*maxListed)]
	for _, g := range told {
		if g.cause.doubts || !g.told().isFinding {
			doubts = append(doubts, t.claimOf(g))
		} else {
			findings = append(findings, t.claimOf(g))
		}
	}
	return doubts, findings, len(groups) - len(told)
}

// problems returns the windows' cases of the codes that the run warns of.
// The others only follow from those, or say what was not measured.
func (t *teller) problems() (cases []sighting) {
	isWarnedOf := map[string]bool{}
	for _, warning := range t.Summary.Warnings {
		isWarnedOf[codeOfWarning(warning)] = true
	}

	for place, w := range t.Windows {
		for _, problem := range w.Problems {
			cases = append(cases, sighting{Detail: problem.Detail, at: chart.Place{Window: place, Worker: problem.Worker}})
		}
		for _, detail := range w.PowerDetails {
			at := chart.Place{Window: place, GPU: t.charts.GPUNamedIn(detail.Message)}
			cases = append(cases, sighting{Detail: detail, at: at, isOfPower: true})
		}
	}
	return slices.DeleteFunc(cases, func(s sighting) bool { return !isWarnedOf[s.Code] })
}

// findings leaves out those that a limit tells, and those of a sweep.
func (t *teller) findings() (cases []sighting) {
	for _, f := range t.Summary.Findings {
		if f.InLimits || reason.Of(f.Code).OfSweep {
			continue
		}

		at := t.placeOf(f)
		if f.Code == reason.Restart.Code && at.Window == chart.NoWindow {
			at.AtNS = t.restartOutsideWindows(at.Worker)
		}
		cases = append(cases, sighting{Detail: schema.Detail{Code: f.Code, Message: f.Message}, at: at, isFinding: true})
	}
	return cases
}

// restartOutsideWindows returns the time of a worker's first, or 0.
func (t *teller) restartOutsideWindows(worker string) int64 {
	for _, server := range cmp.Or(t.Inventory, &run.Inventory{}).Servers {
		first := slices.IndexFunc(server.Restarts, func(r run.Restart) bool { return !r.InWindow })
		if _, name := server.Name(); name == worker && first >= 0 {
			return server.Restarts[first].TimestampNS
		}
	}
	return 0
}

func groupByCause(cases []sighting) (groups []*group) {
	byKey := map[string]*group{}
	for _, s := range cases {
		c := causeOf(s.Code, s.isOfPower)
		key := c.codes[0]
		if reasonOf(s.Code) == reason.Queue { // each role's has another cause
			key = s.Code
		}

		if byKey[key] == nil {
			byKey[key] = &group{cause: c}
			groups = append(groups, byKey[key])
		}
		byKey[key].cases = append(byKey[key].cases, s)
	}
	return groups
}

// told returns the case whose message the claim has: the first of those that say the most.
func (g *group) told() sighting {
	rank := func(s sighting) int { return slices.Index(g.cause.codes, s.Code) }
	return slices.MinFunc(g.cases, func(a, b sighting) int { return rank(a) - rank(b) })
}

func groupOf(groups []*group, c *cause) *group {
	if place := slices.IndexFunc(groups, func(g *group) bool { return g.cause == c }); place >= 0 {
		return groups[place]
	}
	return nil
}

// joinRestarts tells a restart that ends an outage with it, since both mean that the server was down.
func (t *teller) joinRestarts(groups []*group) []*group {
	outages := groupOf(groups, outage)
	restarts := groupOf(groups, restart)
	if outages == nil || restarts == nil {
		return groups
	}

	down := outages.told().at
	downNS, backNS := t.charts.OutageEndingInRestart(down)
	if backNS == 0 {
		return groups
	}

	const wentDown = "%s went down after %s UTC, and was back at %s, restarted."
	outages.opening = []string{fmt.Sprintf(wentDown, down.Worker, reason.TimeOfDay(downNS), reason.TimeOfDay(backNS))}
	outages.remedy = reason.Restart.Remedy
	restarts.cases = slices.DeleteFunc(restarts.cases, func(s sighting) bool {
		isThen := time.Duration(s.at.AtNS-backNS).Abs() <= time.Millisecond
		isThatOne := s.at.Worker == down.Worker && (isThen || s.at.Window == down.Window)
		if isThatOne && s.Code == reason.TargetRestarted.Code {
			outages.countsAs = reason.TargetRestarted
		}
		return isThatOne
	})
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.cases) == 0 })
}

// gravity is higher for a cause that spoils more.
func (g *group) gravity() int {
	const (
		few = iota
		finding
		warning
		disagreement
		invalidating
		spoiling
		serverDown // it may explain the others
	)

	switch why := g.gravestReason(); {
	case len(g.opening) > 0:
		return serverDown
	case why.Spoils || why == reason.WindowMissing:
		return spoiling
	case max(why.Servers, why.Client, why.Energy) == reason.Invalidates:
		return invalidating
	case g.cause == mismatch:
		return disagreement
	case g.cause == fewRequests:
		return few
	case g.told().isFinding:
		return finding
	}
	return warning
}
