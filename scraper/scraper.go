// Package scraper polls targets at a steady pace and appends what they answer,
// unparsed, to the raw capture. Each target has a goroutine of its own, so a
// slow one delays no other, and none of them ever waits for the disk.
package scraper

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"srtscope/schema"
	"srtscope/scraper/internal/fetch"
	"srtscope/scraper/internal/journal"
)

// reservedRoom is the queue that GPU bodies and errors each have to themselves.
const reservedRoom = 32 << 20

// Options configures a Scraper. Targets of role "gpu" follow PowerInterval and
// PowerTimeout, and are asked again at once after a timeout.
type Options struct {
	Dir      string
	Compress bool // the bodies, with zstd
	Segment  int  // the first segment number to try

	Interval, Timeout           time.Duration
	PowerInterval, PowerTimeout time.Duration

	MaxBody, MaxQueue, MinFree int64
	MaxBytes                   int64 // 0 for no limit

	Transport http.RoundTripper // nil for the network
	WallClock func() int64      // epoch nanoseconds
	// Observe sees every request's outcome, on the goroutine of its target. It must not block.
	Observe func(Scrape)
	Warnf   func(format string, args ...any)
}

// Scrape is the outcome of one request.
type Scrape struct {
	Target      int // its index in the list given to Start
	URL         string
	Tick        int64
	TimestampNS int64 // when the answer arrived
	Duration    time.Duration
	Body        []byte // valid only during Observe
	Err         error
}

// TimedOut reports whether the request was cut off by its timeout.
func (s Scrape) TimedOut() bool { return errors.Is(s.Err, context.DeadlineExceeded) }

// NotFound reports whether the server answered, but has no metrics at that URL.
func (s Scrape) NotFound() bool {
	return errors.Is(s.Err, fetch.StatusError(http.StatusNotFound)) || errors.Is(s.Err, fetch.ErrJSON)
}

// Scraper is a running capture.
type Scraper struct {
	opts    Options
	client  *http.Client
	started time.Time
	targets []*target

	disk     *journal.Disk
	journals map[schema.Stream]*journal.Journal

	firstRound chan struct{}
	stopping   chan struct{}
	abort      context.CancelFunc
	polling    sync.WaitGroup
}

// Start scrapes every target at once, and then on each tick until Stop.
func Start(targets []schema.Target, opts Options) (*Scraper, error) {
	s := &Scraper{
		opts: opts, client: fetch.NewClient(opts.Transport),
		disk:       &journal.Disk{Dir: opts.Dir, MinFree: opts.MinFree, MaxBytes: opts.MaxBytes, Warnf: opts.Warnf},
		journals:   map[schema.Stream]*journal.Journal{},
		firstRound: make(chan struct{}), stopping: make(chan struct{}),
	}
	for i, t := range targets {
		endpoint, err := fetch.NewEndpoint(s.client, t, opts.MaxBody)
		if err != nil {
			return nil, err
		}
		s.targets = append(s.targets, newTarget(s, i, t, endpoint))
	}
	s.startJournal(schema.StreamErrors)
	for _, t := range s.targets {
		s.startJournal(t.stream)
	}

	ctx, abort := context.WithCancel(context.Background())
	s.abort, s.started = abort, time.Now()
	var first sync.WaitGroup
	for _, t := range s.targets {
		first.Add(1)
		s.polling.Go(func() { t.poll(ctx, first.Done) })
	}
	s.polling.Go(func() {
		first.Wait()
		close(s.firstRound)
	})
	return s, nil
}

func (s *Scraper) startJournal(stream schema.Stream) {
	if s.journals[stream] != nil {
		return
	}
	segment, room := schema.Segment{Stream: stream, Number: s.opts.Segment}, int64(reservedRoom)
	if stream == schema.StreamMetrics {
		room = s.opts.MaxQueue
	}
	if s.opts.Compress && stream != schema.StreamErrors {
		segment.Compression = schema.Zstd
	}
	s.journals[stream] = journal.Start(s.disk, segment, room)
}

// FirstRound is closed once every target has been tried.
func (s *Scraper) FirstRound() <-chan struct{} { return s.firstRound }

// Stop scrapes every target once more, for at most patience. Observe is not
// called after it returns.
func (s *Scraper) Stop(patience time.Duration) {
	close(s.stopping)
	timer := time.AfterFunc(patience, s.abort)
	s.polling.Wait()
	timer.Stop()
	s.abort()
	s.client.CloseIdleConnections()
}

// Close follows Stop. It writes what is queued, unless ctx ends first.
func (s *Scraper) Close(ctx context.Context) error {
	var errs []error
	// Errors go last: a body that cannot be stored adds one.
	for _, stream := range []schema.Stream{schema.StreamGPU, schema.StreamMetrics, schema.StreamErrors} {
		if j := s.journals[stream]; j != nil {
			errs = append(errs, j.Close(ctx))
		}
	}
	return errors.Join(errs...)
}

// Counts returns what became of each target's ticks, and the bytes written.
func (s *Scraper) Counts() ([]schema.TargetCounts, int64) {
	counts := make([]schema.TargetCounts, len(s.targets))
	for i, t := range s.targets {
		t.count(func(c *schema.TargetCounts) { counts[i] = *c })
	}
	return counts, s.disk.Written()
}
