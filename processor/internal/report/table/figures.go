package table

import (
	"srtscope/internal/maybe"
	"srtscope/processor/internal/figure"
	"srtscope/schema"
)

// Factors from a figure's unit to that of its column.
const (
	asIs      = 1
	toMS      = 1000
	toPercent = 100
)

// figureColumns makes the columns of items that have a set of figures.
type figureColumns[T any] func(T) figure.Set

func (of figureColumns[T]) column(title, name string, cell func(figure.Set) Cell) column[T] {
	return column[T]{title: title, cell: func(item T) Cell {
		grade, _ := of(item).GradeOf(name)
		return cell(of(item)).graded(grade)
	}}
}

func (of figureColumns[T]) number(title, name string, scale float64) column[T] {
	return of.column(title, name, func(s figure.Set) Cell { return number(scale * s.Value(name)) })
}

func (of figureColumns[T]) count(title, name string) column[T] {
	return of.column(title, name, func(s figure.Set) Cell { return count(s.Value(name)) })
}

// bounded gives a figure's bounds and grade to a CSV file too.
func (of figureColumns[T]) bounded(title, name string) column[T] {
	c := of.column(title, name, func(s figure.Set) Cell {
		grade, _ := s.GradeOf(name)
		return number(s.Value(name)).with(bound(s.Low(name)), bound(s.High(name)), grade)
	})
	c.further = []string{title + ", low", title + ", high", title + ", grade"}
	return c
}

// bounds shows those of a figure in a column of their own. They are all that is known of a histogram's quantile.
func (of figureColumns[T]) bounds(title, name string, scale float64) column[T] {
	return column[T]{title: title, cell: func(item T) Cell {
		s := of(item)
		if !maybe.Known(s.Low(name)) {
			return Cell{Text: unknown}
		}

		cell := Cell{Text: rangeText(scale*s.Low(name), scale*s.High(name))}
		if s.IsInvalid(name) {
			cell.Mark = schema.GradeInvalid
		}
		return cell
	}}
}
