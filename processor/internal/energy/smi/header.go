package smi

import (
	"encoding/csv"
	"slices"
	"strings"
)

// header says where a row has the cells that are read.
type header struct {
	cells              int
	time, index, power int
}

// parseHeader returns nil if the cells are no header.
func parseHeader(cells []string) *header {
	h := &header{
		cells: len(cells),
		time:  findColumn(cells, "timestamp"),
		index: findColumn(cells, "index"),
		power: findColumn(cells, "power.draw", "power.draw.average", "power.draw.instant"),
	}
	if min(h.time, h.index, h.power) < 0 {
		return nil
	}
	return h
}

// findColumn returns the place of the first of the names that the cells have, or -1.
func findColumn(cells []string, names ...string) int {
	for _, name := range names {
		place := slices.IndexFunc(cells, func(cell string) bool {
			withoutUnit, _, _ := strings.Cut(cell, "[")
			return strings.EqualFold(strings.TrimSpace(withoutUnit), name)
		})
		if place >= 0 {
			return place
		}
	}
	return -1
}

func splitCells(line string) []string {
	cells := strings.Split(line, ",")
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.TrimLeadingSpace = true
		reader.LazyQuotes = true
		if quoted, err := reader.Read(); err == nil {
			cells = quoted
		}
	}

	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func allEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}
