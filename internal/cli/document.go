package cli

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Width is the columns that a Document's lines keep to, unless a single word is longer.
const Width = 100

// Document is output for people, which is written either for a terminal or as Markdown.
// All that it is given stays text in both.
type Document struct{ blocks []block }

// A block gives its lines in each form. A blank line parts it from the next.
type block struct{ text, markdown []string }

// Heading adds the title of what follows.
func (d *Document) Heading(text string) {
	d.blocks = append(d.blocks, block{wrap(text, "", ""), []string{"### " + escapeMarkdown(text)}})
}

// Paragraph adds sentences, and breaks none that fits on a line. Without any it adds nothing.
func (d *Document) Paragraph(sentences ...string) {
	if len(sentences) == 0 {
		return
	}

	var pieces []string
	for _, sentence := range sentences {
		pieces = append(pieces, wrap(sentence, "", "")...)
	}
	d.blocks = append(d.blocks, block{fill(pieces, "", ""), []string{escapeMarkdown(strings.Join(sentences, " "))}})
}

// List adds items under a title. Without any it adds nothing.
func (d *Document) List(title string, items []string) {
	if len(items) == 0 {
		return
	}

	list := block{wrap(title+":", "", ""), []string{escapeMarkdown(title) + ":", ""}}
	for _, item := range items {
		list.text = append(list.text, wrap(item, "  - ", "    ")...)
		list.markdown = append(list.markdown, "- "+escapeMarkdown(item))
	}
	d.blocks = append(d.blocks, list)
}

// Answers adds sentences that each keep to one line, however long, so that `tail` gets them whole.
func (d *Document) Answers(sentences ...string) {
	var answers block
	for i, sentence := range sentences {
		if i > 0 {
			answers.markdown = append(answers.markdown, "")
		}
		answers.text = append(answers.text, Plain(sentence))
		answers.markdown = append(answers.markdown, "**"+escapeMarkdown(sentence)+"**")
	}
	d.blocks = append(d.blocks, answers)
}

// Grid adds a table.
func (d *Document) Grid(g *Grid) { d.blocks = append(d.blocks, block{g.text(), g.markdown()}) }

// Write writes the document for a terminal, or as GitHub's Markdown.
func (d *Document) Write(w io.Writer, asMarkdown bool) error {
	var parts []string
	for _, b := range d.blocks {
		lines := b.text
		if asMarkdown {
			lines = b.markdown
		}
		parts = append(parts, strings.Join(lines, "\n")+"\n")
	}

	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// wrap breaks text at its spaces.
func wrap(text, firstIndent, laterIndent string) []string {
	return fill(strings.Fields(Plain(text)), firstIndent, laterIndent)
}

// fill puts as many pieces on each line as fit. The first line starts with one indent, and the others with another.
func fill(pieces []string, firstIndent, laterIndent string) (lines []string) {
	line := firstIndent
	for i, piece := range pieces {
		switch {
		case i == 0:
			line += piece
		case columns(line)+1+columns(piece) <= Width:
			line += " " + piece
		default:
			lines = append(lines, line)
			line = laterIndent + piece
		}
	}
	return append(lines, line)
}

func columns(text string) int { return utf8.RuneCountInString(text) }

// Sentence gives a clause its capital and its full stop. The clause must not start with a name.
func Sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + clause[size:] + "."
}
