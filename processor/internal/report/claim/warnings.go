package claim

import (
	"regexp"
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/schema"
)

// codeInWarning captures the code that the warning of a reason has in brackets.
var codeInWarning = regexp.MustCompile(`\(([a-z_]+)\)(?:; likewise in .*|; there are more like it)?$`)

func codeOfWarning(warning string) string {
	if found := codeInWarning.FindStringSubmatch(warning); found != nil {
		return found[1]
	}
	return ""
}

// otherWarnings gives a group for each warning that is of no window. It adds a target's lost scrapes to the outage that they make.
func (t *teller) otherWarnings(told []*group) (groups []*group) {
	isTold := map[string]bool{}
	for _, g := range told {
		for _, s := range g.cases {
			isTold[s.Code] = true
		}
		isTold[g.gravestReason().Code] = true
	}
	outages := groupOf(told, outage)

	for _, warning := range t.Summary.Warnings {
		code := codeOfWarning(warning)
		target, rest := t.targetOf(warning)
		at := chart.Place{Window: chart.NoWindow, Worker: t.WorkerOf(target)}
		isInOutage := func(s sighting) bool { return s.at.Worker == at.Worker }

		switch {
		case isTold[code]:
		case code == reason.WindowMissing.Code && len(t.Windows) == 0: // that is among what is missing
		case outages != nil && strings.HasPrefix(rest, "lost ") && slices.ContainsFunc(outages.cases, isInOutage):
			if isInOutage(outages.told()) {
				outages.further = append(outages.further, sentence("In all it "+rest))
			}
		default:
			detail := schema.Detail{Code: code, Message: strings.Replace(warning, " ("+code+")", "", 1)}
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
