package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// spareFigures are shown where there is room, beside those that decide. The first has the most claim to it.
var spareFigures = []string{
	"output_tokens_per_s_per_gpu",
	"interactivity_tokens_per_s",
	"joules_per_output_token",
	"client_ttft_p99_s",
	"output_tokens_per_s",
}

// shortHeaders take the place of titles that would make a column too wide.
var shortHeaders = map[string]string{
	"output_tokens_per_s":         "TOKENS/S",
	"output_tokens_per_s_per_gpu": "TOKENS/S/GPU",
	"interactivity_tokens_per_s":  "PER USER",
	"joules_per_output_token":     "J/TOKEN",
	schema.CostFigure:             "COST/M",
}

func rankingDocument(r *schema.Ranking) *cli.Document {
	doc := &cli.Document{}
	cells := newFigureCells(r.Figures)

	byChoice := make([][]schema.RankedPoint, len(r.Choices))
	for _, p := range r.Points {
		byChoice[p.Choice] = append(byChoice[p.Choice], p)
	}

	var answers []string
	for i, choice := range r.Choices {
		answers = append(answers, choice.Answer)
		points := byChoice[i]
		if len(points) == 0 {
			continue
		}

		doc.Heading(rankingHeading(r, choice, points, cells))
		shown := worthShowing(points)
		doc.Grid(pointsGrid(shown, r.SLO, choice.RankedBy, cells))
		if hidden := len(points) - len(shown); hidden > 0 {
			doc.Paragraph(fmt.Sprintf("--json has the other %s.", reason.HowMany(hidden, "point")))
		}
		doc.Paragraph(choice.Notes...)
	}

	doc.Paragraph(r.Notes...)
	doc.Paragraph(rankingLegend(r, cells)...)
	doc.List("Warnings", firstFew(r.Warnings))
	doc.Answers(answers...)
	return doc
}

func rankingHeading(r *schema.Ranking, choice schema.Choice, points []schema.RankedPoint, cells *figureCells) string {
	hasPoint := map[string]bool{}
	for _, p := range points {
		hasPoint[p.Config] = true
	}
	configs := slices.DeleteFunc(slices.Clone(r.Configurations), func(config schema.Configuration) bool { return !hasPoint[config.Name] })
	mark := inBrackets(cli.SimulatedWordsOf(configs...))

	count := reason.HowMany(len(points), "point")
	heading := fmt.Sprintf("%s with %s%s, by %s", count, choice.Shape, mark, cells.figures[choice.RankedBy].Title)

	var limits []string
	for _, limit := range r.SLO {
		limits = append(limits, limit.Text)
	}
	if len(limits) > 0 {
		heading += ", within " + strings.Join(limits, " and ")
	}
	return heading
}

// worthShowing returns, of many points, the first few and then those of the frontier.
func worthShowing(points []schema.RankedPoint) (shown []schema.RankedPoint) {
	for i, p := range points {
		if i < maxListed || (p.Frontier && len(shown) < 2*maxListed) {
			shown = append(shown, p)
		}
	}
	return shown
}

func pointsGrid(points []schema.RankedPoint, limits []schema.SLOLimit, rankedBy string, cells *figureCells) *cli.Grid {
	deciding := decidingFigures(points, limits, rankedBy)
	asked := slices.Clone(deciding)
	if cells.isPriced() {
		asked = distinct.Append(asked, schema.CostFigure)
	}
	figures := slices.Clone(asked)
	for _, name := range spareFigures {
		if slices.ContainsFunc(points, func(p schema.RankedPoint) bool { return p.Figures[name].Grade != nil }) {
			figures = distinct.Append(figures, name)
		}
	}

	grid := &cli.Grid{Header: []string{"POINT", "N"}}
	for i, name := range figures {
		switch {
		case i >= len(asked):
			grid.Spare = slices.Insert(grid.Spare, 0, len(grid.Header))
		case i > 0:
			grid.Wanted = slices.Insert(grid.Wanted, 0, len(grid.Header))
		}
		grid.Header = append(grid.Header, cmp.Or(shortHeaders[name], strings.ToUpper(cells.figures[name].Title)))
	}
	grid.Header = append(grid.Header, "NOTE")

	for _, p := range points {
		row := []string{p.Config + " at " + p.Name, strconv.Itoa(p.Repeats)}
		for _, name := range deciding {
			row = append(row, cells.withSpread(name, p.Figures[name], p.Repeats)+missMark(p, name, limits))
		}
		for _, name := range figures[len(deciding):] {
			row = append(row, cells.mean(name, p.Figures[name]))
		}
		grid.Row(append(row, pointNote(p))...)
	}
	return grid
}

// decidingFigures has the limits that are missed before the others, since the last columns may find no room.
func decidingFigures(points []schema.RankedPoint, limits []schema.SLOLimit, rankedBy string) []string {
	figures := []string{rankedBy}
	for _, limit := range limits {
		if slices.ContainsFunc(points, func(p schema.RankedPoint) bool { return slices.Contains(p.Misses, limit.Text) }) {
			figures = distinct.Append(figures, limit.Figure)
		}
	}
	for _, limit := range limits {
		figures = distinct.Append(figures, limit.Figure)
	}
	return figures
}

func missMark(p schema.RankedPoint, figure string, limits []schema.SLOLimit) string {
	for _, limit := range limits {
		if limit.Figure == figure && slices.Contains(p.Misses, limit.Text) {
			return " !"
		}
	}
	return ""
}

func pointNote(p schema.RankedPoint) string {
	var notes []string
	if p.Best {
		notes = append(notes, "best")
	}
	if !p.MeetsSLO {
		notes = append(notes, "misses")
	}
	if p.Frontier {
		notes = append(notes, "frontier")
	}
	return strings.Join(notes, ", ")
}

func rankingLegend(r *schema.Ranking, cells *figureCells) (sentences []string) {
	if len(r.Points) == 0 {
		return nil
	}

	sentences = append([]string{"N counts the repeats. Tokens are output tokens."}, cells.legend()...)
	if cells.isPriced() {
		sentences = append(sentences, "COST/M is that of a million tokens.")
	}
	if slices.ContainsFunc(r.Points, func(p schema.RankedPoint) bool { return !p.MeetsSLO }) {
		sentences = append(sentences, "! marks a figure that misses its limit.")
	}
	if slices.ContainsFunc(r.Points, func(p schema.RankedPoint) bool { return p.Frontier }) {
		sentences = append(sentences, "A point is on the frontier if no other has both more throughput and more tokens/s PER USER.")
	}
	if len(r.Configurations) > 1 && eachHasOneRun(r.Configurations) {
		sentences = append(sentences, repeatsHint)
	}
	return sentences
}
