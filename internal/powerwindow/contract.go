package powerwindow

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"srtscope/internal/maybe"
	"srtscope/internal/window"
	"srtscope/schema"
)

// fileOf returns the window in the contract's form, without its result_path.
func (p *Writer) fileOf(w *window.Window) (file schema.Window, err error) {
	span, source := contractBounds(w)
	file = schema.Window{
		Version:        schema.PowerVersion,
		ExpectedWindow: schema.ExpectedWindow{BenchmarkType: p.benchmarkType(), Concurrency: w.NamedConcurrency},
		StartUnix:      span.From,
		EndUnix:        maybe.Ptr(span.To),
		DurationS:      maybe.Ptr(span.To - span.From),
		ClockSource:    schema.ClockSource,
		Status:         w.Status,
		Bounds:         source,
	}
	if w.Status == schema.WindowFailed {
		file.Reason = &w.Failure
	}
	file.Record, err = json.Marshal(w.Record)
	if err != nil || !w.Completed() {
		return file, err
	}

	result := *w.Result
	result.Concurrency = cmp.Or(result.Concurrency, new(float64(w.NamedConcurrency)))
	result.StartUnix, result.EndUnix = nil, nil
	if source == schema.BoundsResult {
		result.StartUnix, result.EndUnix = &span.From, &span.To
	}
	if source != schema.BoundsLifetime {
		file.DurationS = result.DurationS // the validators want the result's, to the last digit
	}
	file.Result, err = result.ContractJSON()
	return file, err
}

// contractBounds returns a window's exact bounds, or else some that no validator accepts.
func contractBounds(w *window.Window) (span window.Span, source string) {
	switch command := w.Record.Command; {
	case w.Status == schema.WindowRunning, w.Completed() && w.Exact(): // its own will do
	case command != nil:
		return command.Span(), schema.BoundsLifetime
	case !w.Bounded(): // another run follows it in its file
		written := schema.Unix(w.Record.ModifiedNS)
		return window.Span{From: written - *w.Result.DurationS, To: written}, schema.BoundsFileTime
	}
	return window.Span{From: w.Start, To: w.End}, w.BoundsSource
}

func (p *Writer) benchmarkType() string {
	m := ReadManifest(filepath.Dir(p.Dir))
	switch {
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
