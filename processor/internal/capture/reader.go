package capture

import (
	"cmp"
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"srtscope/internal/exposition"
	"srtscope/internal/reason"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/paged"
)

// Options configures a pass over a capture. The zero value reads all of it.
type Options struct {
	MaxSeries int
	// Keep selects the records to parse. It runs on another goroutine than Scan's visit.
	Keep     func(timestampNS int64) bool
	Progress func(done, total int64)
	// Scratch takes what is known of the series that are gone. Without it, that stays in memory.
	Scratch paged.File
}

// Scrape is one request, answered or not.
type Scrape struct {
	Endpoint    *Endpoint
	Sidecar     *attempts.Sidecar // nil for srt-slurm's scraper, and without a capture.json
	TimestampNS int64
	DurationS   *float64
	Error       string // "" if it succeeded
	// Superseded marks a record of a period that another scraper covers. It stays out of every sum.
	Superseded bool
	// Covered is a kind of Superseded: the record is srt-slurm's, and ours stand in for its endpoint.
	Covered bool

	exposition.Body
	List *SeriesList // of the Values
	New  []Series    // those that the run has not had before
}

// Series returns that of the sample at a place in Values.
func (s *Scrape) Series(place int) Series {
	return Series{ID: s.List.IDs[place], Endpoint: s.Endpoint, Key: s.Keys[s.Numbers[place]]}
}

// Attempt returns the number of the attempt that made the scrape, or 0 if no sidecar is known to have.
func (s *Scrape) Attempt() int {
	if s.Sidecar == nil {
		return 0
	}
	return s.Sidecar.Attempt.Number
}

// Reader makes one pass over a Dir.
type Reader struct {
	*Catalog // it grows during Scan

	dir     *Dir
	size    int64
	opts    Options
	merger  *merger
	corrupt map[*cursor]lineCount // found while parsing
}

// NewReader prepares a pass.
func (d *Dir) NewReader(opts Options) *Reader {
	opts.MaxSeries = cmp.Or(opts.MaxSeries, DefaultMaxSeries)
	return &Reader{
		Catalog: newCatalog(paged.NewStore(opts.Scratch)),
		dir:     d,
		size:    d.Size(),
		opts:    opts,
		merger:  newMerger(d.segments, d.maxLine),
		corrupt: map[*cursor]lineCount{},
	}
}

// Scan calls visit for every scrape, in order. The Scrape is valid during the call only.
func (r *Reader) Scan(ctx context.Context, visit func(*Scrape) error) error {
	if err := r.dir.refusal(); err != nil {
		return err
	}

	defer r.merger.close()
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	p := newPipeline(r.dir, r.merger, r.opts, workers)
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error { return p.work(ctx) })
	}
	group.Go(func() error {
		return p.inOrder(ctx, func(rec *record) error { return r.deliver(rec, visit) })
	})
	if err := group.Wait(); err != nil {
		return err
	}

	for _, c := range r.merger.all {
		*c.evidence = evidence{failed: c.losses.failed, steps: r.dir.unrecorded(c.clock.steps)}
	}
	return nil
}

func (r *Reader) deliver(rec *record, visit func(*Scrape) error) error {
	if r.opts.Progress != nil {
		r.opts.Progress(r.merger.progress.Load(), r.size)
	}
	if rec.corrupt {
		count := r.corrupt[rec.from]
		count.add(rec.lineNumber)
		r.corrupt[rec.from] = count
		return nil
	}

	r.register(&rec.Scrape)
	if r.SeriesCount() > r.opts.MaxSeries {
		return r.tooManySeries(rec)
	}

	if err := visit(&rec.Scrape); err != nil {
		return err
	}
	return r.trim()
}

// Losses returns, after Scan, how many lines were left out, and warnings about those and all other damage.
func (r *Reader) Losses() (lines int64, warnings []string) {
	for _, c := range r.merger.all {
		lost := c.losses
		lost.corrupt.merge(r.corrupt[c])
		lines += lost.lines()
		warnings = append(warnings, lost.warnings(c.Name(), r.dir.maxLine)...)

		if steps := c.evidence.steps; len(steps) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: the timestamps go back by about %.1f s at line %d: %s",
				c.Name(), -steps[0].StepS, steps[0].line, reason.ClockStepped.Remedy))
		}
	}
	return lines, warnings
}
