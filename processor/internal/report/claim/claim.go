// Package claim says in words what a run shows: the answers at the top of its page, and each cause once, with its
// remedy and the links to its evidence.
package claim

import (
	"cmp"
	"slices"

	"srtscope/internal/reason"
	"srtscope/processor/internal/report/chart"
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

	doubts, findings, untold := t.causes()
	estimates, notes := t.notes()
	limits, withoutLimit := t.limits()
	story := &Story{Setup: t.setup(), Trust: t.trust(), Scaling: t.scaling(), Cheapest: t.cheapest()}

	graver, lesser := t.splitDoubts(doubts)
	story.Trust.Claims = slices.Concat(graver, t.missing(), estimates, lesser)
	story.Scaling.Claims = slices.Concat(limits, t.sweeps())
	if place := placeOfCode(findings, reason.RateNotSustained); place >= 0 {
		story.Scaling.Claims = append(story.Scaling.Claims, findings[place])
		findings = slices.Delete(findings, place, place+1)
	}

	var overflow []*Claim
	for _, answer := range []*Answer{&story.Trust, &story.Scaling, &story.Cheapest} {
		overflow = append(overflow, answer.trim()...)
	}
	all := slices.Concat(overflow, findings, withoutLimit, notes)
	story.Findings = all[:min(len(all), maxListed)]
	story.MoreFindings = len(all) - len(story.Findings) + untold
	return story
}

// splitDoubts returns those that come before what is missing and what is estimated, and those that come after.
func (t *teller) splitDoubts(doubts []*Claim) (graver, lesser []*Claim) {
	if len(t.Windows) == 0 {
		return nil, doubts
	}
	if place := placeOfCode(doubts, reason.FewRequests); place >= 0 {
		return doubts[:place], doubts[place:]
	}
	return doubts, nil
}

// placeOfCode returns that of the first claim of a reason, or -1.
func placeOfCode(claims []*Claim, why *reason.Reason) int {
	return slices.IndexFunc(claims, func(c *Claim) bool { return c.Code == why.Code })
}

// trim returns the claims for which the top has no room.
func (a *Answer) trim() (rest []*Claim) {
	kept := min(len(a.Claims), maxAtTop)
	rest = a.Claims[kept:]
	a.Claims = a.Claims[:kept]
	a.Further = len(rest)
	return rest
}
