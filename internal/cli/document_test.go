package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func written(t *testing.T, d *Document, asMarkdown bool) string {
	var text strings.Builder
	require.NoError(t, d.Write(&text, asMarkdown))
	return text.String()
}

func TestADocumentInBothForms(t *testing.T) {
	grid := &Grid{Header: []string{"POINT", "A", "B"}}
	grid.TitleRow("c=4", "3")
	grid.Row("tokens/s", "247 ±3%", "-")

	doc := &Document{}
	doc.Heading("b against a")
	doc.Grid(grid)
	doc.Paragraph()
	doc.List("Nothing", nil)
	doc.List("Warnings", []string{"one\ntwo"})
	doc.Answers("Yes.", "No.")

	assert.Equal(t, `b against a

POINT       A        B
c=4         3
  tokens/s  247 ±3%  -

Warnings:
  - one two

Yes.
No.
`, written(t, doc, false))

	assert.Equal(t, `### b against a

| POINT | A | B |
|---|---|---|
| **c=4** | 3 |  |
| tokens/s | 247 ±3% | - |

Warnings:

- one two

**Yes.**

**No.**
`, written(t, doc, true))
}

func TestLinesBreakAtTheWidthAndAnAnswerNever(t *testing.T) {
	sixty := strings.Repeat("word ", 11) + "word."
	doc := &Document{}
	doc.Paragraph(sixty, sixty)
	doc.List("List", []string{sixty + " " + sixty})
	doc.Answers(sixty + sixty)

	var lengths []int
	for line := range strings.Lines(written(t, doc, false)) {
		lengths = append(lengths, len(line)-1)
	}
	assert.Equal(t, []int{60, 60, 0, 5, 99, 29, 0, 120}, lengths)
}

func TestAGridDropsSpareColumnsAndThenGivesALongNameItsOwnLine(t *testing.T) {
	cell := func(letter string) string { return strings.Repeat(letter, 28) }
	grid := &Grid{Header: []string{"NAME", "A", "B", "C"}, Spare: []int{3, 2}}
	grid.Row("a short name", cell("a"), cell("b"), cell("c"))
	grid.Row(strings.Repeat("n", 41), "1", "2", "3")

	lines := grid.text()
	require.Len(t, lines, 4)
	assert.Equal(t, "a short name  "+cell("a")+"  "+cell("b"), lines[1])
	assert.Equal(t, strings.Repeat("n", 41), lines[2])
	assert.Equal(t, []string{"1", "2"}, strings.Fields(lines[3]))
	assert.Contains(t, grid.markdown()[2], cell("c"), "Markdown has no width to keep to")
}

func TestAGridKeepsWantedColumnsBeforeNamesAndTellsOfThoseThatGo(t *testing.T) {
	cell := strings.Repeat("x", 28)
	grid := &Grid{Header: []string{"NAME", "A", "B", "C", "D"}, Wanted: []int{4, 3, 2}}
	grid.Row("a short name", cell, cell, cell, cell)

	lines := grid.text()
	require.Len(t, lines, 4)
	assert.Equal(t, []string{"NAME", "A", "B", "C"}, strings.Fields(lines[0]))
	assert.Equal(t, "a short name", lines[1])
	assert.Equal(t, "There is no room for D: see --markdown.", lines[3])
}

func TestMarkupStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"max_num_seqs: -3.5%":   "max_num_seqs: -3.5%",
		"a|b *c* _d_ `e` ~f~":   `a\|b \*c\* \_d\_ ` + "\\`e\\`" + ` \~f\~`,
		"<img src=x> &amp;":     "&lt;img src=x&gt; &amp;amp;",
		"![a](http://h) www.h":  `!\[a\](http\://h) www\.h`,
		"@team #12":             `@&#8288;team \#&#8288;12`,
		"- item":                `\- item`,
		"1. item":               `1\. item`,
		"    code\n\x1b[2Jmore": `code  \[2Jmore`,
	} {
		assert.Equal(t, want, escapeMarkdown(text))
	}
}
