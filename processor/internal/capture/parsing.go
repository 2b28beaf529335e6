package capture

import (
	"srtscope/internal/exposition"
	"srtscope/schema"
)

// record is a line on its way to a Scrape.
type record struct {
	Scrape
	from       *cursor
	lineNumber int

	line, text []byte  // text is the escaped part of line
	decoded    *string // the text, if the line was read the plain way
	corrupt    bool

	newSeries     int            // by how many it made its endpoint's cache grow
	refused       bool           // its parsing ended at the limit on series
	linesByMetric map[string]int // if it was refused

	after, parsed chan struct{} // after is the parsed of the endpoint's record before
	turn          chan struct{} // closed once all records before it are delivered
}

func (rec *record) fill(s Scrape, c *cursor) {
	r := c.records
	s.Body = rec.Body // for its slices
	*rec = record{
		Scrape: s, from: c, lineNumber: r.lines.number, line: r.line, text: r.line[r.start:r.end],
		after: s.Endpoint.parsed, parsed: make(chan struct{}), turn: make(chan struct{}),
	}
	if r.end == 0 {
		rec.decoded = r.head.Text
	}
	s.Endpoint.parsed = rec.parsed
}

func (rec *record) parse() {
	switch {
	case rec.Error != "":
		rec.parseText(nil)
		return
	case rec.decoded == nil && rec.parseText(rec.text):
		return
	case rec.decoded == nil: // the line is corrupt, splitRecord guessed wrong, or its writer escapes oddly
		if plain, ok := decodeRecord(rec.line); ok {
			rec.decoded = plain.Text
		}
	}
	rec.corrupt = rec.decoded == nil || !rec.parseText(schema.AppendEscaped(nil, []byte(*rec.decoded)))
}

func (rec *record) parseText(escaped []byte) bool {
	ok := rec.Endpoint.cache.Parse(escaped, &rec.Body)
	if rec.refused {
		rec.linesByMetric = exposition.CountLines(escaped)
	}
	return ok
}

// dropText follows parse. A record may wait long for its turn, and its text may be large.
func (rec *record) dropText() {
	rec.line = nil
	rec.text = nil
	rec.decoded = nil
}
