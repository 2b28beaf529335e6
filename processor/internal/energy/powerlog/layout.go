package powerlog

import (
	"fmt"
	"regexp"
	"strings"

	"srtscope/internal/reason"
)

// separators are nvidia-smi's, and those with which a spreadsheet saves its log again.
const separators = ",;\t"

const howToLog = "nvidia-smi --query-gpu=timestamp,index,uuid,power.draw,power.limit,utilization.gpu,memory.used --format=csv -l 1"

// layout is how the rows of a file are read.
type layout struct {
	*Columns
	separator rune
}

// layoutOfHeader returns nil if the line is no header. doubt then says why, if it nearly is one.
func layoutOfHeader(line string) (found *layout, doubt string, err error) {
	for _, separator := range separators {
		names := splitCells(nil, line, separator)
		switch columns := findColumns(names); {
		case columns.time != absent && columns.power != absent:
			return &layout{columns, separator}, "", checkHeader(names, columns)
		case columns.power != absent:
			doubt = "the header has no column timestamp, so the readings cannot be placed in time: " +
				"if the time is there under another name, name all the columns with --power-log-columns; else log with " + howToLog
		case columns.time != absent && len(names) > 1:
			doubt = "the header has no column power.draw or socket_power: " +
				"if the watts are there under another name, name all the columns with --power-log-columns; else log with " + howToLog
		}
	}
	return nil, doubt, nil
}

// cellsOfRow returns those of a line that has a time and more, as the rows of any log have. Of any other it returns nil.
func cellsOfRow(line string) (cells []string, separator rune) {
	for _, separator := range separators {
		split := withoutEmptyEnd(splitCells(nil, line, separator))
		if len(split) > 1 && len(placesOf(split, isTime)) > 0 {
			return split, separator
		}
	}
	return nil, 0
}

func isTime(cell string) bool {
	_, ok := parseTime(cell)
	return ok
}

// Cells that show what their column is. An index is told from a temperature by being low.
var (
	wattsCell = regexp.MustCompile(`^[\d.,]+ ?W$`)
	indexCell = regexp.MustCompile(`^(\d|1[0-5])$`)
)

// guessColumns names the cells of a row, by their units and forms, with "-" for those that are not read. If they
// do not tell, doubt says why.
func guessColumns(cells []string) (names []string, doubt string) {
	names = make([]string, len(cells))
	for i := range names {
		names[i] = "-"
	}
	name := func(places []int, as string) {
		if len(places) == 1 {
			names[places[0]] = as
		}
	}

	times := placesOf(cells, isTime)
	watts := placesOf(cells, wattsCell.MatchString)
	indexes := placesOf(cells, indexCell.MatchString)
	name(times, timeNames[0])
	name(watts, powerNames[0])
	name(indexes, indexNames[0])
	name(placesOf(cells, isUUID), uuidNames[0])
	name(placesOf(cells, busID.MatchString), busNames[0])

	switch {
	case len(times) > 1:
		return nil, fmt.Sprintf("%d cells may be the time", len(times))
	case len(watts) == 0:
		return nil, "no cell has the unit W"
	case len(watts) > 1:
		return nil, fmt.Sprintf("%d cells are in watts", len(watts))
	case len(placesOf(cells, isBlank)) > 0:
		return nil, "a cell without a value may be the power"
	case len(indexes) > 1:
		return nil, fmt.Sprintf("%d cells may be the GPU's index", len(indexes))
	}
	return names, ""
}

func placesOf(cells []string, matches func(string) bool) (places []int) {
	for place, cell := range cells {
		if matches(cell) {
			places = append(places, place)
		}
	}
	return places
}

// withoutHeader says how to rescue a log whose row does not show its columns.
func withoutHeader(cells []string, doubt string) string {
	return fmt.Sprintf("there is no header, and in the row %.120q %s: name its %s with --power-log-columns, "+
		"as they stood after --query-gpu, such as timestamp,index,power.draw; or add them as a first line",
		strings.Join(cells, ", "), doubt, reason.HowMany(len(cells), "column"))
}
