package window

import (
	"errors"
	"fmt"
	"os"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// Store keeps a window. Each call replaces what the one before stored.
type Store interface {
	Store(w *Window) error
}

// Recorder follows one run of a client, and stores its window at each step. It never edits the client's result.
type Recorder struct {
	Concurrency int
	ResultFile  string
	Zone        *time.Location // of times that the result gives without one
	Store       Store
	Warnf       func(format string, args ...any)

	started time.Time   // zero if the client's run was not seen
	before  os.FileInfo // the result file as it was then, if there was one
}

// Begin stores the window as running, just before its client starts.
func (r *Recorder) Begin() error {
	r.started = time.Now()
	r.before, _ = os.Stat(r.ResultFile) // usually there is none yet

	w := r.withoutResult(schema.WindowRunning)
	w.SetBounds(Span{schema.Unix(r.started.UnixNano()), maybe.Unknown}, "", maybe.Unknown)
	return r.Store.Store(w)
}

// Fail stores a window that has begun as failed.
func (r *Recorder) Fail(why string) error {
	w := r.withoutResult(schema.WindowFailed)
	w.Failure = why
	w.Infer(r.lifetime(), schema.BoundsLifetime)
	return r.Store.Store(w)
}

// Complete stores the window by the client's result. If that is unusable, a window that has begun fails.
func (r *Recorder) Complete() error {
	w, err := r.fromResult()
	if err != nil && r.begun() {
		return errors.Join(err, r.Fail(err.Error()))
	}
	if err != nil {
		return err
	}

	w.Concurrency = new(int64(r.Concurrency))
	if !w.Result.HasBounds() {
		r.Warnf("%s gives no wall-clock bounds, so the energy of this window will be an estimate", r.ResultFile)
	}
	if limit := w.Result.Concurrency; limit != nil && *limit != float64(r.Concurrency) {
		r.Warnf("%s has max_concurrency %g, and --concurrency is %d: this window's power will not be valid",
			r.ResultFile, *limit, r.Concurrency)
	}
	return r.Store.Store(w)
}

func (r *Recorder) begun() bool { return !r.started.IsZero() }

func (r *Recorder) withoutResult(status string) *Window {
	w := New(r.Concurrency)
	w.Status = status
	w.ResultFile = r.ResultFile
	return w
}

// lifetime takes its length from the monotonic clock, so that a step of the wall clock cannot make it negative.
func (r *Recorder) lifetime() Span {
	start := schema.Unix(r.started.UnixNano())
	length := max(time.Since(r.started), time.Microsecond)
	return Span{start, start + length.Seconds()}
}

func (r *Recorder) fromResult() (*Window, error) {
	file, err := r.readResultFile()
	if err != nil {
		return nil, err
	}

	index := file.Last() // the one just appended
	clues := Clues{Written: []time.Time{file.Info.ModTime()}}
	if r.begun() {
		clues.Lifetime = new(r.lifetime())
	} else {
		index = client.IndexFor(file.Results, r.Concurrency)
	}
	if index != file.Last() && !file.Results[index].HasBounds() {
		return nil, fmt.Errorf("%s holds several runs, and only the last can be placed in time: "+
			"run the client under `srt-capture window`", r.ResultFile)
	}

	w, err := file.Window(index, clues)
	if errors.Is(err, ErrNoDuration) {
		return nil, fmt.Errorf("%s has no duration that is a number above 0: "+
			"expected a benchmark's result, such as AIPerf's profile_export_aiperf.json", r.ResultFile)
	}
	return w, err
}

func (r *Recorder) readResultFile() (*ResultFile, error) {
	info, err := os.Stat(r.ResultFile)
	if err != nil {
		return nil, fmt.Errorf("the client wrote no result: %w: check --result", err)
	}
	if r.before != nil && unchanged(r.before, info) {
		return nil, fmt.Errorf("the client wrote no result: %s is from an earlier run", r.ResultFile)
	}

	file, err := ReadResultFile(r.ResultFile, r.Zone)
	if _, inContent := errors.AsType[*contentError](err); inContent {
		return nil, fmt.Errorf("%s: %w", r.ResultFile, err)
	}
	return file, err
}

func unchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
