package table

import (
	"fmt"
	"math"
	"slices"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/chart"
	"srtscope/schema"
)

// placedPoint is one of a ranking's points, with its place there.
type placedPoint struct {
	schema.RankedPoint
	place int
}

// Points has those of one shape, from the best, up to some number of them. Those that are wanted, by their places, stay first.
func Points(ranking *schema.Ranking, shape, most int, wanted map[int]bool) *Table {
	var points []placedPoint
	for place, p := range ranking.Points {
		if p.Choice == shape {
			points = append(points, placedPoint{p, place})
		}
	}

	if len(points) > most {
		points = wantedFirst(points, wanted)
		slices.SortFunc(points[:most], func(a, b placedPoint) int { return a.place - b.place })
	}

	columns := []column[placedPoint]{
		{title: "Configuration", cell: func(p placedPoint) Cell { return text(p.Config) }},
		{title: "Load", further: windowName.further, cell: func(p placedPoint) Cell { return loadCell(p.Point) }},
		{title: "Standing", cell: standing},
	}
	for _, f := range ranking.Figures {
		title, scale := chart.Unit(f)
		columns = append(columns, column[placedPoint]{
			title:   title,
			further: []string{title + ", low", title + ", high", title + ", grade", title + ", few requests"},
			cell:    func(p placedPoint) Cell { return meanCell(p.Figures[f.Name], scale) },
		})
	}
	columns = append(columns,
		column[placedPoint]{title: "Repeats", cell: func(p placedPoint) Cell { return number(float64(p.Repeats)) }},
		column[placedPoint]{title: "Frontier", cell: frontier},
	)

	t := build(fmt.Sprint("points-", shape), "points", points, most, columns)
	for i := range t.Rows {
		t.Rows[i].ID = fmt.Sprint("point-", points[i].place)
	}
	return t
}

func loadCell(p schema.Point) Cell {
	return text(p.Name).with(bound(maybe.Of(p.Concurrency)), bound(maybe.Of(p.RequestRate)))
}

// standing is rewritten by the page's script when the limit moves, in the same words.
func standing(p placedPoint) Cell {
	cell := text("meets limits")
	switch {
	case p.Best:
		cell = text("chosen")
	case !p.MeetsSLO:
		cell = text("misses a limit")
	}
	cell.Mark = "standing"
	return cell
}

func wantedFirst(points []placedPoint, wanted map[int]bool) []placedPoint {
	var first, others []placedPoint
	for _, p := range points {
		if wanted[p.place] {
			first = append(first, p)
		} else {
			others = append(others, p)
		}
	}
	return slices.Concat(first, others)
}

func frontier(p placedPoint) Cell {
	if p.Frontier {
		return text("yes")
	}
	return text("no")
}

func meanCell(f schema.PointFigure, scale float64) Cell {
	if f.Mean == nil {
		if f.Grade != nil && *f.Grade == schema.GradeInvalid {
			return Cell{Text: schema.GradeInvalid, Mark: "no-mean"}.with("", "", *f.Grade)
		}
		return Cell{Text: unknown}
	}

	low, high := chart.SpanOf(f)
	cell := number(scale * *f.Mean).graded(*f.Grade)
	further := []string{bound(scale * low), bound(scale * high), *f.Grade}

	percent := 100 * math.Abs((high-*f.Mean) / *f.Mean)
	switch {
	case f.Least != nil:
		cell.Aside = rangeText(scale*low, scale*high)
	case percent >= 10:
		cell.Aside = fmt.Sprintf("±%.0f%%", percent)
	case percent > 0:
		cell.Aside = fmt.Sprintf("±%.1f%%", percent)
	}
	if f.FewRequests {
		cell.Aside += "*"
		further = append(further, "yes")
	}
	return cell.with(further...)
}
