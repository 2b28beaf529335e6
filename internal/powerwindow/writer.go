// Package powerwindow translates between a Window and the windows of a power
// package, whose form is the contract of srt-slurm and InferenceX.
package powerwindow

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Writer keeps one window for each concurrency in a power package: the last that completed, else the last.
type Writer struct {
	Dir           string // windows/, two levels below the log directory
	BenchmarkType string // used unless the manifest has one
	ResultFile    string // the client's
	UnderSidecar  bool   // the client is a part of a sidecar's command
}

// Offer stores a recorded window, if it has a concurrency and no better one holds its place. Its file points
// at the client's result if the upstream validators can find and read that, and else at a small copy.
func (p *Writer) Offer(w *window.Window) error {
	unlock, err := p.lock()
	if err != nil {
		return err
	}
	defer unlock()

	files := p.readFiles()
	if err := p.rescue(files); err != nil {
		return err
	}
	if w.NamedConcurrency == 0 || (w.Record.Command == nil && w.Result == nil) {
		return nil
	}

	file, err := p.fileOf(w)
	if err != nil {
		return err
	}
	rivals, clientWroteOne := p.inPlaceOf(file, files)
	if p.isClosedTo(w.Record, rivals) {
		return nil
	}
	if clientWroteOne { // a second window of the concurrency would make the package invalid
		return p.remove(rivals, schema.Window{})
	}
	if slices.ContainsFunc(rivals, func(rival *schema.Window) bool { return holdsPlace(rival, file, w.Record) }) {
		return nil
	}

	if err := p.pointAtResult(&file, w, rivals); err != nil {
		return err
	}
	if err := p.write(file); err != nil {
		return err
	}
	return p.remove(rivals, file)
}

// readFiles returns the windows that can be read, and that lie under the stem of their result.
// A link is none, and neither is the client's result, whatever it holds.
func (p *Writer) readFiles() (files []*schema.Window) {
	entries, _ := os.ReadDir(p.Dir) // the folder was opened a moment ago
	for _, entry := range entries {
		path := filepath.Join(p.Dir, entry.Name())
		if !entry.Type().IsRegular() || outfile.Same(path, p.ResultFile) {
			continue
		}

		var file schema.Window
		data, err := schema.ReadText(path)
		if err == nil && json.Unmarshal(data, &file) == nil && p.path(file.ResultPath) == path {
			files = append(files, &file)
		}
	}
	return files
}

// inPlaceOf returns our windows of file's concurrency, and whether another writer has one for the client's result.
func (p *Writer) inPlaceOf(file schema.Window, files []*schema.Window) (rivals []*schema.Window, clientWroteOne bool) {
	for _, other := range files {
		switch {
		case other.Concurrency != file.Concurrency:
		case p.isOurs(other):
			rivals = append(rivals, other)
		case p.isClientsFile(other.ResultPath):
			clientWroteOne = true
		}
	}
	return rivals, clientWroteOne
}

// isClosedTo reports whether a window would spoil a package that a sidecar has made final, and that has no readings for it.
// One that the package has as running may still end.
func (p *Writer) isClosedTo(record *window.Record, rivals []*schema.Window) bool {
	if !p.UnderSidecar && record.Command == nil { // a result that is recorded afterwards may be of its time
		return false
	}
	if m := ReadManifest(filepath.Dir(p.Dir)); m == nil || m.Own == nil || !m.Final() {
		return false
	}

	return !slices.ContainsFunc(rivals, func(rival *schema.Window) bool {
		earlier := recordIn(rival)
		return earlier != nil && earlier.SameCall(record)
	})
}

// holdsPlace reports whether a rival stays in the package, and file stays out.
func holdsPlace(rival *schema.Window, file schema.Window, record *window.Record) bool {
	rivalDone := rival.Status == schema.WindowCompleted
	if rivalDone != (file.Status == schema.WindowCompleted) {
		return rivalDone
	}

	earlier := recordIn(rival)
	switch {
	case earlier == nil:
	case earlier.SameCall(record) && !rivalDone: // it is an earlier step of this call
		return false
	case rivalDone && record.Command == nil && watchedRunOf(earlier, record):
		return true
	}
	return rival.StartUnix > file.StartUnix
}

// watchedRunOf reports whether a call ran around the client whose finished result a later call has read. It knows the bounds better.
func watchedRunOf(earlier, later *window.Record) bool {
	if earlier.Command == nil || earlier.Result == nil {
		return false
	}
	return window.FingerprintOf(earlier.Result) == window.FingerprintOf(later.Result)
}

func (p *Writer) write(file schema.Window) error {
	// The temporary file lies beside windows/, since a leftover in there would spoil the package.
	return atomicfile.WriteJSON(p.path(file.ResultPath), filepath.Dir(p.Dir), file)
}

// remove deletes the windows that successor replaces, with the copies of their results. It may be empty.
func (p *Writer) remove(rivals []*schema.Window, successor schema.Window) error {
	var errs []error
	for _, rival := range rivals {
		if p.path(rival.ResultPath) != p.path(successor.ResultPath) {
			errs = append(errs, os.Remove(p.path(rival.ResultPath)))
		}
		if rival.ResultPath != successor.ResultPath && p.hasCopy(rival) {
			errs = append(errs, os.Remove(filepath.Join(p.logDir(), rival.ResultPath)))
		}
	}
	return errors.Join(errs...)
}

// path returns the file of the window that has a result_path.
func (p *Writer) path(resultPath string) string {
	return filepath.Join(p.Dir, audit.Stem(resultPath)+".json")
}

func (p *Writer) logDir() string { return LogDirOf(p.Dir) }

// LogDirOf returns the log directory of a package's windows/.
func LogDirOf(windowsDir string) string { return filepath.Join(windowsDir, "..", "..") }
