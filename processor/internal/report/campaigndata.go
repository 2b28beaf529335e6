package report

import (
	"slices"

	"srtscope/processor/internal/analysis/decide"
	"srtscope/processor/internal/report/chart"
	"srtscope/schema"
)

// campaignData is what the page's script reads. It looks choices up, and computes no statistics.
type campaignData struct {
	Plot *chart.Plot `json:"plot"`
	// Given has each shape's outcome under the limits of the command line, and Meets says which points meet those.
	Given []outcome `json:"given"`
	Meets []bool    `json:"meets"`
	// Shown are the figures by which a choice is summed up.
	Shown  []string       `json:"shown"`
	Limits []movableLimit `json:"limits"`
}

// movableLimit is a decide.MovableLimit. Its times are in seconds.
type movableLimit struct {
	Figure   string        `json:"figure"`
	Prefix   string        `json:"prefix"`
	Given    chart.Exact   `json:"given"`
	Fixed    []string      `json:"fixed"`
	MetFrom  []chart.Exact `json:"metFrom"`
	Outcomes [][]outcome   `json:"outcomes"`
}

// outcome is a decide.Outcome.
type outcome struct {
	From   float64  `json:"from"`
	Winner int      `json:"winner"`
	Answer string   `json:"answer"`
	Notes  []string `json:"notes,omitempty"`
}

// newCampaignData offers the limits on further latencies while there is room for their outcomes. The first can always be moved.
func newCampaignData(d *decide.Decision, shapes, room int) campaignData {
	data := campaignData{Meets: []bool{}, Limits: []movableLimit{}}
	for _, f := range d.Figures {
		data.Shown = append(data.Shown, f.Name)
	}
	for _, p := range d.Points {
		data.Meets = append(data.Meets, p.MeetsSLO)
	}
	for shape, choice := range d.Choices[:shapes] {
		winner := slices.IndexFunc(d.Points, func(p schema.RankedPoint) bool { return p.Best && p.Choice == shape })
		data.Given = append(data.Given, outcome{Winner: winner, Answer: choice.Answer, Notes: choice.Notes})
	}

	outcomes := 0
	for _, movable := range d.Movable {
		limit, count := newMovableLimit(movable, shapes, room)
		if outcomes == 0 || outcomes+count <= room {
			data.Limits = append(data.Limits, limit)
			outcomes += count
		}
	}

	limited := ""
	if len(data.Limits) > 0 {
		limited = data.Limits[0].Figure
	}
	data.Plot = chart.OfCampaign(d.Ranking, shapes, limited)
	return data
}

// winners marks the points that are the choice under some limit, by their places.
func (d campaignData) winners() map[int]bool {
	outcomes := slices.Clone(d.Given)
	for _, limit := range d.Limits {
		outcomes = append(outcomes, slices.Concat(limit.Outcomes...)...)
	}

	winners := map[int]bool{}
	for _, o := range outcomes {
		winners[o.Winner] = true
	}
	return winners
}

// newMovableLimit also counts its outcomes. Where those exceed the room, it leaves out their notes.
func newMovableLimit(m decide.MovableLimit, shapes, room int) (limit movableLimit, count int) {
	limit = movableLimit{Figure: m.Figure, Prefix: m.Prefix, Given: chart.Exact(m.GivenS), Fixed: append([]string{}, m.Fixed...)}
	for _, fromS := range m.MetFromS {
		limit.MetFrom = append(limit.MetFrom, chart.Exact(fromS))
	}
	for _, ofShape := range m.Outcomes[:shapes] {
		count += len(ofShape)
	}

	for _, ofShape := range m.Outcomes[:shapes] {
		var outcomes []outcome
		for _, o := range ofShape {
			if count > room {
				o.Notes = nil
			}
			outcomes = append(outcomes, outcome{From: o.FromS, Winner: o.Winner, Answer: o.Answer, Notes: o.Notes})
		}
		limit.Outcomes = append(limit.Outcomes, slices.CompactFunc(outcomes, readAlike))
	}
	return limit, count
}

func readAlike(a, b outcome) bool {
	return a.Winner == b.Winner && a.Answer == b.Answer && slices.Equal(a.Notes, b.Notes)
}
