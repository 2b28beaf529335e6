package capture

import (
	"bytes"

	"srtscope/internal/exposition"
	"srtscope/processor/internal/paged"
	"srtscope/schema"
)

// Line is a record whose text has not been parsed.
type Line struct {
	schema.Record // its Text is not the record's

	line       []byte
	start, end int // of the escaped text in line; both 0 if it was decoded the plain way
}

// DecodeLine reports whether a line is a whole record. The Line keeps it. The Version is set even if it is not.
func DecodeLine(line []byte) (Line, bool) {
	l := Line{line: line}
	var ok bool
	l.Record, l.start, l.end, ok = splitRecord(line)
	if !ok || !exposition.Splittable(line[l.start:l.end]) {
		l.start, l.end = 0, 0
		l.Record, ok = decodeRecord(line)
	}
	return l, ok && l.Version >= 0 && l.Version <= schema.CaptureVersion
}

// Parser turns single records into scrapes, in any order and outside a pass.
type Parser struct {
	// Catalog has the endpoints and series so far.
	Catalog   *Catalog
	endpoints endpoints

	wants  func(metric string) bool
	wanted map[string]bool // its answers
	kept   []byte
}

// maxRememberedNames is many times the metrics of any engine.
const maxRememberedNames = 10_000

// NewParser returns a Parser that may leave out the metrics that are not wanted, which saves most of its work.
func NewParser(wants func(metric string) bool) *Parser {
	return &Parser{
		Catalog:   newCatalog(paged.NewStore(nil)),
		endpoints: endpoints{byKey: map[endpointKey]*Endpoint{}},
		wants:     wants,
		wanted:    map[string]bool{},
	}
}

// Endpoint returns that of a record.
func (p *Parser) Endpoint(l *Line) *Endpoint { return p.endpoints.of(&l.Record, keyOf(&l.Record)) }

// Parse returns a Scrape that the caller may keep. It returns nil if the text is corrupt, and from DefaultMaxSeries on.
func (p *Parser) Parse(l *Line) *Scrape {
	rec := record{line: l.line, text: p.wantedLines(l.line[l.start:l.end])}
	rec.Scrape = Scrape{Endpoint: p.Endpoint(l), TimestampNS: l.TimestampNS, DurationS: l.DurationS, Error: l.Error}
	if l.end == 0 {
		rec.decoded = l.Text
	}

	room := DefaultMaxSeries - p.Catalog.SeriesCount()
	cache := rec.Endpoint.cache
	cache.Admit = func() bool {
		room--
		return room >= 0
	}
	rec.parse()
	cache.Admit = nil
	if rec.corrupt || room < 0 {
		rec.Endpoint.noteForgotten(&rec.Body)
		return nil
	}

	p.Catalog.register(&rec.Scrape)
	return new(rec.Scrape)
}

// wantedLines takes and returns the inside of a JSON string. The result is valid until the next call.
func (p *Parser) wantedLines(escaped []byte) []byte {
	p.kept = p.kept[:0]
	for line := range exposition.EscapedLines(escaped) {
		if p.isWanted(line) {
			p.kept = append(p.kept, line...)
		}
	}
	return p.kept
}

// isWanted keeps a line whose name only the parser can tell: one that is indented, quoted or escaped.
func (p *Parser) isWanted(line []byte) bool {
	end := bytes.IndexAny(line, `{ \`)
	if end <= 0 || line[end] == '\\' {
		return true
	}

	wanted, known := p.wanted[string(line[:end])]
	if !known {
		name := string(line[:end])
		wanted = p.wants(name)
		if len(p.wanted) < maxRememberedNames {
			p.wanted[name] = wanted
		}
	}
	return wanted
}
