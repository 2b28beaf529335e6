package cli

import (
	"slices"
	"strings"
)

// Grid is a Document's table. Its first column names the rows.
type Grid struct {
	Header []string
	// Spare lists the columns that a terminal may go without, in the order in which they go until the rest fit.
	Spare []int
	// Wanted lists those that go next, if they would not fit even beside no names. A line then tells of them.
	Wanted []int

	rows []gridRow
}

type gridRow struct {
	cells   []string
	isTitle bool
}

const (
	gap    = "  "
	indent = "  "
	// roomyNames is the most that the first column may take from the spare ones. A longer name may get a line of its own.
	roomyNames = 36
)

// Row adds a row. It may have fewer cells than the header.
func (g *Grid) Row(cells ...string) { g.add(cells, false) }

// TitleRow adds a row that heads those which follow.
func (g *Grid) TitleRow(cells ...string) { g.add(cells, true) }

func (g *Grid) add(cells []string, isTitle bool) {
	row := gridRow{cells: make([]string, len(g.Header)), isTitle: isTitle}
	copy(row.cells, cells)
	g.rows = append(g.rows, row)
}

func (g *Grid) markdown() []string {
	line := func(cells []string, isTitle bool) string {
		var escaped []string
		for _, cell := range cells {
			escaped = append(escaped, escapeMarkdown(cell))
		}
		if isTitle {
			escaped[0] = "**" + escaped[0] + "**"
		}
		return "| " + strings.Join(escaped, " | ") + " |"
	}

	lines := []string{line(g.Header, false), strings.Repeat("|---", len(g.Header)) + "|"}
	for _, row := range g.rows {
		lines = append(lines, line(row.cells, row.isTitle))
	}
	return lines
}

func (g *Grid) text() (lines []string) {
	rows := g.plainRows()
	widths := g.fit(rows)

	for _, cells := range rows {
		if columns(cells[0]) > widths[0] {
			name := strings.TrimLeft(cells[0], " ")
			lines = append(lines, wrap(name, strings.TrimSuffix(cells[0], name), indent)...)
			cells[0] = ""
		}

		var padded []string
		for i, cell := range cells {
			if widths[i] > 0 {
				padded = append(padded, cell+strings.Repeat(" ", widths[i]-columns(cell)))
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(padded, gap), " "))
	}

	var leftOut []string
	for _, wanted := range slices.Backward(g.Wanted) {
		if widths[wanted] == 0 {
			leftOut = append(leftOut, g.Header[wanted])
		}
	}
	if len(leftOut) > 0 {
		lines = append(lines, wrap("There is no room for "+strings.Join(leftOut, ", ")+": see --markdown.", "", "")...)
	}
	return lines
}

// plainRows returns the cells of the header and of the rows, with those under a title indented.
func (g *Grid) plainRows() (rows [][]string) {
	underTitle := false
	for _, row := range slices.Concat([]gridRow{{cells: g.Header}}, g.rows) {
		var cells []string
		for _, cell := range row.cells {
			cells = append(cells, Plain(cell))
		}

		if underTitle && !row.isTitle {
			cells[0] = indent + cells[0]
		}
		underTitle = underTitle || row.isTitle
		rows = append(rows, cells)
	}
	return rows
}

// fit returns the width of each column, which is 0 for one that is left out.
func (g *Grid) fit(rows [][]string) []int {
	widths := make([]int, len(g.Header))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], columns(cell))
		}
	}

	roomForNames := func() int {
		room := Width
		for _, width := range widths[1:] {
			if width > 0 {
				room -= len(gap) + width
			}
		}
		return room
	}
	leaveOutUntil := func(room int, optional []int) {
		for _, column := range optional {
			if roomForNames() < room {
				widths[column] = 0
			}
		}
	}
	leaveOutUntil(longestName(rows, roomyNames), g.Spare)
	leaveOutUntil(columns(g.Header[0]), g.Wanted)

	widths[0] = longestName(rows, roomForNames())
	return widths
}

// longestName returns the width of the longest that fits into some room.
func longestName(rows [][]string, room int) int {
	longest := len(indent)
	for _, cells := range rows {
		if columns(cells[0]) <= room {
			longest = max(longest, columns(cells[0]))
		}
	}
	return longest
}
