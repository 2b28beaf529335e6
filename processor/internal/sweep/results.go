package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// AddResults makes a window for each result that matches pattern and has none
// yet. A relative pattern is tried in the log directory first.
func (s *Sweep) AddResults(logDir, pattern string, zone *time.Location) error {
	paths, err := fs.Glob(os.DirFS(logDir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(logDir, path)
	}
	if len(paths) == 0 {
		paths, err = filepath.Glob(pattern)
	}
	if err != nil {
		return fmt.Errorf("--result %s: %w", pattern, err)
	}
	if len(paths) == 0 {
		s.Warnings = append(s.Warnings, "--result "+pattern+" matches no file")
	}
	var added []*Window
	for _, path := range paths {
		w, err := s.readResult(logDir, path, zone)
		if err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("--result: %s was left out: %v", path, err))
		} else if w != nil {
			added = append(added, w)
		}
	}
	slices.SortStableFunc(added, func(a, b *Window) int { return cmp.Compare(a.Start, b.Start) })
	for _, w := range added {
		s.add(w)
	}
	s.index()
	return nil
}

// readResult returns nil if a finished window points at the file already.
func (s *Sweep) readResult(logDir, path string, zone *time.Location) (*Window, error) {
	results, info, err := ReadResults(path, zone)
	if err != nil {
		return nil, err
	}
	for _, w := range s.Windows {
		if w.Status == schema.WindowCompleted && filepath.Base(w.resultPath) == info.Name() {
			if theirs, err := os.Stat(filepath.Join(logDir, w.resultPath)); err == nil && os.SameFile(info, theirs) {
				return nil, nil
			}
		}
	}
	if len(results) > 1 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("--result: %s holds %d runs, and only the last can be placed in time", path, len(results)))
	}
	return FromResult(audit.Stem(path), &results[len(results)-1], info.ModTime())
}

// ReadResults reads a client's file.
func ReadResults(path string, zone *time.Location) ([]schema.Result, os.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	data, err := schema.ReadText(path)
	if err != nil {
		return nil, nil, err
	}
	results, err := schema.ParseResults(data, zone)
	return results, info, err
}

// FromResult returns the window of a result, whose file was written at saved.
func FromResult(id string, r *schema.Result, saved time.Time) (*Window, error) {
	if !(maybe.Of(r.DurationS) > 0) {
		return nil, errors.New("it has no duration that is a number above 0: expected the result of a benchmark client")
	}
	w := &Window{Status: schema.WindowCompleted, Result: r, Afterwards: true}
	w.WindowID = &id
	if c := maybe.Of(cmp.Or(r.Concurrency, r.LoadConcurrency)); c >= 1 && c == math.Trunc(c) {
		w.Concurrency = new(int64(c))
	}
	if r.HasBounds() {
		w.setBounds(*r.StartUnix, *r.EndUnix, schema.BoundsResult, 0)
		w.Faults = audit.CheckClock(w.Start, w.End, *r.DurationS)
		return w, nil
	}
	// Copying a file changes its time, and the date inside it has no zone: either may be the right one.
	times := []time.Time{saved}
	if r.SavedAt != nil {
		times = []time.Time{r.SavedAt.Add(time.Second), saved}
	}
	for _, t := range slices.Backward(times) {
		end := schema.Unix(t.UnixNano())
		w.infer(schema.BoundsFileTime, end-*r.DurationS, end)
	}
	return w, nil
}

// add lets w stand in for an unfinished window of its concurrency, if there is one.
func (s *Sweep) add(w *Window) {
	same := func(other *Window) bool { return maybe.Of(other.Concurrency) == maybe.Of(w.Concurrency) }
	// A window that points at a copy of this result has its figures.
	if slices.ContainsFunc(s.Windows, func(other *Window) bool {
		return other.Result != nil && maybe.Of(other.Result.DurationS) == *w.Result.DurationS && !other.Afterwards &&
			(other.Start == w.Start || (same(other) && !w.Result.HasBounds()))
	}) {
		return
	}
	w.Faults = append(w.Faults, schema.Detail{
		Code: schema.WindowMissing, Message: "this window was made afterwards from --result: run the client under `srt-capture window` for valid power",
	})
	if i := slices.IndexFunc(s.Windows, func(other *Window) bool { return same(other) && !maybe.Known(other.End) }); i >= 0 {
		s.Windows = slices.Delete(s.Windows, i, i+1)
	}
	for n, stem := 2, *w.WindowID; slices.ContainsFunc(s.Windows, func(other *Window) bool {
		return other.WindowID != nil && *other.WindowID == *w.WindowID
	}); n++ {
		w.WindowID = new(fmt.Sprintf("%s-%d", stem, n))
	}
	s.Windows = append(s.Windows, w)
}
