package dcgm

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/schema"
)

// Window writes the window of one run of a client. It never edits the client's result.
type Window struct {
	Dir           string // windows/, two levels below the log directory
	Concurrency   int
	ResultFile    string
	BenchmarkType string         // used unless the manifest has one
	Zone          *time.Location // of times that the result gives without one
	Warnf         func(format string, args ...any)

	started time.Time   // zero if the client's run was not seen
	before  os.FileInfo // the result file as it was then, if there was one
	written string      // the window's file, once there is one
}

// Begin marks the window as running, just before its client starts.
func (w *Window) Begin() error {
	w.started = time.Now()
	w.before, _ = os.Stat(w.ResultFile) // usually there is none yet
	return w.write(schema.Window{Status: schema.WindowRunning, StartUnix: schema.Unix(w.started.UnixNano())}, nil, true)
}

// Fail marks a window that has begun as failed.
func (w *Window) Fail(reason string) error {
	file := w.lifetime()
	file.Status, file.Reason = schema.WindowFailed, &reason
	return w.write(file, nil, true)
}

// Complete writes the window by the client's result. If that is unusable, a
// window that has begun is marked as failed.
func (w *Window) Complete() error {
	result, info, verbatim, err := w.readResult()
	if err != nil {
		if !w.started.IsZero() {
			return errors.Join(err, w.Fail(err.Error()))
		}
		return err
	}
	file := schema.Window{EndUnix: result.EndUnix, DurationS: result.DurationS, Bounds: schema.BoundsResult}
	switch {
	case result.HasBounds():
		file.StartUnix = *result.StartUnix
	case w.started.IsZero():
		file.EndUnix, file.Bounds = new(schema.Unix(info.ModTime().UnixNano())), schema.BoundsFileTime
		file.StartUnix = *file.EndUnix - *file.DurationS
	default:
		file = w.lifetime()
	}
	if file.Status = schema.WindowCompleted; file.Inferred() {
		w.Warnf("%s gives no wall-clock bounds, so the energy of this window will be an estimate", w.ResultFile)
	}
	if c := result.Concurrency; c != nil && *c != float64(w.Concurrency) {
		w.Warnf("%s has max_concurrency %g, and --concurrency is %d: this window's power will not be valid", w.ResultFile, *c, w.Concurrency)
	}
	result.Concurrency = cmp.Or(result.Concurrency, new(float64(w.Concurrency)))
	return w.write(file, result, verbatim)
}

func (w *Window) lifetime() schema.Window {
	start, duration := schema.Unix(w.started.UnixNano()), max(time.Since(w.started), time.Microsecond).Seconds()
	return schema.Window{StartUnix: start, EndUnix: new(start + duration), DurationS: &duration, Bounds: schema.BoundsLifetime}
}

// readResult also reports whether the upstream validators can read the file as it is.
func (w *Window) readResult() (result *schema.Result, info os.FileInfo, verbatim bool, err error) {
	if info, err = os.Stat(w.ResultFile); err != nil {
		return nil, nil, false, fmt.Errorf("the client wrote no result: %w: check --result", err)
	}
	if w.before != nil && os.SameFile(w.before, info) && w.before.ModTime().Equal(info.ModTime()) && w.before.Size() == info.Size() {
		return nil, nil, false, fmt.Errorf("the client wrote no result: %s is from an earlier run", w.ResultFile)
	}
	data, err := schema.ReadText(w.ResultFile)
	if err != nil {
		return nil, nil, false, err
	}
	results, err := schema.ParseResults(data, w.Zone)
	if err != nil {
		return nil, nil, false, fmt.Errorf("%s: %w", w.ResultFile, err)
	}
	if result = &results[len(results)-1]; w.started.IsZero() { // else the last is the one just appended
		result = schema.ResultFor(results, w.Concurrency)
	}
	if result != &results[len(results)-1] && !result.HasBounds() {
		return nil, nil, false, fmt.Errorf("%s holds several runs, and only the last can be placed in time: run the client under `srt-capture window`", w.ResultFile)
	}
	if result.DurationS == nil || *result.DurationS <= 0 {
		return nil, nil, false, fmt.Errorf("%s has no duration that is a number above 0: expected a benchmark's result, such as AIPerf's profile_export_aiperf.json", w.ResultFile)
	}
	return result, info, len(results) == 1 && !result.AIPerf && int64(len(data)) == info.Size(), nil
}

// write stores file. It points at the client's result if that is verbatim and
// can be pointed at, else at a small one of our own.
func (w *Window) write(file schema.Window, result *schema.Result, verbatim bool) error {
	if err := os.MkdirAll(w.Dir, 0o777); err != nil {
		return err
	}
	file.Version, file.ClockSource = schema.PowerVersion, schema.ClockSource
	file.ExpectedWindow = schema.ExpectedWindow{BenchmarkType: w.benchmarkType(), Concurrency: w.Concurrency}
	if result != nil {
		var err error
		if file.Result, err = result.MarshalJSON(); err != nil {
			return err
		}
	}
	var err error
	if file.ResultPath, err = w.clientPath(); err != nil {
		return err
	}
	if file.ResultPath == "" || !verbatim {
		if err := w.pointAtOwnResult(&file); err != nil {
			return err
		}
	}
	path, err := w.store(file)
	if err == nil && w.written != "" && w.written != path {
		err = os.Remove(w.written)
	}
	w.written = path
	return err
}

func (w *Window) store(file schema.Window) (path string, err error) {
	path = w.path(file.ResultPath)
	return path, atomicfile.WriteJSON(path, filepath.Dir(w.Dir), file) // a leftover in windows/ would spoil the package
}

func (w *Window) path(resultPath string) string {
	return filepath.Join(w.Dir, audit.Stem(resultPath)+".json")
}

func (w *Window) logDir() string { return filepath.Join(w.Dir, "..", "..") }

func (w *Window) benchmarkType() string {
	switch m := readManifest(filepath.Dir(w.Dir)); {
	case m != nil && len(m.ExpectedWindows) > 0:
		return m.ExpectedWindows[0].BenchmarkType
	case m != nil && m.Own != nil:
		return m.Own.BenchmarkType
	}
	return cmp.Or(w.BenchmarkType, schema.DefaultBenchmarkType)
}
