package capture

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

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
	opts      Options
	origins   origins
	endpoints endpoints
	ended     bool
	failure   error // why reading ended early; it follows the records before it

	// These count the series that the endpoints' caches hold, which is never more than the run has had.
	parsedSeries    atomic.Int64
	deliveredSeries int // it changes only between the turns of two records
}

func newPipeline(d *Dir, m *merger, opts Options, workers int) *pipeline {
	size := recordsPerWorker * workers
	p := &pipeline{free: make(chan *record, size), taken: make(chan *record, size), merger: m, opts: opts}
	p.origins = newOrigins(d)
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

		if !p.take(ctx, rec, &buffer) {
			return nil
		}
		if rec.after != nil {
			<-rec.after
		}

		rec.Endpoint.cache.Admit = func() bool { return p.admitSeries(ctx, rec) }
		rec.parse()

		rec.newSeries -= rec.Forgotten
		p.parsedSeries.Add(-int64(rec.Forgotten))
		rec.dropText()
		close(rec.parsed)
	}
}

// take fills rec with the next record, whose line then lies in buffer. It reports whether there was one.
func (p *pipeline) take(ctx context.Context, rec *record, buffer *[]byte) bool {
	p.reading.Lock()
	defer p.reading.Unlock()
	for !p.ended {
		c, err := p.merger.next(ctx, *buffer)
		if c == nil {
			p.end(err)
			break
		}
		*buffer = c.records.lines.buffer.bytes

		s := p.identify(c)
		if limit := maxEndpoints(p.opts.MaxSeries); len(p.endpoints.byKey) > limit {
			p.end(tooManyEndpoints(c.path, limit))
			break
		}
		if p.opts.Keep == nil || p.opts.Keep(s.TimestampNS) {
			rec.fill(s, c)
			p.taken <- rec
			return true
		}
	}
	return false
}

func (p *pipeline) end(failure error) {
	p.ended = true
	p.failure = failure
	close(p.taken)
}

// admitSeries counts a new series of rec, and reports whether its parsing may go on. Once the workers have
// passed the limit between them, each waits for its turn. So the pass ends at the same record however many they are.
func (p *pipeline) admitSeries(ctx context.Context, rec *record) bool {
	rec.newSeries++
	if p.parsedSeries.Add(1) <= int64(p.opts.MaxSeries) {
		return true
	}

	select {
	case <-rec.turn:
		rec.refused = p.deliveredSeries+rec.newSeries > p.opts.MaxSeries
	case <-ctx.Done():
		rec.refused = true
	}
	return !rec.refused
}

// identify returns the scrape at c, without its samples. Of scrapers that
// overlap, ours wins over srt-slurm's, a later attempt over an earlier one, and else
// the first to reach a server keeps it for as long as it runs.
func (p *pipeline) identify(c *cursor) Scrape {
	head := &c.records.head
	from := p.origins.of(head, c.Number)
	e := p.endpoints.of(head, from.endpoint)

	s := Scrape{Endpoint: e, Sidecar: from.sidecar, TimestampNS: head.TimestampNS, DurationS: head.DurationS, Error: head.Error}
	if s.Error != "" {
		return s
	}

	e.attempt = max(e.attempt, s.Attempt())
	counts := cmp.Or(from.claim, &e.claim).take(c) && s.Attempt() == e.attempt
	s.Covered = counts && e.Foreign && c.Stream == schema.StreamMetrics && p.merger.ownOpen > 0
	s.Superseded = !counts || s.Covered
	noteFrame(&s, c.records.lines.frame)
	return s
}

func (p *pipeline) inOrder(ctx context.Context, deliver func(*record) error) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case rec, more := <-p.taken:
			if !more {
				return p.failure
			}
			close(rec.turn)
			<-rec.parsed
			if ctx.Err() != nil { // its parsing may have been cut short
				return context.Cause(ctx)
			}

			if err := deliver(rec); err != nil {
				return err
			}
			p.deliveredSeries += rec.newSeries
			p.free <- rec
		}
	}
}
