package claim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	// further are sentences of other cases that the same thing explains.
	further []string
	// remedy takes the place of its reason's.
	remedy string
}

// causes tells each once. The doubts bear on trust, and come from the gravest.
func (t *teller) causes() (doubts, findings []*Claim) {
	groups := groupByCause(slices.Concat(t.problems(), t.findings()))
	groups = t.joinRestarts(groups)
	groups = append(groups, t.otherWarnings(groups)...)
	slices.SortStableFunc(groups, func(a, b *group) int { return t.gravity(b) - t.gravity(a) })

	for _, g := range groups[:min(len(groups), 2*maxListed)] {
		if g.cause.doubts || !g.told().isFinding {
			doubts = append(doubts, t.claimOf(g))
		} else {
			findings = append(findings, t.claimOf(g))
		}
	}
	return doubts, findings
}

// codeInWarning captures the code that the warning of a reason has in brackets.
var codeInWarning = regexp.MustCompile(`\(([a-z_]+)\)(?:; likewise in .*|; there are more like it)?$`)

func codeOfWarning(warning string) string {
	if found := codeInWarning.FindStringSubmatch(warning); found != nil {
		return found[1]
	}
	return ""
}

// problems returns the windows' cases of the codes that the run warns of. The others only follow from those, or say what was not measured.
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
	byKey := map[schema.Detail]*group{}
	for _, s := range cases {
		c := causeOf(s.Code, s.isOfPower)
		key := schema.Detail{Code: c.codes[0]}
		switch {
		case reason.Of(s.Code).Apart:
			key = s.Detail
		case reasonOf(s.Code) == reason.Queue: // each role's has another cause
			key.Code = s.Code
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
	outages, restarts := groupOf(groups, outage), groupOf(groups, restart)
	if outages == nil || restarts == nil {
		return groups
	}

	down := outages.told().at
	restarts.cases = slices.DeleteFunc(restarts.cases, func(s sighting) bool {
		endsIt := s.at.Worker == down.Worker && s.at.AtNS != 0 && down.Window != chart.NoWindow && t.charts.OutageEndsAt(down, s.at.AtNS)
		if endsIt {
			at := reason.Clock(float64(s.at.AtNS) / 1e9)
			outages.further = append(outages.further, fmt.Sprintf("It was down, and came back restarted at %s.", at))
			outages.remedy = reason.Restart.Remedy
		}
		return endsIt
	})
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.cases) == 0 })
}

// otherWarnings gives a group for each warning that is of no window. It adds a target's lost scrapes to the outage that they make.
func (t *teller) otherWarnings(told []*group) (groups []*group) {
	isTold := map[string]bool{}
	for _, g := range told {
		for _, s := range g.cases {
			isTold[s.Code] = true
		}
	}
	outages := groupOf(told, outage)

	for _, warning := range t.Summary.Warnings {
		code := codeOfWarning(warning)
		target, rest := t.targetOf(warning)
		at := chart.Place{Window: chart.NoWindow, Worker: t.nameOf(target)}
		isInOutage := func(s sighting) bool { return s.at.Worker == at.Worker }

		switch {
		case isTold[code]:
		case outages != nil && strings.HasPrefix(rest, "lost ") && slices.ContainsFunc(outages.cases, isInOutage):
			if isInOutage(outages.told()) {
				outages.further = append(outages.further, sentence("In all it "+rest))
			}
		default:
			detail := schema.Detail{Code: code, Message: strings.TrimSuffix(warning, " ("+code+")")}
			g := &group{cause: causeOf(code, target.Role == schema.RoleGPU), cases: []sighting{{Detail: detail, at: at}}}
			if code == "" && target.Worker == "" {
				g.cause.charts = nil
			}
			groups = append(groups, g)
		}
	}
	return groups
}

// targetOf returns the target of which a warning tells, and what it says of it. Both are empty for any other warning.
func (t *teller) targetOf(warning string) (target schema.TargetSummary, rest string) {
	for _, target := range t.Summary.Targets {
		if rest, isOwn := strings.CutPrefix(warning, target.Worker+" at "+target.URL+" "); isOwn {
			return target, rest
		}
	}
	return target, ""
}

// nameOf returns that by which the charts know a server, or "" for any other target.
func (t *teller) nameOf(target schema.TargetSummary) string {
	for _, server := range cmp.Or(t.Inventory, &run.Inventory{}).Servers {
		if server.URL == target.URL && server.Worker == target.Worker {
			_, name := server.Name()
			return name
		}
	}
	return ""
}

// gravity is higher for a cause that spoils more.
func (t *teller) gravity(g *group) int {
	const few, finding, warning, disagreement, invalidating, spoiling = 0, 1, 2, 3, 4, 5

	switch why := reason.Of(g.told().Code); {
	case why.Spoils:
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

func (t *teller) claimOf(g *group) *Claim {
	told := g.told()
	why := reasonOf(told.Code)
	c := &Claim{Code: told.Code, Effect: effectOf(why)}

	// A message may end in the reason's remedy, or in one of its own.
	seen, hasRemedy := strings.CutSuffix(told.Message, ": "+why.Remedy)
	if hasRemedy || why.Brief || (told.isFinding && !g.cause.advises) {
		c.Remedy = capitalized(cmp.Or(g.remedy, why.Remedy))
	}
	if !told.isFinding && told.at.Window != chart.NoWindow {
		seen = fmt.Sprintf("In %s, %s", t.Windows[told.at.Window].Name, seen)
	}
	c.Text = strings.Join(append([]string{sentence(seen)}, g.further...), " ")

	var places []chart.Place
	for _, s := range g.cases {
		places = append(places, s.at)
	}
	return t.link(c, t.chartsOf(g.cause, told.at), told.at, places...)
}

func (t *teller) chartsOf(c *cause, at chart.Place) []chart.Kind {
	if c != mismatch || at.Window == chart.NoWindow {
		return c.charts
	}
	for _, counted := range mismatchCharts {
		if _, differs := t.Windows[at.Window].Mismatch(counted.count); differs {
			return append([]chart.Kind{counted.chart}, c.charts...)
		}
	}
	return c.charts
}

func effectOf(why *reason.Reason) string {
	if why.Spoils {
		return "So the window is not valid."
	}

	var effects []string
	if why.Client == reason.Invalidates {
		effects = append(effects, "the client's figures are invalid")
	}
	if why.Servers == reason.Invalidates {
		effects = append(effects, "the servers' figures are invalid")
	}
	switch why.Energy {
	case reason.Invalidates:
		effects = append(effects, "the energy is invalid")
	case reason.Estimates:
		effects = append(effects, "the energy is at best an estimate")
	}

	if len(effects) == 0 {
		return ""
	}
	return "So " + reason.ListWithAnd(effects) + "."
}
