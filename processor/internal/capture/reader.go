package capture

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"srtscope/internal/exposition"
)

// DefaultMaxSeries is the limit on the series of a run.
const DefaultMaxSeries = 5_000_000

// Options configures a pass over a capture. The zero value reads all of it.
type Options struct {
	MaxSeries int
	MaxLine   int
	// Keep selects the records to parse. It runs on another goroutine than Scan's visit.
	Keep     func(timestampNS int64) bool
	Progress func(done, total int64)
}

// Scrape is one attempt. Its Series are indexes into Reader.Series.
type Scrape struct {
	Endpoint    *Endpoint
	TimestampNS int64
	DurationS   *float64
	Error       string // "" if it succeeded
	// Superseded marks a record of a period that another scraper covers. It stays out of every sum.
	Superseded bool
	// Covered is a kind of Superseded: the record is srt-slurm's, and ours stand in for its endpoint.
	Covered bool
	exposition.Body
}

// Reader makes one pass over a Dir.
type Reader struct {
	// Endpoints and Series grow during Scan, in order of first appearance.
	Endpoints []*Endpoint
	Series    []Series

	dir    *Dir
	size   int64
	opts   Options
	merger *merger
	losses map[*cursor]loss // found while parsing
}

// NewReader prepares a pass.
func (d *Dir) NewReader(opts Options) *Reader {
	opts.MaxSeries = cmp.Or(opts.MaxSeries, DefaultMaxSeries)
	return &Reader{dir: d, size: d.Size(), opts: opts, merger: newMerger(d.segments, cmp.Or(opts.MaxLine, DefaultMaxLine)), losses: map[*cursor]loss{}}
}

// Scan calls visit for every attempt, in order. The Scrape is valid during the call only.
func (r *Reader) Scan(ctx context.Context, visit func(*Scrape) error) error {
	defer r.merger.close()
	workers := min(runtime.GOMAXPROCS(0), maxWorkers)
	p := newPipeline(r.merger, r.opts.Keep, workers)
	group, ctx := errgroup.WithContext(ctx)
	for range workers {
		group.Go(func() error { return p.work(ctx) })
	}
	group.Go(func() error {
		return p.inOrder(ctx, func(rec *record) error { return r.deliver(rec, visit) })
	})
	return group.Wait()
}

func (r *Reader) deliver(rec *record, visit func(*Scrape) error) error {
	if r.opts.Progress != nil {
		r.opts.Progress(r.merger.progress.Load(), r.size)
	}
	if rec.corrupt {
		l := r.losses[rec.from]
		l.add(loss{1, rec.lineNumber})
		r.losses[rec.from] = l
		return nil
	}
	if r.register(&rec.Scrape); len(r.Series) > r.opts.MaxSeries {
		return r.tooManySeries()
	}
	return visit(&rec.Scrape)
}

// register turns the cache's series numbers into the run's.
func (r *Reader) register(s *Scrape) {
	e := s.Endpoint
	if !e.known {
		e.known, e.Index = true, len(r.Endpoints)
		r.Endpoints = append(r.Endpoints, e)
	}
	for i, number := range s.Series {
		for int(number) >= len(e.ids) {
			e.ids = append(e.ids, 0)
		}
		if e.ids[number] == 0 {
			r.Series = append(r.Series, Series{e, s.Keys[number]})
			e.ids[number] = int32(len(r.Series))
		}
		s.Series[i] = e.ids[number] - 1
	}
}

func (r *Reader) tooManySeries() error {
	counts := map[string]int{}
	for _, s := range r.Series {
		counts[s.Name()]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	names = names[:min(len(names), 5)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%q (%d)", name, counts[name])
	}
	return fmt.Errorf("%s has more than %d series, most of them in %s: raise --max-series to process it anyway",
		r.dir.Path, r.opts.MaxSeries, strings.Join(names, ", "))
}

// Losses returns, after Scan, how many lines were no records, and warnings that say where.
func (r *Reader) Losses() (lines int64, warnings []string) {
	for _, c := range r.merger.all {
		l := c.loss
		l.add(r.losses[c])
		if lines += l.lines; l.lines > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %d torn or corrupt lines were left out; the first is line %d", c.Name(), l.lines, l.firstLine))
		}
		if c.lines.tooLong {
			warnings = append(warnings, fmt.Sprintf("%s has lines over %d bytes: raise --max-line to read them", c.Name(), c.lines.maxLine))
		}
		if c.lines.damage != nil {
			warnings = append(warnings, fmt.Sprintf("%s breaks off at line %d (%v); the records before that were read", c.Name(), c.lines.number, c.lines.damage))
		}
	}
	return lines, warnings
}
