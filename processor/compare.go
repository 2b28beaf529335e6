package processor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"srtscope/processor/internal/analysis"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// Compare matches the points of two runs by concurrency. Each is a processed
// directory or a log directory; one that is not processed, or has changed since, is processed out of sight.
func Compare(ctx context.Context, a, b string) (*schema.Comparison, error) {
	runA, err := readOrProcess(ctx, a)
	if err != nil {
		return nil, err
	}
	runB, err := readOrProcess(ctx, b)
	if err != nil {
		return nil, err
	}
	return analysis.Compare(runA, runB), nil
}

// Regressions is the gate of `srt-process compare --max-regression`. It says where run B is
// worse than A by over a limit, or lacks a figure that is valid in A. If A has none, that fails too.
func Regressions(comparison *schema.Comparison, limitPercent float64) []string {
	return analysis.Regressions(comparison, limitPercent)
}

// readOrProcess returns a Run whose windows are whole. Its tables may be gone.
func readOrProcess(ctx context.Context, dir string) (*run.Run, error) {
	for _, processed := range []string{filepath.Join(dir, schema.ProcessedDir), dir} {
		summary, err := run.ReadSummary(processed)
		if errors.Is(err, run.ErrNotProcessed) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if changedSince(dir, filepath.Join(processed, schema.SummaryFile)) {
			continue
		}

		r, err := run.Read(processed, summary)
		if errors.Is(err, run.ErrDamaged) { // as where Git LFS left pointers; the summary has all that is compared
			return run.OfSummary(summary), nil
		}
		return r, err
	}

	scratch, err := os.MkdirTemp("", "srt-process")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	return processToRun(ctx, Input{Dir: dir}, scratch)
}

// changedSince reports whether a log directory has changed since a file was written.
func changedSince(dir, file string) bool {
	written, err := os.Stat(file)
	if err != nil {
		return false
	}

	for _, pattern := range []string{"raw_*.jsonl*", "power/*", "power/windows/*", "windows/*", "results/*"} {
		paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, path := range paths {
			info, err := os.Stat(filepath.Join(dir, path))
			if err == nil && info.ModTime().After(written.ModTime()) {
				return true
			}
		}
	}
	return false
}
