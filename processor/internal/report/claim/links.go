package claim

import (
	"cmp"
	"strings"

	"srtscope/internal/distinct"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/report/table"
	"srtscope/schema"
)

// placeOf takes the window and the worker of a finding.
func (t *teller) placeOf(f schema.Finding) chart.Place {
	at := chart.Place{Window: chart.NoWindow, Worker: maybe.Text(f.Worker), GPU: t.charts.GPUNamedIn(f.Message)}
	if place, isKnown := t.windows[maybe.Text(f.WindowID)]; isKnown {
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

// linksTo falls back on the time for which a worker has metrics, then on the client's requests,
// and last on the window's row in the table.
func (t *teller) linksTo(at chart.Place, kinds []chart.Kind) []chart.Link {
	links := t.charts.Links(at, kinds...)
	if len(links) == 0 && at.Worker != "" {
		links = t.charts.Links(at, chart.Coverage)
	}
	if len(links) == 0 {
		links = t.charts.Links(at, chart.ClientRequests)
	}
	if len(links) > 0 {
		return links
	}

	if at.Window == chart.NoWindow || table.WindowID(at.Window) == "" {
		return nil
	}
	return []chart.Link{{Text: "Its row in the table", Chart: table.WindowID(at.Window), Window: at.Window}}
}

// describe names a place by what tells it from another.
func (t *teller) describe(at, other chart.Place) string {
	var parts []string
	subject := cmp.Or(at.GPU, at.Worker)
	isOtherSubject := subject != cmp.Or(other.GPU, other.Worker)
	if subject != "" && (isOtherSubject || at.Window == chart.NoWindow) {
		parts = append(parts, subject)
	}
	if at.Window != chart.NoWindow {
		parts = append(parts, t.Windows[at.Window].Name)
	}
	return strings.Join(parts, " in ")
}
