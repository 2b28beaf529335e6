// Package powerwindow translates between a Window and the windows of a power
// package, whose form is the contract of srt-slurm and InferenceX.
package powerwindow

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Writer stores one Window in a power package.
type Writer struct {
	Dir           string // windows/, two levels below the log directory
	BenchmarkType string // used unless the manifest has one

	written string // the window's file, once there is one
}

// Store writes the window's file. That points at the client's result if the
// upstream validators can find and read it, and else at a small one of our own.
func (p *Writer) Store(w *window.Window) error {
	if err := os.MkdirAll(p.Dir, 0o777); err != nil {
		return err
	}
	file, err := p.fileOf(w)
	if err != nil {
		return err
	}

	file.ResultPath, err = p.clientPath(w)
	if err != nil {
		return err
	}
	if file.ResultPath == "" || (w.Result != nil && !w.ResultAsIs) {
		if err := p.pointAtOwnResult(&file, w.ResultFile); err != nil {
			return err
		}
	}

	if err := p.write(file); err != nil {
		return err
	}
	earlier := p.written
	p.written = p.path(file.ResultPath)
	if earlier != "" && earlier != p.written {
		return os.Remove(earlier)
	}
	return nil
}

// fileOf returns the window in the contract's form, without its result_path.
func (p *Writer) fileOf(w *window.Window) (schema.Window, error) {
	file := schema.Window{
		Version:        schema.PowerVersion,
		ExpectedWindow: schema.ExpectedWindow{BenchmarkType: p.benchmarkType(), Concurrency: int(*w.Concurrency)},
		StartUnix:      w.Start,
		EndUnix:        maybe.Ptr(w.End),
		DurationS:      maybe.Ptr(w.DurationS()),
		ClockSource:    schema.ClockSource,
		Status:         w.Status,
		Bounds:         w.BoundsSource,
	}
	if w.Status == schema.WindowFailed {
		file.Reason = &w.Failure
	}
	if w.Result == nil {
		return file, nil
	}

	if w.BoundsSource != schema.BoundsLifetime {
		file.DurationS = w.Result.DurationS // the validators want the result's, to the last digit
	}
	result := *w.Result
	result.Concurrency = cmp.Or(result.Concurrency, new(float64(*w.Concurrency)))

	var err error
	file.Result, err = json.Marshal(result)
	return file, err
}

func (p *Writer) write(file schema.Window) error {
	// The temporary file lies beside windows/, since a leftover in there would spoil the package.
	return atomicfile.WriteJSON(p.path(file.ResultPath), filepath.Dir(p.Dir), file)
}

// path returns the file of the window that has a result_path.
func (p *Writer) path(resultPath string) string {
	return filepath.Join(p.Dir, audit.Stem(resultPath)+".json")
}

func (p *Writer) logDir() string { return filepath.Join(p.Dir, "..", "..") }

func (p *Writer) benchmarkType() string {
	switch m := ReadManifest(filepath.Dir(p.Dir)); {
	case m != nil && len(m.ExpectedWindows) > 0:
		return m.ExpectedWindows[0].BenchmarkType
	case m != nil && m.Own != nil:
		return m.Own.BenchmarkType
	}
	return cmp.Or(p.BenchmarkType, schema.DefaultBenchmarkType)
}

// ReadManifest returns the manifest of the package in dir, unchecked, or nil if there is none to read.
func ReadManifest(dir string) *schema.Manifest {
	data, err := schema.ReadText(filepath.Join(dir, schema.ManifestFile))
	if err != nil {
		return nil
	}

	var m *schema.Manifest
	if json.Unmarshal(data, &m) != nil {
		return nil
	}
	return m
}
