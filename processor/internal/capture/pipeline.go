package capture

import (
	"context"
	"sync"

	"srtscope/schema"
)

const (
	// maxWorkers is about where reading, which one does at a time, becomes the limit.
	maxWorkers = 8
	// recordsPerWorker is how far parsing may run ahead of the visits.
	recordsPerWorker = 32
)

// pipeline spreads the parsing over workers. They take turns to read a record,
// and each parses the one that it read, while that is still in its core's
// cache: memory, not arithmetic, is what limits the processor. The records of
// one endpoint are parsed in order, so no result depends on the number of workers.
type pipeline struct {
	free, taken chan *record // neither can be full

	reading   sync.Mutex
	merger    *merger
	keep      func(timestampNS int64) bool
	endpoints endpoints
	ended     bool
}

type record struct {
	Scrape
	from       *cursor
	lineNumber int

	line, text []byte  // text is the escaped part of line
	decoded    *string // the text, if the line was read the plain way
	corrupt    bool

	after, parsed chan struct{} // after is the parsed of the endpoint's record before
}

func newPipeline(m *merger, keep func(int64) bool, workers int) *pipeline {
	size := recordsPerWorker * workers
	p := &pipeline{free: make(chan *record, size), taken: make(chan *record, size), merger: m, keep: keep}
	p.endpoints.byKey = map[endpointKey]*Endpoint{}
	for range size {
		p.free <- &record{}
	}
	return p
}

func (p *pipeline) work(ctx context.Context) error {
	var buffer []byte
	for {
		var rec *record
		select {
		case rec = <-p.free:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if more, err := p.take(ctx, rec, &buffer); !more {
			return err
		}
		if rec.after != nil {
			<-rec.after
		}
		rec.parse()
		close(rec.parsed)
	}
}

// take fills rec with the next record, whose line then lies in buffer.
func (p *pipeline) take(ctx context.Context, rec *record, buffer *[]byte) (more bool, err error) {
	p.reading.Lock()
	defer p.reading.Unlock()
	for !p.ended && ctx.Err() == nil {
		c, err := p.merger.next(*buffer)
		if c == nil {
			p.ended = true
			close(p.taken)
			return false, err
		}
		*buffer = c.lines.buffer
		if s := p.identify(c); p.keep == nil || p.keep(c.headNS) {
			s.Body = rec.Body // for its slices
			*rec = record{
				Scrape: s, from: c, lineNumber: c.lines.number, line: c.line, text: c.line[c.start:c.end],
				after: s.Endpoint.parsed, parsed: make(chan struct{}),
			}
			if c.end == 0 {
				rec.decoded = c.head.Text
			}
			s.Endpoint.parsed = rec.parsed
			p.taken <- rec
			return true, nil
		}
	}
	return false, context.Cause(ctx)
}

// identify returns the scrape at c, without its samples. Of scrapers that
// overlap, ours wins over srt-slurm's, and else the first to reach an endpoint
// keeps it for as long as it runs.
func (p *pipeline) identify(c *cursor) Scrape {
	e := p.endpoints.of(&c.head)
	s := Scrape{Endpoint: e, TimestampNS: c.headNS, DurationS: c.head.DurationS, Error: c.head.Error}
	if s.Error == "" {
		if e.owner == nil || e.owner.done {
			e.owner = c
		}
		s.Covered = e.owner == c && e.Foreign && c.Stream == schema.StreamMetrics && p.merger.ownOpen > 0
		s.Superseded = e.owner != c || s.Covered
	}
	return s
}

func (p *pipeline) inOrder(ctx context.Context, deliver func(*record) error) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case rec, more := <-p.taken:
			if !more {
				return nil
			}
			<-rec.parsed
			if err := deliver(rec); err != nil {
				return err
			}
			p.free <- rec
		}
	}
}

func (rec *record) parse() {
	cache := rec.Endpoint.cache
	switch {
	case rec.Error != "":
		cache.Parse(nil, &rec.Body)
		return
	case rec.decoded == nil && cache.Parse(rec.text, &rec.Body):
		return
	case rec.decoded == nil: // the line is corrupt, splitRecord guessed wrong, or its writer escapes oddly
		if plain, ok := decodeRecord(rec.line); ok {
			rec.decoded = plain.Text
		}
	}
	rec.corrupt = rec.decoded == nil || !cache.Parse(schema.AppendEscaped(nil, []byte(*rec.decoded)), &rec.Body)
}
