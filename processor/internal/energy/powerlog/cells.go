package powerlog

import (
	"encoding/csv"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"srtscope/schema"
)

// splitCells appends the cells of a line, without the space around them.
func splitCells(cells []string, line string, separator rune) []string {
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		reader.TrimLeadingSpace = separator != '\t'
		reader.LazyQuotes = true
		if quoted, err := reader.Read(); err == nil {
			for _, cell := range quoted {
				cells = append(cells, strings.TrimSpace(cell))
			}
			return cells
		}
	}

	for cell := range strings.SplitSeq(line, string(separator)) {
		cells = append(cells, strings.TrimSpace(cell))
	}
	return cells
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// isBlank is true of what stands for a value that the driver did not give, such as [N/A] or [Unknown Error].
func isBlank(cell string) bool { return cell == "" || cell == "N/A" || strings.HasPrefix(cell, "[") }

// grouped matches a number with a mark for its thousands and another for its fraction, as a spreadsheet writes it.
var grouped = regexp.MustCompile(`^(\d{1,3})(?:,(\d{3}\.\d+)|\.(\d{3},\d+)|\pZ(\d{3}(?:[.,]\d+)?))$`)

// parseNumber takes a spreadsheet's numbers too, but not one like 1,200, whose comma may be either mark.
func parseNumber(text string) (float64, bool) {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number, true
	}

	text = grouped.ReplaceAllString(text, "$1$2$3$4")
	if whole, fraction, hasComma := strings.Cut(text, ","); hasComma && len(fraction) != 3 {
		text = whole + "." + fraction
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

func parseWatts(cell string) (float64, bool) {
	return parseNumber(strings.TrimSpace(strings.TrimSuffix(cell, "W")))
}

// parseStatus takes a number with or without its unit, or a mask of bits. It returns NaN for anything else.
func parseStatus(cell string) float32 {
	if strings.HasPrefix(cell, "0x") {
		if bits, err := strconv.ParseUint(cell, 0, 16); err == nil {
			return float32(bits)
		}
	}

	number, ok := parseNumber(strings.TrimRight(cell, " %WCMHziB"))
	if !ok || math.IsInf(float64(float32(number)), 0) {
		return float32(math.NaN())
	}
	return float32(number)
}

// moment is a row's time.
type moment struct {
	// seconds is Unix time or, if local, what Unix time would be if the zone were UTC.
	seconds float64
	local   bool
}

// noZone marks the times that name none.
var noZone = time.FixedZone("local", 0)

// Unix times are told from other numbers by lying between the years 2001 and 2096, in seconds or a thousandth part of them.
const (
	firstUnix = 1e9
	lastUnix  = 4e9
)

func parseTime(cell string) (moment, bool) {
	if strings.Contains(cell, ":") {
		t, ok := schema.ParseTime(cell, noZone)
		return moment{float64(t.Unix()) + float64(t.Nanosecond())/1e9, t.Location() == noZone}, ok
	}

	number, ok := parseNumber(cell)
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := number / perSecond; ok && seconds >= firstUnix && seconds < lastUnix {
			return moment{seconds: seconds}, true
		}
	}
	return moment{}, false
}
