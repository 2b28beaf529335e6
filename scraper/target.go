package scraper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"srtscope/schema"
	"srtscope/scraper/internal/fetch"
	"srtscope/scraper/internal/journal"
)

// maxPooledBody keeps one endless body from holding its memory for the rest of the run.
const maxPooledBody = 8 << 20

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func release(body *bytes.Buffer) {
	if body.Cap() <= maxPooledBody {
		bodies.Put(body)
	}
}

// target polls one endpoint, with one request in flight at most.
type target struct {
	scraper  *Scraper
	index    int
	endpoint *fetch.Endpoint
	identity schema.Record
	stream   schema.Stream

	interval, timeout time.Duration
	timeoutFlag       string

	nextTick int64 // the first that is not accounted for
	lastSize int

	mu     sync.Mutex
	counts schema.TargetCounts
}

func newTarget(s *Scraper, index int, planned schema.Target, endpoint *fetch.Endpoint) *target {
	t := &target{
		scraper: s, index: index, endpoint: endpoint, identity: schema.NewRecord(planned),
		stream: schema.StreamMetrics, interval: s.opts.Interval, timeout: s.opts.Timeout, timeoutFlag: "--timeout",
		counts: schema.TargetCounts{URL: planned.URL, Role: planned.Role, Worker: planned.Worker, Rank: planned.Rank},
	}
	if planned.Role == schema.RoleGPU {
		t.stream, t.interval, t.timeout, t.timeoutFlag = schema.StreamGPU, s.opts.PowerInterval, s.opts.PowerTimeout, "--power-timeout"
	}
	return t
}

func (t *target) poll(ctx context.Context, triedOnce func()) {
	t.tick(ctx)
	triedOnce()
	timer := time.NewTimer(0)
	defer timer.Stop()
	for last := false; !last && !t.endpoint.GaveUp() && ctx.Err() == nil; {
		timer.Reset(time.Until(t.due(t.nextTick)))
		select {
		case <-timer.C:
			t.skipBefore(t.currentTick(), "the sidecar was not running")
		case <-t.scraper.stopping:
			last = true
		}
		t.tick(ctx)
	}
}

// due returns a tick's time. Counting from the start keeps errors from adding up.
func (t *target) due(tick int64) time.Time {
	return t.scraper.started.Add(time.Duration(tick) * t.interval)
}

func (t *target) currentTick() int64 { return int64(time.Since(t.scraper.started) / t.interval) }

func (t *target) tick(ctx context.Context) {
	tick := t.nextTick
	t.nextTick++
	// The closing scrape is due now, ahead of its tick.
	scheduledNS := t.scraper.opts.WallClock() - int64(max(0, time.Since(t.due(tick))))
	if timedOut := t.request(ctx, tick, scheduledNS); timedOut && t.stream == schema.StreamGPU {
		t.request(ctx, tick, scheduledNS)
	}
}

func (t *target) request(ctx context.Context, tick, scheduledNS int64) (timedOut bool) {
	body := bodies.Get().(*bytes.Buffer)
	body.Reset()
	body.Grow(t.lastSize + t.lastSize/32 + bytes.MinRead)
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()

	began := time.Now()
	contentType, err := t.endpoint.Get(ctx, body)
	scrape := Scrape{
		Target: t.index, URL: t.endpoint.URL(), Tick: tick,
		TimestampNS: t.scraper.opts.WallClock(), Duration: time.Since(began), Err: explain(ctx, err, t.timeout, t.timeoutFlag),
	}
	if err == nil {
		scrape.Body, t.lastSize = body.Bytes(), body.Len()
	}
	t.skipBefore(t.currentTick()+1, "the request before was still running")
	t.scraper.opts.Observe(scrape)

	record := t.record(scrape.TimestampNS, scheduledNS)
	record.DurationS, record.ContentType = new(scrape.Duration.Seconds()), contentType
	if err == nil {
		t.store(record, body)
		return false
	}
	release(body)
	t.count(func(c *schema.TargetCounts) { c.Failed++; c.LastError = scrape.Err.Error() })
	t.storeError(record, scrape.Err.Error())
	return scrape.TimedOut()
}

// explain rewords the error of a request that ctx cut off.
func explain(ctx context.Context, err error, timeout time.Duration, flag string) error {
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("timeout after %s (%s): %w", timeout, flag, ctx.Err())
	default:
		return errors.New("no answer before the run ended")
	}
}

// skipBefore records the ticks before tick as missed. They are never replayed.
func (t *target) skipBefore(tick int64, why string) {
	for ; t.nextTick < tick; t.nextTick++ {
		dueNS := t.scraper.opts.WallClock() - int64(time.Since(t.due(t.nextTick)))
		t.count(func(c *schema.TargetCounts) { c.Skipped++ })
		t.storeError(t.record(dueNS, dueNS), "skipped: "+why)
	}
}

func (t *target) record(timestampNS, scheduledNS int64) schema.Record {
	r := t.identity
	r.EndpointURL, r.TimestampNS, r.ScheduledNS = t.endpoint.URL(), timestampNS, scheduledNS
	return r
}

// store hands body over to the journal. It counts as dropped until it is written.
func (t *target) store(record schema.Record, body *bytes.Buffer) {
	size := int64(body.Len())
	t.count(func(c *schema.TargetCounts) { c.URL = record.EndpointURL; c.Dropped++ })
	t.scraper.journals[t.stream].Append(journal.Entry{Record: record, Body: body.Bytes(), Done: func(err error) {
		release(body)
		if err == nil {
			t.count(func(c *schema.TargetCounts) { c.Dropped--; c.Stored++; c.Bytes += size })
			return
		}
		t.scraper.opts.Warnf("scrapes are not being stored: %v", err)
		t.count(func(c *schema.TargetCounts) { c.LastError = "dropped: " + err.Error() })
		t.storeError(record, "dropped: "+err.Error())
	}})
}

func (t *target) storeError(record schema.Record, message string) {
	record.Error = message
	t.scraper.journals[schema.StreamErrors].Append(journal.Entry{Record: record, Done: func(err error) {
		if err != nil {
			t.scraper.opts.Warnf("failed scrapes are not being recorded: %v", err)
		}
	}})
}

func (t *target) count(update func(*schema.TargetCounts)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update(&t.counts)
}
