package main

import (
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/schema"
)

func comparisonDocument(c *schema.Comparison) *cli.Document {
	doc := &cli.Document{}
	cells := newFigureCells(c.Figures)
	base := c.Configurations[0]

	shown := ofComparedPoints(c)
	changes := map[string][]schema.FigureChange{}
	for _, change := range shown {
		changes[change.Config] = append(changes[change.Config], change)
	}
	for _, other := range c.Configurations[1:] {
		mark := inBrackets(cli.SimulatedWordsOf(other, base))
		doc.Heading(fmt.Sprintf("%s against %s%s%s", other.Name, base.Name, mark, runCounts(other, base)))
		if len(changes[other.Name]) == 0 {
			doc.Paragraph("They have no valid point in common.")
		} else {
			doc.Grid(changesGrid(changes[other.Name], base.Name, cells))
		}
	}
	doc.Paragraph(c.Notes...)
	doc.Paragraph(append(cells.legend(), verdictLegend(shown, c.Configurations)...)...)

	doc.List("Not compared", firstFew(slices.Concat(uncomparedPoints(c), uncomparedFigures(shown, base.Name, cells))))
	addSettings(doc, c)
	doc.List("Warnings", firstFew(c.Warnings))
	if len(c.Failures) > 0 && !strings.Contains(c.Answer, c.Failures[0]) {
		doc.List("Failures", firstFew(c.Failures))
	}
	doc.Answers(c.Answer)
	return doc
}

// ofComparedPoints leaves out the changes of a point that a side has no valid repeat of, since one line tells of that.
func ofComparedPoints(c *schema.Comparison) []schema.FigureChange {
	type key struct{ config, point string }

	uncompared := map[key]bool{}
	for _, p := range c.NotCompared {
		uncompared[key{p.Config, p.Name}] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Changes), func(change schema.FigureChange) bool {
		return uncompared[key{change.Config, change.Name}]
	})
}

// runCounts shows what a glob has matched.
func runCounts(other, base schema.Configuration) string {
	if len(other.Runs) == 1 && len(base.Runs) == 1 {
		return ""
	}
	return fmt.Sprintf(": %s against %d", reason.HowMany(len(other.Runs), "run"), len(base.Runs))
}

// changesGrid takes those of one configuration.
func changesGrid(changes []schema.FigureChange, baseName string, cells *figureCells) *cli.Grid {
	const longestName = 20

	names := []string{shortened(baseName, longestName), shortened(changes[0].Config, longestName)}
	if names[0] == names[1] {
		names = []string{"FIRST", "OTHER"}
	}
	grid := &cli.Grid{Header: []string{"POINT", names[0], names[1], "CHANGE", "VERDICT"}}

	for len(changes) > 0 {
		count := slices.IndexFunc(changes, func(c schema.FigureChange) bool { return c.Name != changes[0].Name })
		if count < 0 {
			count = len(changes)
		}
		addPoint(grid, changes[:count], cells)
		changes = changes[count:]
	}
	return grid
}

// addPoint takes the changes of one point.
func addPoint(grid *cli.Grid, changes []schema.FigureChange, cells *figureCells) {
	var baseRepeats, otherRepeats int
	for _, c := range changes {
		baseRepeats = max(baseRepeats, c.Base.N)
		otherRepeats = max(otherRepeats, c.Other.N)
	}
	grid.TitleRow(changes[0].Name, reason.HowMany(baseRepeats, "repeat"), reason.HowMany(otherRepeats, "repeat"))

	for _, c := range changes {
		base := cells.withSpread(c.Figure, c.Base, baseRepeats)
		other := cells.withSpread(c.Figure, c.Other, otherRepeats)
		grid.Row(cells.figures[c.Figure].Title, base, other, cli.Change(c.ChangePercent), verdictText(c))
	}
}

func verdictText(c schema.FigureChange) string {
	text := cli.Verdict(c.Verdict)
	if c.PValue != nil {
		text += " (" + cli.PValue(*c.PValue) + ")"
	}
	if c.FailsGate {
		text += " FAILS"
	}
	return text
}

func verdictLegend(changes []schema.FigureChange, configs []schema.Configuration) (sentences []string) {
	verdicts := map[string]bool{}
	for _, c := range changes {
		verdicts[c.Verdict] = true
	}

	if verdicts[schema.VerdictUntested] {
		sentences = append(sentences, "A test takes two repeats on each side.")
		if eachHasOneRun(configs) {
			sentences = append(sentences, repeatsHint)
		}
	}
	if verdicts[schema.VerdictBetter] || verdicts[schema.VerdictWorse] {
		sentences = append(sentences, "Of figures that did not change, one in twenty is called better or worse by chance.")
	}
	return sentences
}

// uncomparedPoints has each message once, and none that stands among the gate's failures.
func uncomparedPoints(c *schema.Comparison) (items []string) {
	told := map[string]bool{}
	for _, failure := range c.Failures {
		told[failure] = true
	}

	for _, point := range c.NotCompared {
		if !told[point.Message] {
			items = append(items, point.Message)
		}
		told[point.Message] = true
	}
	return items
}

// uncomparedFigures tells each cause once, with its figures and points.
func uncomparedFigures(changes []schema.FigureChange, baseName string, cells *figureCells) (items []string) {
	var causes []string
	titles := map[string][]string{} // by cause
	points := map[string][]string{}
	add := func(change schema.FigureChange, config, problem string) {
		if problem == "" {
			return
		}
		cause := fmt.Sprintf("in %s, %s", config, problem)
		causes = distinct.Append(causes, cause)
		titles[cause] = distinct.Append(titles[cause], cells.figures[change.Figure].Title)
		points[cause] = distinct.Append(points[cause], change.Name)
	}
	for _, change := range changes {
		if change.Base.Problem == change.Other.Problem {
			add(change, baseName+" and "+change.Config, change.Base.Problem)
		} else {
			add(change, baseName, change.Base.Problem)
			add(change, change.Config, change.Other.Problem)
		}
	}

	for _, cause := range causes {
		items = append(items, fmt.Sprintf("%s at %s: %s", reason.ListNames(titles[cause]), reason.ListNames(points[cause]), cause))
	}
	return items
}

// shortened keeps the end of a long name, where those of a campaign differ most often.
func shortened(name string, most int) string {
	letters := []rune(name)
	if len(letters) <= most {
		return name
	}
	head := most / 3
	return strings.TrimSpace(string(letters[:head])) + "…" + string(letters[len(letters)-(most-head-1):])
}
