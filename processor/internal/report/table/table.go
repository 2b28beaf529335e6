// Package table makes the tables of the report.
// Each has one row of headers, and each cell one plain value, so that a copy pastes well.
package table

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Table is what the template shows. The page's script makes its CSV of the same cells.
type Table struct {
	ID string
	// Name says what it holds.
	Name    string
	Columns []Column
	Rows    []Row
	// More counts the rows that were left out.
	More int
}

// Column is a header.
type Column struct {
	Title  string
	IsText bool
	// Further has the titles of the columns that follow it in a CSV file alone, with a bar between them.
	Further string
}

// Row is one line of a Table. Its first cell names it.
type Row struct {
	ID      string
	Invalid bool
	Cells   []Cell
}

// Cell is one value.
type Cell struct {
	Text   string
	IsText bool
	// Value has more digits than Text. It is "" for text, for what is unknown, and if Text has them all.
	Value string
	// Aside follows the text, smaller.
	Aside string
	// Mark is a grade other than measured, or a verdict. It decides how the cell looks.
	Mark string
	// Further has the values for the Further of its column. They are numbers and fixed words.
	Further string
}

const unknown = "-"

// column says how one item gives its cell.
type column[T any] struct {
	title   string
	further []string
	cell    func(T) Cell
}

// build leaves out the columns in which nothing is known.
func build[T any](id, name string, items []T, most int, columns []column[T]) *Table {
	shown := items[:min(len(items), most)]
	t := &Table{ID: id, Name: name, Rows: make([]Row, len(shown)), More: len(items) - len(shown)}

	for _, c := range columns {
		var cells []Cell
		for _, item := range shown {
			cells = append(cells, c.cell(item))
		}
		if !slices.ContainsFunc(cells, func(cell Cell) bool { return cell.Text != unknown }) {
			continue
		}

		further := strings.Join(c.further, "|")
		if !slices.ContainsFunc(cells, func(cell Cell) bool { return strings.Trim(cell.Further, "|") != "" }) {
			further = ""
		}
		t.Columns = append(t.Columns, Column{Title: c.title, IsText: cells[0].IsText, Further: further})
		for i, cell := range cells {
			if further == "" {
				cell.Further = ""
			}
			t.Rows[i].Cells = append(t.Rows[i].Cells, cell)
		}
	}
	return t
}

func text(s string) Cell {
	if s == "" {
		s = unknown
	}
	return Cell{Text: s, IsText: true}
}

func number(value float64) Cell {
	cell := Cell{Text: cli.Number(maybe.Ptr(value)), Value: digits(value, 12)}
	if cell.Value == cell.Text {
		cell.Value = ""
	}
	return cell
}

// count is for what is interpolated at a window's bounds, and whole in truth.
func count(value float64) Cell {
	cell := number(value)
	if maybe.Known(value) && value != math.Round(value) {
		cell.Text = cli.Number(new(math.Round(value)))
		cell.Value = digits(value, 12)
	}
	return cell
}

func (c Cell) graded(grade string) Cell {
	if grade != schema.GradeMeasured && c.Text != unknown {
		c.Mark = grade
	}
	return c
}

func (c Cell) with(further ...string) Cell {
	c.Further = strings.Join(further, "|")
	return c
}

// digits returns "" for what is unknown.
func digits(value float64, count int) string {
	if !maybe.Known(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'g', count, 64)
}

// bound gives an end of an interval, or a load, for a CSV file.
func bound(value float64) string { return digits(value, 7) }

// rangeText shows bounds to people. The upper one may be unknown.
func rangeText(low, high float64) string {
	if !maybe.Known(high) {
		return "over " + cli.Number(&low)
	}
	return cli.Number(&low) + "–" + cli.Number(&high)
}
