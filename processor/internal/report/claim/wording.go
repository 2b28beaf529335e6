package claim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// maxApart is the cases that a claim tells one by one, where each has a message of its own.
const maxApart = 4

// claimOf puts a group into words.
func (t *teller) claimOf(g *group) *Claim {
	told := g.told()
	why := reasonOf(told.Code)
	c := &Claim{Code: told.Code, Effect: t.effectOf(g.gravestReason(), told.at)}

	// A message may end in the reason's remedy, or in one of its own.
	if _, hadRemedy := withoutRemedy(told.Detail); hadRemedy || why.Brief || (told.isFinding && !g.cause.advises) {
		c.Remedy = capitalized(cmp.Or(g.remedy, why.Remedy))
	}

	sentences := append(slices.Clone(g.opening), t.sentenceOf(told))
	var places []chart.Place
	for _, s := range g.cases {
		places = append(places, s.at)
		c.note(s.at, t.sentenceOf(s))
		if why.Apart && s.Message != told.Message && len(sentences) < maxApart {
			sentences = distinct.Append(sentences, t.sentenceOf(s))
		}
	}
	c.Text = strings.Join(append(sentences, g.further...), " ")

	if why.Spoils && slices.ContainsFunc(places, func(at chart.Place) bool { return at.Window != told.at.Window }) {
		c.Effect = "So those windows are not valid."
	}
	return t.link(c, t.chartsOf(g.cause, told.at), told.at, places...)
}

// sentenceOf names the window, as that of a finding does already.
func (t *teller) sentenceOf(s sighting) string {
	seen, _ := withoutRemedy(s.Detail)
	if s.isFinding || s.at.Window == chart.NoWindow {
		return sentence(seen)
	}
	return sentence(fmt.Sprintf("In %s, %s", t.Windows[s.at.Window].Name, seen))
}

// hasEnergyGrade asks, of a place that has no window, whether any valid one has.
func (t *teller) hasEnergyGrade(at chart.Place, grade string) bool {
	if at.Window != chart.NoWindow {
		return t.Windows[at.Window].HasEnergyGrade(grade)
	}
	return slices.ContainsFunc(t.Windows, func(w *run.MeasuredWindow) bool { return w.Valid && w.HasEnergyGrade(grade) })
}

func withoutRemedy(detail schema.Detail) (seen string, hadRemedy bool) {
	return strings.CutSuffix(detail.Message, ": "+reasonOf(detail.Code).Remedy)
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

// effectOf tells only of a grade of energy that the place has, since the rules of the package are stricter than those of the grades.
func (t *teller) effectOf(why *reason.Reason, at chart.Place) string {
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
	switch {
	case why.Energy == reason.Invalidates && t.hasEnergyGrade(at, schema.GradeInvalid):
		effects = append(effects, "the energy is invalid")
	case why.Energy == reason.Estimates && t.hasEnergyGrade(at, schema.GradeEstimated):
		effects = append(effects, "the energy is an estimate")
	}

	if len(effects) == 0 {
		return ""
	}
	return "So " + reason.ListWithAnd(effects) + "."
}

// sentence ends a message with a full stop. It leaves any first word but an article, since that may be a name.
func sentence(message string) string {
	message = strings.TrimSuffix(message, ".")
	if first, _, _ := strings.Cut(message, " "); first == "the" || first == "a" {
		return cli.Sentence(message)
	}
	return message + "."
}

// capitalized is for a clause that begins with a word of ours.
func capitalized(clause string) string {
	if clause == "" {
		return ""
	}
	return cli.Sentence(clause)
}
