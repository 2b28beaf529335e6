package report

import (
	"bytes"
	"io"
	"slices"

	"srtscope/internal/buildinfo"
	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/processor/internal/analysis/decide"
	"srtscope/processor/internal/report/chart"
	"srtscope/processor/internal/report/table"
	"srtscope/schema"
)

// Limits that keep the page of 100 runs under 5 MB. `best --json` and `compare --json` have everything.
const (
	maxBytes  = 4_900_000
	maxShapes = 20
	maxListed = 100

	// A page has room for so many rows in a table, and outcomes of moved limits. That is halved until the page fits.
	mostRoom  = 2000
	leastRoom = 125
)

// Campaign is the decision on some configurations.
type Campaign struct {
	*decide.Decision
	Prices decide.Prices
	// Comparison is nil if there is only one configuration.
	Comparison *schema.Comparison
}

// campaignView is what campaign.html shows.
type campaignView struct {
	Campaign
	Name         string
	SimulatedTag string
	Program      schema.Program
	Setup        string
	// These two are "" without a comparison.
	Differences, Verdicts string

	Shapes []shapeView
	// OtherChoices are those of the shapes for which the page has no room.
	OtherChoices []schema.Choice

	Changes, Settings, Runs *table.Table
	NotCompared, Doubts     listed

	Data campaignData
}

// shapeView is the points that did the same work, among which one is chosen.
type shapeView struct {
	schema.Choice
	Place  int
	Curves []chart.Curve
	Points *table.Table
}

// listed is the first of many sentences.
type listed struct {
	Shown []string
	More  int
}

func firstOf(items []string) listed {
	items = distinct.Of(items)
	shown := min(len(items), maxListed)
	return listed{Shown: items[:shown], More: len(items) - shown}
}

// WriteCampaign renders the page of a campaign.
func WriteCampaign(w io.Writer, c Campaign) error {
	for room := mostRoom; ; room /= 2 {
		var page bytes.Buffer
		if err := pages.ExecuteTemplate(&page, "campaign.html", c.view(room)); err != nil {
			return err
		}
		if page.Len() <= maxBytes || room <= leastRoom {
			_, err := page.WriteTo(w)
			return err
		}
	}
}

func (c Campaign) view(room int) *campaignView {
	shapes := min(len(c.Choices), maxShapes)
	v := &campaignView{
		Campaign:     c,
		Name:         c.name(),
		SimulatedTag: cli.SimulatedWordsOf(c.Configurations...),
		Program:      buildinfo.Program("srt-process"),
		Setup:        c.setup(),
		OtherChoices: c.Choices[shapes:],
		Runs:         table.Runs(c.Configurations),
		Doubts:       firstOf(c.Warnings),
		Data:         newCampaignData(c.Decision, shapes, room),
	}

	winners := v.Data.winners()
	for place, choice := range c.Choices[:shapes] {
		isOfOtherShape := func(curve chart.Curve) bool { return *curve.Shape != place }
		v.Shapes = append(v.Shapes, shapeView{
			Choice: choice,
			Place:  place,
			Curves: slices.DeleteFunc(slices.Clone(v.Data.Plot.Curves), isOfOtherShape),
			Points: table.Points(c.Ranking, place, room/shapes, winners),
		})
	}
	if c.Comparison != nil {
		v.addComparison(room)
	}
	return v
}

func (v *campaignView) addComparison(room int) {
	v.Differences = differences(v.Comparison)
	v.Verdicts = verdicts(v.Comparison)
	v.Changes = table.Changes(v.Comparison, room)
	v.Settings = table.DifferingSettings(v.Comparison, room)
	v.Doubts = firstOf(slices.Concat(v.Warnings, v.Comparison.Warnings))

	var messages []string
	for _, point := range v.Comparison.NotCompared {
		messages = append(messages, point.Message)
	}
	v.NotCompared = firstOf(messages)
}
