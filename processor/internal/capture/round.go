package capture

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"srtscope/schema"
)

// A round is the records that are parsed together, each endpoint's on one core.
// Its size changes no result.
type round struct {
	arena   []byte // the records' lines
	records []record
}

const (
	roundBytesPerCore = 2 << 20
	maxRoundBytes     = 16 << 20
	maxRoundRecords   = 2048
)

type record struct {
	Scrape
	from       *cursor
	lineNumber int
	line       []byte // nil if text is certain to be sound
	text       []byte // escaped
	corrupt    bool
}

func newRound() *round {
	return &round{arena: make([]byte, 0, min(roundBytesPerCore*runtime.GOMAXPROCS(0), maxRoundBytes))}
}

func (r *round) reset() { r.arena, r.records = r.arena[:0], r.records[:0] }

func (r *round) fits(c *cursor) bool {
	return len(r.records) == 0 || (len(r.arena)+len(c.line) <= cap(r.arena) && len(r.records) < maxRoundRecords)
}

// add completes s with a copy of the head of c.
func (r *round) add(c *cursor, s Scrape) {
	if len(r.records) < cap(r.records) {
		r.records = r.records[:len(r.records)+1] // keeps the slices of an earlier Body
	} else {
		r.records = append(r.records, record{})
	}
	rec := &r.records[len(r.records)-1]
	s.TimestampNS, s.DurationS, s.Error, s.Body = c.head.TimestampNS, c.head.DurationS, c.head.Error, rec.Body
	*rec = record{Scrape: s, from: c, lineNumber: c.lines.number}
	at := len(r.arena)
	switch {
	case rec.Error != "":
	case c.end > 0:
		r.arena = append(r.arena, c.line...)
		rec.line, rec.text = r.arena[at:], r.arena[at+c.start:at+c.end]
	default:
		r.arena = schema.AppendEscaped(r.arena, []byte(*c.head.Text))
		rec.text = r.arena[at:]
	}
}

func (r *round) parse() {
	byEndpoint := map[*Endpoint][]*record{}
	for i := range r.records {
		rec := &r.records[i]
		byEndpoint[rec.Endpoint] = append(byEndpoint[rec.Endpoint], rec)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, records := range byEndpoint {
		group.Go(func() error {
			for _, rec := range records {
				rec.parse()
			}
			return nil
		})
	}
	_ = group.Wait() // parse returns no error
}

func (rec *record) parse() {
	if rec.Endpoint.cache.Parse(rec.text, &rec.Body) {
		return
	}
	// The line is corrupt, splitRecord guessed wrong, or its writer escapes oddly.
	plain, ok := decodeRecord(rec.line)
	rec.corrupt = !ok || plain.Text == nil ||
		!rec.Endpoint.cache.Parse(schema.AppendEscaped(nil, []byte(*plain.Text)), &rec.Body)
}
