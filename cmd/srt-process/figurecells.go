package main

import (
	"fmt"
	"math"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// figureCells writes the figures of points into cells, and keeps track of the marks that a legend must explain.
type figureCells struct {
	figures map[string]schema.FigureTitle

	hasInterval, hasBounds, hasEstimate, hasFewRequests bool
}

func newFigureCells(figures []schema.FigureTitle) *figureCells {
	cells := &figureCells{figures: map[string]schema.FigureTitle{}}
	for _, f := range figures {
		cells.figures[f.Name] = f
	}
	return cells
}

func (c *figureCells) isPriced() bool {
	_, hasCost := c.figures[schema.CostFigure]
	return hasCost
}

// mean gives a figure's mean alone, such as "~1.82".
func (c *figureCells) mean(name string, f schema.PointFigure) string { return c.cell(name, f, false) }

// withSpread gives it with its interval, as "247 ±3%", or with its bounds, as "~1.82 (1.75-1.9)".
// It adds its count of repeats where that is less than the point's.
func (c *figureCells) withSpread(name string, f schema.PointFigure, repeats int) string {
	if f.N > 0 && f.N < repeats {
		return fmt.Sprintf("%s n=%d", c.cell(name, f, true), f.N)
	}
	return c.cell(name, f, true)
}

func (c *figureCells) cell(name string, f schema.PointFigure, withSpread bool) string {
	if f.Mean == nil {
		if isGraded(f, schema.GradeInvalid) {
			return schema.GradeInvalid
		}
		return "-"
	}

	scale, unit := cli.Scale(*f.Mean, c.figures[name].Unit)
	text := cli.Number(new(*f.Mean*scale)) + unit
	if withSpread {
		text += c.spread(f, scale)
	}

	if isGraded(f, schema.GradeEstimated) {
		c.hasEstimate = true
		text = "~" + text
	}
	if f.FewRequests {
		c.hasFewRequests = true
		text += "*"
	}
	return text
}

func isGraded(f schema.PointFigure, grade string) bool { return f.Grade != nil && *f.Grade == grade }

// spread takes the factor by which the mean was scaled.
func (c *figureCells) spread(f schema.PointFigure, scale float64) string {
	if f.Least != nil {
		c.hasBounds = true
		floor := min(*f.Mean, 0) // a wide interval may reach below what can be
		least := cli.Number(new(scale * max(*f.Least, floor)))
		if f.Most == nil {
			return fmt.Sprintf(" (over %s)", least)
		}
		return fmt.Sprintf(" (%s-%s)", least, cli.Number(new(scale**f.Most)))
	}

	percent := 100 * math.Abs((maybe.Of(f.High)-*f.Mean) / *f.Mean)
	if !maybe.Known(percent) {
		return ""
	}
	c.hasInterval = true
	if percent < 10 {
		return fmt.Sprintf(" ±%.1f%%", percent)
	}
	return fmt.Sprintf(" ±%.0f%%", percent)
}

// legend explains the marks that were used.
func (c *figureCells) legend() (sentences []string) {
	if c.hasInterval {
		sentences = append(sentences, "± is the 95% interval of the mean.")
	}
	if c.hasEstimate {
		sentences = append(sentences, "~ marks an estimate.")
	}
	if c.hasBounds {
		sentences = append(sentences, "Brackets hold the bounds and, with repeats, the 95% interval.")
	}
	if c.hasFewRequests {
		sentences = append(sentences, "* marks a figure that rests on too few requests (few_requests).")
	}
	return sentences
}
