package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// parse sets the file's window, its fault, or both.
func (f *windowFile) parse(dir, logDir string) {
	if err := f.read(dir); err != nil {
		f.fault = new(reason.WindowMalformed.Detailf("%s: %v", f.path(), err))
		return
	}
	if !validResultPath(f.window.ResultPath, f.name, logDir) {
		f.fault = new(reason.ResultPathInvalid.Detailf(
			"%s: result_path is %q: expected a path below the log directory, with the window's stem", f.path(), f.window.ResultPath))
		return
	}
	if err := checkStatus(*f.window); err != nil {
		f.fault = new(reason.WindowMalformed.Detailf("%s: %v", f.path(), err))
	}
}

// read sets the file's window if it is JSON at all: even a wrong value leaves the other keys read.
func (f *windowFile) read(dir string) error {
	data, err := readJSON(filepath.Join(dir, f.path()))
	if err != nil {
		return err
	}

	f.window = &schema.Window{StartUnix: math.NaN(), ExpectedWindow: schema.ExpectedWindow{Concurrency: math.MinInt}}
	if err := json.Unmarshal(data, f.window); err != nil {
		return err
	}
	if err := schema.CheckVersion("it", f.window.Version, schema.PowerVersion); err != nil {
		return err
	}
	return checkIdentity(*f.window)
}

// readJSON reads one JSON value as strictly as the upstream validators do.
func readJSON(path string) ([]byte, error) {
	const limit = 1 << 30
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil, err
	}
	if data = schema.NullNonFinite(data); !json.Valid(data) {
		return nil, fmt.Errorf("expected one JSON object, in UTF-8 without a byte order mark: %w", json.Unmarshal(data, new(any)))
	}
	return data, nil
}

func checkIdentity(w schema.Window) error {
	switch {
	case w.Version != schema.PowerVersion || w.ClockSource != schema.ClockSource:
		return fmt.Errorf("expected schema_version %d and clock_source %q", schema.PowerVersion, schema.ClockSource)
	case w.BenchmarkType == "" || w.Concurrency == math.MinInt || math.IsNaN(w.StartUnix):
		return errors.New("expected benchmark_type, concurrency and benchmark_start_time_unix")
	}
	return nil
}

// statuses says which keys each status of a window must have; it must not have the others.
var statuses = map[string]struct{ ended, reason bool }{
	schema.WindowRunning:     {},
	schema.WindowCompleted:   {ended: true},
	schema.WindowFailed:      {ended: true, reason: true},
	schema.WindowInterrupted: {reason: true},
}

func checkStatus(w schema.Window) error {
	want, known := statuses[w.Status]
	switch {
	case !known:
		return fmt.Errorf("status is %q: expected running, completed, failed or interrupted", w.Status)
	case want.ended != (w.EndUnix != nil) || want.ended != (w.DurationS != nil) || (want.ended && *w.DurationS <= 0):
		return errors.New("expected an end and a duration above 0 if the status is completed or failed, and else null")
	case want.reason != (w.Reason != nil) || (want.reason && *w.Reason == ""):
		return errors.New("expected a reason if the status is failed or interrupted, and else null")
	}
	return nil
}

// Stem returns a file's name without its last extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func validResultPath(path, windowName, logDir string) bool {
	onlyDescends := filepath.IsLocal(path) && !slices.Contains(strings.Split(path, "/"), "..")
	return onlyDescends && Stem(path) == Stem(windowName) && StaysBelow(logDir, path)
}

// StaysBelow reports whether a relative path, with its links resolved, is below root. It need not exist.
func StaysBelow(root, path string) bool {
	resolve := func(path string) (string, error) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(absolute)
	}
	realRoot, rootErr := resolve(root)
	resolved, err := resolve(filepath.Join(root, path))
	if errors.Is(err, fs.ErrNotExist) && rootErr == nil {
		return StaysBelow(root, filepath.Dir(path))
	}
	relative, relErr := filepath.Rel(realRoot, resolved)
	return errors.Join(rootErr, err, relErr) == nil && filepath.IsLocal(relative)
}

// checkFile stops at the first check that fails; coverage comes last.
func (r *Report) checkFile(f windowFile, logDir string) *Window {
	file := f.window
	w := &Window{ExpectedWindow: file.ExpectedWindow, ID: Stem(f.name), File: file}
	if file.Status != schema.WindowCompleted {
		w.Faults = append(w.Faults, reason.WindowIncomplete.Detailf("%s is %s (%s): run concurrency %d again",
			f.path(), file.Status, *cmp.Or(file.Reason, new("its client had not ended")), file.Concurrency))
		return w
	}
	if w.Faults = w.checkResult(logDir, r.sealing); w.Faults == nil {
		w.gaps, w.Faults = r.Coverage(file.StartUnix, *file.EndUnix)
	}
	return w
}

func (w *Window) checkResult(logDir string, sealing bool) []schema.Detail {
	file := w.File
	path := filepath.Join(logDir, file.ResultPath)

	switch {
	case file.Inferred():
		w.Result = storedResult(file)
		return []schema.Detail{reason.ResultWithoutBounds.Detailf("%s gives no exact bounds", file.ResultPath)}
	case sealing && wasReadBefore(path, file):
		w.Result = storedResult(file)
	default:
		result, err := readResult(path)
		if err != nil {
			return []schema.Detail{reason.ResultMissing.Detailf("%s", strings.Replace(err.Error(), path, file.ResultPath, 1))}
		}
		w.Result = result
	}

	if w.Result == nil || !hasBoundsOf(*w.Result, file) {
		w.Result = nil
		return []schema.Detail{reason.ResultMismatch.Detailf(
			"%s does not have the window's start, end and duration: a later run overwrote it, or it was edited", file.ResultPath)}
	}
	return CheckClock(file.StartUnix, *file.EndUnix, *file.DurationS)
}

// hasBoundsOf reports whether a result has a window's start, end and duration, under the contract's keys.
func hasBoundsOf(result schema.Result, file *schema.Window) bool {
	same := func(a, b *float64) bool { return a != nil && *a == *b }
	return !result.AIPerf &&
		same(result.StartUnix, &file.StartUnix) &&
		same(result.EndUnix, file.EndUnix) &&
		same(result.DurationS, file.DurationS)
}

// CheckClock compares a client's wall-clock bounds with its duration.
func CheckClock(start, end, durationS float64) []schema.Detail {
	if wall, limit := end-start, max(0.5, durationS/100); wall <= 0 || math.Abs(wall-durationS) > limit {
		return []schema.Detail{reason.ClockMismatch.Detailf(
			"from %s, end minus start is %.2f s and the duration is %.2f s; they may differ by %.2f s: "+
				"the client's clock stepped, or it timed something else", reason.Clock(start), wall, durationS, limit)}
	}
	return nil
}
