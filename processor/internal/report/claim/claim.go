// Package claim says in words what a run shows: the answers at the top of its page, and each cause once, with its
// remedy and the links to its evidence.
package claim

import (
	"cmp"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/report/table"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Limits that keep the page readable. summary.json has everything.
const (
	maxAtTop     = 3
	maxNamed     = 3 // windows or loads, in an answer
	maxListed    = 100
	maxElsewhere = 12
)

// Story is all that the page says of a run.
type Story struct {
	// Setup says what was run.
	Setup    string
	Trust    Answer
	Scaling  Answer
	Cheapest Answer

	// Findings are the claims that none of the answers has. MoreFindings counts those that were left out.
	Findings     []*Claim
	MoreFindings int
}

// Answer is one sentence, and the claims behind it.
type Answer struct {
	Lead string
	// Tone is one of the tones, or "".
	Tone   string
	Claims []*Claim
	// Further counts its claims that stand among the Findings.
	Further int
}

// The tones of an answer.
const (
	sound    = "sound"
	caveat   = "caveat"
	doubtful = "doubtful"
	unsound  = "unsound"
)

// Claim is one cause.
type Claim struct {
	// Text is sentences. Like Remedy, it has commands between backquotes.
	Text string
	// Effect says what it does to the figures, and Remedy what to do. Each is "" if there is none, or if Text tells.
	Effect string
	Remedy string
	Code   string

	Links []chart.Link
	// Elsewhere has a link for each other window or worker in which the same was seen, and MoreElsewhere counts the rest.
	Elsewhere     []chart.Link
	MoreElsewhere int

	said map[chart.Place]string
}

// note keeps what was seen at a place, for the link to it. The first at each place stays.
func (c *Claim) note(at chart.Place, sentence string) {
	if c.said == nil {
		c.said = map[chart.Place]string{}
	}
	c.said[at] = cmp.Or(c.said[at], sentence)
}

// teller has what all claims are made from.
type teller struct {
	*run.Run
	ranking    *schema.Ranking
	charts     *chart.Charts
	windows    map[string]int  // their places, by id
	overloaded map[string]bool // by id
}

// Tell takes a run, the ranking of its points by energy, and its charts.
func Tell(r *run.Run, ranking *schema.Ranking, charts *chart.Charts) *Story {
	t := &teller{Run: r, ranking: ranking, charts: charts, windows: map[string]int{}, overloaded: r.OverloadedWindows()}
	for place, w := range slices.Backward(r.Windows) {
		if w.WindowID != nil {
			t.windows[*w.WindowID] = place
		}
	}

	doubts, findings := t.causes()
	estimates, notes := t.notes()
	limits, withoutLimit := t.limits()
	story := &Story{Setup: t.setup(), Trust: t.trust(), Scaling: t.scaling(), Cheapest: t.cheapest()}

	// What is missing and what is estimated come before the least of the doubts, which is that of few requests.
	least := slices.IndexFunc(doubts, func(c *Claim) bool { return c.Code == fewRequests.codes[0] })
	if least < 0 {
		least = len(doubts)
	}
	if len(r.Windows) == 0 {
		least = 0
	}
	story.Trust.Claims = slices.Concat(doubts[:least], t.missing(), estimates, doubts[least:])
	story.Scaling.Claims = slices.Concat(limits, t.sweeps())
	if place := slices.IndexFunc(findings, func(c *Claim) bool { return c.Code == reason.RateNotSustained.Code }); place >= 0 {
		story.Scaling.Claims = append(story.Scaling.Claims, findings[place])
		findings = slices.Delete(findings, place, place+1)
	}

	var overflow []*Claim
	for _, answer := range []*Answer{&story.Trust, &story.Scaling, &story.Cheapest} {
		overflow = append(overflow, answer.trim()...)
	}
	all := slices.Concat(overflow, findings, withoutLimit, notes)
	story.Findings = all[:min(len(all), maxListed)]
	story.MoreFindings = len(all) - len(story.Findings)
	return story
}

// trim returns the claims for which the top has no room.
func (a *Answer) trim() (rest []*Claim) {
	kept := min(len(a.Claims), maxAtTop)
	rest = a.Claims[kept:]
	a.Claims = a.Claims[:kept]
	a.Further = len(rest)
	return rest
}

// placeOf takes the window and the worker of a finding.
func (t *teller) placeOf(f schema.Finding) chart.Place {
	at := chart.Place{Window: chart.NoWindow, Worker: *cmp.Or(f.Worker, new("")), GPU: t.charts.GPUNamedIn(f.Message)}
	if place, isKnown := t.windows[*cmp.Or(f.WindowID, new(""))]; isKnown {
		at.Window = place
	}
	return at
}

// link gives a claim the charts of its first place, and one for each other place.
func (t *teller) link(c *Claim, kinds []chart.Kind, first chart.Place, others ...chart.Place) *Claim {
	c.Links = t.linksTo(first, kinds)

	others = distinct.Of(append([]chart.Place{first}, others...))[1:]
	shown := others[:min(len(others), maxElsewhere)]
	for _, at := range shown {
		if links := t.linksTo(at, kinds); len(links) > 0 {
			links[0].Text = t.describe(at, first)
			links[0].Says = c.said[at]
			c.Elsewhere = append(c.Elsewhere, links[0])
		}
	}
	c.MoreElsewhere = len(others) - len(c.Elsewhere)
	return c
}

// linksTo falls back on the time for which a worker has metrics, then on the client's requests, and last on the window's row in the table.
func (t *teller) linksTo(at chart.Place, kinds []chart.Kind) []chart.Link {
	choices := [][]chart.Kind{kinds}
	if at.Worker != "" {
		choices = append(choices, []chart.Kind{chart.Coverage})
	}

	for _, choice := range append(choices, []chart.Kind{chart.ClientRequests}) {
		if links := t.charts.Links(at, choice...); len(links) > 0 {
			return links
		}
	}
	if at.Window == chart.NoWindow || table.WindowID(at.Window) == "" {
		return nil
	}
	return []chart.Link{{Text: "Its row in the table", Chart: table.WindowID(at.Window), Window: at.Window}}
}

// describe names a place by what tells it from another.
func (t *teller) describe(at, other chart.Place) string {
	var parts []string
	if subject := cmp.Or(at.GPU, at.Worker); subject != "" && (subject != cmp.Or(other.GPU, other.Worker) || at.Window == chart.NoWindow) {
		parts = append(parts, subject)
	}
	if at.Window != chart.NoWindow {
		parts = append(parts, t.Windows[at.Window].Name)
	}
	return strings.Join(parts, " in ")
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
