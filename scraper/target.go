package scraper

import (
	"context"
	"sync"
	"time"

	"srtscope/internal/fetch"
	"srtscope/internal/scrapeerror"
	"srtscope/schema"
	"srtscope/scraper/internal/journal"
)

// The shares of the memory for bodies that may be waiting for the disk when one more is queued.
// The rest stays for reading, so that power is measured however slow the disk is.
const (
	serversQueueShare   = 0.75
	exportersQueueShare = 0.875
)

// target polls one endpoint, with one request in flight at most.
type target struct {
	scraper  *Scraper
	index    int
	endpoint *fetch.Endpoint
	identity schema.Record
	stream   schema.Stream

	interval   time.Duration
	queueShare float64
	turns      chan struct{} // nil if it keeps a connection

	nextTick int64 // the first that is not accounted for

	mu     sync.Mutex
	counts schema.TargetCounts
}

func newTarget(s *Scraper, index int, planned schema.Target, endpoint *fetch.Endpoint) *target {
	t := &target{
		scraper:    s,
		index:      index,
		endpoint:   endpoint,
		identity:   schema.NewRecord(planned),
		stream:     schema.StreamMetrics,
		interval:   s.opts.Interval,
		queueShare: serversQueueShare,
		counts:     schema.TargetCounts{URL: planned.URL, Role: planned.Role, Worker: planned.Worker, Rank: planned.Rank},
	}
	if planned.Role == schema.RoleGPU {
		t.stream = schema.StreamGPU
		t.interval = s.opts.PowerInterval
		t.queueShare = exportersQueueShare
	}
	return t
}

func (t *target) isExporter() bool { return t.stream == schema.StreamGPU }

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

	// The closing scrape comes ahead of its tick, and counts as due now.
	scheduledNS := t.scraper.opts.WallClock() - int64(max(0, time.Since(t.due(tick))))

	timedOut := t.request(ctx, tick, scheduledNS)
	if timedOut && t.isExporter() {
		t.request(ctx, tick, scheduledNS)
	}
}

func (t *target) request(ctx context.Context, tick, scheduledNS int64) (timedOut bool) {
	endTurn := t.takeTurn()
	began := time.Now()
	passage := &passage{lanes: t.scraper.lanes, deadline: began.Add(lanePatience(t.scraper.opts))}
	if !t.isExporter() {
		t.endpoint.BeforeBody = passage.awaitLane
	}
	answer, err := t.endpoint.Metrics(ctx)
	endTurn()

	// The wait for a lane is ours, and not the server's: its answer was there already.
	scrape := Scrape{
		Target:      t.index,
		URL:         t.endpoint.URL(),
		Tick:        tick,
		TimestampNS: t.scraper.opts.WallClock() - int64(passage.waited),
		Duration:    time.Since(began) - passage.waited,
		Err:         err,
	}
	if err == nil {
		scrape.Body = answer.Bytes()
	}
	t.skipBefore(t.currentTick()+1, "the request before was still running")
	t.scraper.opts.Observe(scrape)

	record := t.record(scrape.TimestampNS, scheduledNS)
	record.DurationS = new(scrape.Duration.Seconds())
	record.ContentType = answer.ContentType
	if err == nil {
		t.store(record, answer, passage)
		return false
	}

	passage.end()
	t.count(func(c *schema.TargetCounts) {
		c.Failed++
		c.LastError = err.Error()
	})
	t.storeError(record, err.Error())
	return scrape.TimedOut()
}

// skipBefore records the ticks before tick as missed. They are never replayed.
func (t *target) skipBefore(tick int64, why string) {
	for ; t.nextTick < tick; t.nextTick++ {
		dueNS := t.scraper.opts.WallClock() - int64(time.Since(t.due(t.nextTick)))
		t.count(func(c *schema.TargetCounts) { c.Skipped++ })
		t.storeError(t.record(dueNS, dueNS), scrapeerror.Skipped+why)
	}
}

func (t *target) record(timestampNS, scheduledNS int64) schema.Record {
	r := t.identity
	r.EndpointURL = t.endpoint.URL()
	r.TimestampNS = timestampNS
	r.ScheduledNS = scheduledNS
	return r
}

// store hands an answer over to the journal. It counts as dropped until it is written.
func (t *target) store(record schema.Record, answer fetch.Answer, passage *passage) {
	size := int64(len(answer.Bytes()))
	t.count(func(c *schema.TargetCounts) {
		c.URL = record.EndpointURL
		c.Dropped++
	})

	done := func(err error) {
		answer.Release()
		passage.end()
		if err == nil {
			t.count(func(c *schema.TargetCounts) {
				c.Dropped--
				c.Stored++
				c.Bytes += size
			})
			return
		}

		t.scraper.opts.Warnf("scrapes are not being stored: %v", err)
		t.count(func(c *schema.TargetCounts) { c.LastError = scrapeerror.Dropped + err.Error() })
		t.storeError(record, scrapeerror.Dropped+err.Error())
	}

	if !answer.Queue(t.queueShare) {
		done(journal.ErrNoRoom)
		return
	}
	t.scraper.journals[t.stream].Append(journal.Entry{Record: record, Body: answer.Bytes(), Done: done})
}

func (t *target) storeError(record schema.Record, message string) {
	record.Error = message
	done := func(err error) {
		if err != nil {
			t.scraper.opts.Warnf("failed scrapes are not being recorded: %v", err)
		}
	}
	t.scraper.journals[schema.StreamErrors].Append(journal.Entry{Record: record, Done: done})
}

func (t *target) count(update func(*schema.TargetCounts)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	update(&t.counts)
}
