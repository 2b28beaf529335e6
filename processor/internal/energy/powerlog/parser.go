package powerlog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"srtscope/internal/reason"
	"srtscope/processor/internal/energy/csvline"
)

// A file is refused if neither a header nor a row that shows its columns comes this soon.
const (
	maxTitleLines = 1000
	maxTitleBytes = 4 << 20
)

const linesBetweenChecks = 4096

// parser reads one file into a Log, line by line.
type parser struct {
	log    *Log
	file   File
	source *source

	line  int
	cells []string // those of the line
	// readBytes counts those of the lines so far. A pipe has no fileBytes.
	readBytes, fileBytes int64

	layout *layout // the latest: a log that was appended to has several
	// Until there is one, doubt says why the first likely line gave none.
	doubt error
	// hasOtherHeader keeps a column from being taken for the power, though its name says that it is not.
	hasOtherHeader bool

	// firstOf has, for each card of the file, where the file's rows begin in its lists.
	firstOf        map[*Card]firstRow
	pastFirstRound bool
	last           rowPlace // of the last reading
	damage         damageList
}

// firstRow is a place among a card's readings, and one among its statuses. What comes before is from earlier files.
type firstRow struct{ reading, status int }

func newParser(log *Log, file File) *parser {
	return &parser{log: log, file: file, source: &source{path: file.Path}, firstOf: map[*Card]firstRow{}}
}

func (p *parser) parse(ctx context.Context, text io.Reader) error {
	lines := csvline.NewScanner(text)
	for lines.Scan() {
		p.line++
		if p.line%linesBetweenChecks == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := p.addLine(lines.Text()); err != nil {
			return fmt.Errorf("%s:%d: %w", p.file.Path, p.line, err)
		}
		if p.layout == nil && (p.line >= maxTitleLines || p.readBytes >= maxTitleBytes) {
			break
		}
	}

	if err := lines.Err(); err != nil {
		return fmt.Errorf("reading the power log %s: %w", p.file.Path, err)
	}
	if p.layout == nil {
		return cmp.Or(p.doubt, fmt.Errorf(
			"%s has no header with the columns timestamp and power.draw, and no row with a time: "+
				"expected plain text from %s, or from amd-smi metric -p -u -w 1 --csv",
			p.file.Path, howToLog))
	}

	p.finish()
	return nil
}

func (p *parser) addLine(line string) error {
	p.readBytes += int64(len(line))
	text := strings.TrimRight(line, "\r\n")
	if p.layout == nil {
		isRow, err := p.findLayout(text)
		if err != nil || !isRow {
			return err
		}
	}

	p.cells = splitCells(p.cells[:0], text, p.layout.separator)
	at, dated := p.timeOfRow()
	if !dated {
		if isRow, err := p.addOtherLine(text); err != nil || !isRow {
			return err
		}
	}

	hasEnd := text != line || len(line) >= csvline.MaxBytes
	if !hasEnd && !p.layout.isWhole(p.cells) {
		p.log.TornRows++
		return nil
	}
	return p.addRow(at, dated, hasEnd)
}

// findLayout takes a line from before the first row, and reports whether it is that row.
func (p *parser) findLayout(line string) (isRow bool, err error) {
	found, doubt, err := layoutOfHeader(line)
	if found != nil || err != nil {
		p.layout = found
		return false, err
	}

	cells, separator := cellsOfRow(line)
	given := p.log.opts.Columns
	switch {
	case cells == nil && given != nil: // such as a header with names of its own
	case cells == nil:
		p.noteDoubt(doubt)
		p.hasOtherHeader = p.hasOtherHeader || doubt != ""
	case given != nil && len(cells) == given.count:
		p.layout = &layout{given, separator}
	case given != nil:
		p.noteDoubt(fmt.Sprintf("--power-log-columns names %s, and the row %.120q has %d: "+
			"name each, with - for one that does not matter", reason.HowMany(given.count, "column"), line, len(cells)))
	case !p.hasOtherHeader:
		p.guessLayout(cells, separator)
	}
	return p.layout != nil, nil
}

func (p *parser) guessLayout(cells []string, separator rune) {
	names, doubt := guessColumns(cells)
	if doubt != "" {
		p.noteDoubt(withoutHeader(cells, doubt))
		return
	}

	p.layout = &layout{findColumns(names), separator}
	p.log.Guesses = append(p.log.Guesses, fmt.Sprintf(
		"%s has no header, and by its units was read as --power-log-columns %s", p.file.Path, strings.Join(names, ",")))
}

func (p *parser) noteDoubt(doubt string) {
	if p.doubt == nil && doubt != "" {
		p.doubt = fmt.Errorf("%s:%d: %s", p.file.Path, p.line, doubt)
	}
}

func (p *parser) timeOfRow() (moment, bool) {
	if p.layout.time >= len(p.cells) {
		return moment{}, false
	}
	return parseTime(p.cells[p.layout.time])
}

// amdPreamble starts the line that amd-smi prints before it begins to watch.
const amdPreamble = "'CTRL' + 'C'"

// addOtherLine takes one without a time, and reports whether it should have been a row.
func (p *parser) addOtherLine(line string) (isRow bool, err error) {
	if len(withoutEmptyEnd(p.cells)) == 0 {
		return false, nil
	}

	found, _, err := layoutOfHeader(line)
	if found != nil {
		p.layout = found
		return false, err
	}
	line = strings.TrimSpace(line)
	return !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, amdPreamble), nil
}

// finish gives what was read its true time.
func (p *parser) finish() {
	p.damage.dateUndated(p.last, p.last)
	for card, first := range p.firstOf {
		if p.source.localTimes && !localize(card.Readings[first.reading:], p.log.opts) {
			card.damage = append(card.damage, damage{math.Inf(-1), math.Inf(1), reason.LogOffsetAmbiguous.Detailf(
				"the clocks change by an hour in %s, and the offset of --timezone may be that of either side", p.file.Path)})
		}
		for i := first.status; i < len(card.statuses); i++ {
			card.statuses[i].unix = card.Readings[card.statuses[i].reading].Unix
		}
	}
	p.damage.handOver(p.source)

	if !p.layout.namesGPUs() {
		p.log.Guesses = append(p.log.Guesses, p.file.Path+" has no column that names a GPU, and was taken for the log of one")
	}
}
