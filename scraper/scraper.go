// Package scraper polls targets at a steady pace and appends what they answer,
// unparsed, to the raw capture. Each target has a goroutine of its own, so a
// slow one delays no other's request, and none of them misses a tick for the disk.
package scraper

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"srtscope/internal/fetch"
	"srtscope/schema"
	"srtscope/scraper/internal/journal"
)

// reservedRoom is the queue that GPU bodies and errors each have to themselves.
const reservedRoom = 16 << 20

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
	// MaxMemory is for all bodies together, while they are read and while they wait for
	// the disk. 0 means 256 MiB, or more if MaxQueue or two of MaxBody are larger.
	MaxMemory int64

	// APIKey is sent as a bearer token to every target whose role is not "gpu" or "host". It is never stored.
	APIKey string

	Transport http.RoundTripper // nil for the network
	WallClock func() int64      // epoch nanoseconds
	// Observe sees every request's outcome, on the goroutine of its target. It must not block.
	Observe func(Scrape)
	Warnf   func(format string, args ...any)
}

func (o Options) forRequests() fetch.Options {
	return fetch.Options{
		Timeout:      o.Timeout,
		PowerTimeout: o.PowerTimeout,
		MaxBody:      o.MaxBody,
		MaxMemory:    o.MaxMemory,
		MaxQueue:     o.MaxQueue,
		APIKey:       o.APIKey,
		Transport:    o.Transport,
	}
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
	client  *fetch.Client
	started time.Time
	targets []*target

	disk     *journal.Disk
	journals map[schema.Stream]*journal.Journal
	lanes    chan struct{}

	firstRound chan struct{}
	stopping   chan struct{}
	abort      context.CancelFunc
	polling    sync.WaitGroup
}

// Start connects to every target, scrapes them all at once, and then on each tick until Stop.
func Start(targets []schema.Target, opts Options) (*Scraper, error) {
	s := &Scraper{
		opts:       opts,
		client:     fetch.NewClient(opts.forRequests()),
		disk:       &journal.Disk{Dir: opts.Dir, MinFree: opts.MinFree, MaxBytes: opts.MaxBytes, Warnf: opts.Warnf},
		journals:   map[schema.Stream]*journal.Journal{},
		lanes:      make(chan struct{}, laneCount),
		firstRound: make(chan struct{}),
		stopping:   make(chan struct{}),
	}
	for i, t := range targets {
		endpoint, err := s.client.NewEndpoint(t)
		if err != nil {
			return nil, err
		}
		s.targets = append(s.targets, newTarget(s, i, t, endpoint))
	}

	s.startJournal(schema.StreamErrors)
	for _, t := range s.targets {
		s.startJournal(t.stream)
	}

	s.shareConnections()
	s.connect()
	s.startPolling()
	return s, nil
}

func (s *Scraper) startPolling() {
	ctx, abort := context.WithCancel(context.Background())
	s.abort = abort
	s.started = time.Now()

	var untried sync.WaitGroup
	for _, t := range s.targets {
		untried.Add(1)
		s.polling.Go(func() { t.poll(ctx, untried.Done) })
	}
	s.polling.Go(func() {
		untried.Wait()
		close(s.firstRound)
	})
}

func (s *Scraper) startJournal(stream schema.Stream) {
	if s.journals[stream] != nil {
		return
	}

	segment := schema.Segment{Stream: stream, Number: s.opts.Segment}
	if s.opts.Compress && stream != schema.StreamErrors {
		segment.Compression = schema.Zstd
	}

	room := int64(reservedRoom)
	if stream == schema.StreamMetrics {
		room = s.opts.MaxQueue
	}
	s.journals[stream] = journal.Start(s.disk, segment, room)
}

// FirstRound is closed once every target has been tried.
func (s *Scraper) FirstRound() <-chan struct{} { return s.firstRound }

// Stop scrapes every target once more, for at most patience. Observe is not
// called after it returns.
func (s *Scraper) Stop(patience time.Duration) {
	for _, j := range s.journals {
		j.CheckAgain() // the closing scrapes must not go into a file that has just been removed
	}

	close(s.stopping)
	timer := time.AfterFunc(patience, s.abort)
	s.polling.Wait()
	timer.Stop()
	s.abort()

	for _, t := range s.targets {
		t.endpoint.Close()
	}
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
	s.client.Close()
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
