package chart

import (
	"fmt"

	"srtscope/schema"
)

// OfCampaign gives each of a ranking's first shapes its curves. limited names the latency whose limit the reader can move, or is "".
func OfCampaign(ranking *schema.Ranking, shapes int, limited string) *Plot {
	p := newPlot(ranking)
	for i, ranked := range ranking.Points {
		p.Points[i].Config = ranked.Config
	}

	colours := map[string]int{}
	for place, config := range ranking.Configurations {
		colours[config.Name] = place
	}

	type lineOwner struct {
		config string
		shape  int
	}
	earlierLines := map[lineOwner]int{}
	for _, s := range sweepsOf(ranking) {
		owner := lineOwner{s.config, s.shape}
		colour := colours[s.config]
		style := colour + earlierLines[owner]
		p.Series = append(p.Series, Series{Name: words(s.config, s.name), Colour: colour, Style: style, Points: s.points})
		earlierLines[owner]++
	}

	for shape := range shapes {
		p.addCurvesOfShape(ranking, shape, limited)
	}
	return p
}

var rankedNouns = map[string]string{schema.ByThroughput: "Throughput", schema.ByEnergy: "Energy", schema.ByCost: "Cost"}

func (p *Plot) addCurvesOfShape(ranking *schema.Ranking, shape int, limited string) {
	add := func(name string, curve Curve) {
		curve.ID = fmt.Sprintf("curve-%s-%d", name, shape)
		curve.Shape = &shape
		p.addCurve(curve)
	}

	y := throughputOf(ranking, shape)
	add("interactivity", Curve{Title: ByInteractivity.title, X: interactivity, Y: y, Frontier: true})
	againstLimit := rankedNouns[ranking.By] + " against the latency limit"
	add("limit", Curve{Title: againstLimit, X: limited, Y: ranking.Choices[shape].RankedBy, FollowsLimit: true})
	add("energy", Curve{Title: ByEnergy.title, X: energy, Y: y})
	add("cost", Curve{Title: "Cost against interactivity", X: interactivity, Y: schema.CostFigure})
}

// throughputOf returns the figure that the frontier of a shape goes by: per GPU, unless a point has throughput only in all.
func throughputOf(ranking *schema.Ranking, shape int) string {
	for _, p := range ranking.Points {
		if p.Choice == shape && p.Figures[throughput].Mean != nil && p.Figures[throughputPerGPU].Mean == nil {
			return throughput
		}
	}
	return throughputPerGPU
}
