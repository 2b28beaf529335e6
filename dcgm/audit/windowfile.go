package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// windowFile is one entry of windows/.
type windowFile struct {
	name   string
	window *schema.Window // nil if not even its identity could be read
	fault  *schema.Detail
}

func (f windowFile) path() string { return path.Join(schema.WindowsDir, f.name) }

// readWindows returns the entries of windows/, by name.
func readWindows(dir, logDir string) (files []windowFile) {
	entries, err := os.ReadDir(filepath.Join(dir, schema.WindowsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || !StaysBelow(dir, schema.WindowsDir) {
		return []windowFile{{fault: new(reason.WindowsUnreadable.Detailf("%s is not a readable folder inside the package", schema.WindowsDir))}}
	}

	for _, entry := range entries {
		f := windowFile{name: entry.Name()}
		if !entry.Type().IsRegular() || !strings.HasSuffix(f.name, ".json") {
			f.fault = new(reason.NotAWindow.Detailf("%s is not a window", f.path()))
		} else {
			f.parse(dir, logDir)
		}
		files = append(files, f)
	}
	return files
}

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

	// What no file can hold shows afterwards which keys were absent.
	f.window = &schema.Window{StartUnix: math.NaN(), ExpectedWindow: schema.ExpectedWindow{Concurrency: math.MinInt}}
	if err := json.Unmarshal(data, f.window); err != nil {
		return err
	}
	if err := schema.CheckVersion("it", f.window.Version, schema.PowerVersion); err != nil {
		return err
	}
	return checkIdentity(*f.window)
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

func validResultPath(path, windowName, logDir string) bool {
	onlyDescends := filepath.IsLocal(path) && !slices.Contains(strings.Split(path, "/"), "..")
	return onlyDescends && Stem(path) == Stem(windowName) && StaysBelow(logDir, path)
}
