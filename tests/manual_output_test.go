package tests

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// firstUnprinted returns the first of the lines that a page shows which the output lacks, or has out of order.
// It returns "" if all are there.
func firstUnprinted(shown []string, output string) string {
	var printed []string
	for line := range strings.Lines(output) {
		printed = append(printed, withoutNumbers(line))
	}

	for _, line := range shown {
		if text := strings.TrimSpace(line); text == "" || text == "..." {
			continue
		}

		at := slices.IndexFunc(printed, shownPattern(line).MatchString)
		if at < 0 {
			return line
		}
		printed = printed[at+1:]
	}
	return ""
}

// shownPattern matches a whole line, in which "..." stands for anything.
func shownPattern(line string) *regexp.Regexp {
	var parts []string
	for part := range strings.SplitSeq(line, "...") {
		parts = append(parts, regexp.QuoteMeta(withoutNumbers(part)))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$")
}

var printedNumber = regexp.MustCompile(`[-+]?\d+([.,]\d+)*(e[-+]?\d+)?( ?(ms|s|B|[KMG]iB)\b)?`)

// withoutNumbers masks each number, and collapses the spaces that align it. The sign goes with the number,
// and so does a unit of time or size, since a busy machine turns 900 ms into 1.1 s.
func withoutNumbers(line string) string {
	masked := printedNumber.ReplaceAllString(line, "0")
	return strings.Join(strings.Fields(masked), " ")
}

func TestShownOutputMustHaveBeenPrinted(t *testing.T) {
	t.Parallel()
	const output = "WINDOW  TOKENS/S  STATUS\nc=4     1,512.5   valid\n\nChoose tp2, for -3% (or more).\nIt took 900 ms.\n"

	for name, test := range map[string]struct {
		shown     []string
		unprinted string
	}{
		"other numbers and spaces": {shown: []string{"WINDOW TOKENS/S STATUS", "c=16 7 valid", "Choose tp4, for +1.5% (or more)."}},
		"another unit of time":     {shown: []string{"It took 1.1 s."}},
		"lines left out":           {shown: []string{"...", "", "c=4 1 valid", "..."}},
		"words left out":           {shown: []string{"WINDOW ... STATUS", "Choose ..."}},
		"another word":             {[]string{"c=4 1512 invalid"}, "c=4 1512 invalid"},
		"a part of a line":         {[]string{"WINDOW TOKENS/S"}, "WINDOW TOKENS/S"},
		"a number too many":        {[]string{"c=4 1 2 valid"}, "c=4 1 2 valid"},
		"another order":            {[]string{"c=4 1 valid", "WINDOW ..."}, "WINDOW ..."},
		"a line twice":             {[]string{"c=4 1 valid", "c=8 1 valid"}, "c=8 1 valid"},
		"dots across lines":        {[]string{"WINDOW ... valid"}, "WINDOW ... valid"},
	} {
		assert.Equal(t, test.unprinted, firstUnprinted(test.shown, output), name)
	}
}
