package processor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"srtscope/internal/openfile"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// readProcessed returns the Run of a processed directory, or of a log directory that has not changed
// since it was processed. Of any other it returns nil. A Run whose tables are damaged has only its summary.
func readProcessed(dir string) (*run.Run, error) {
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
		if errors.Is(err, run.ErrDamaged) { // as where Git LFS left pointers
			return run.OfSummary(summary), nil
		}
		return r, err
	}
	return nil, nil
}

// changedSince reports whether a log directory has changed since a file was written.
func changedSince(dir, file string) bool {
	written, err := os.Stat(file)
	if err != nil {
		return false
	}

	ours := []string{"raw_*.jsonl*", "power/*", "power/windows/*", "power.[0-9]*/*", "windows/*", "results/*"}
	ours = append(ours, "power*/cpu/*", "cpu_power/*", "cpu_power/nodes/*")
	for _, pattern := range slices.Concat(ours, saBenchPatterns) {
		paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, path := range paths {
			info, err := openfile.FreshStat(filepath.Join(dir, path))
			if err == nil && info.ModTime().After(written.ModTime()) {
				return true
			}
		}
	}
	return false
}

// processOutOfSight processes a log directory into a scratch folder. The Run's tables are there only while use runs.
func processOutOfSight(ctx context.Context, in Input, use func(*run.Run) error) error {
	scratch, err := os.MkdirTemp("", "srt-process")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	r, err := processToRun(ctx, in, scratch)
	if err != nil {
		return err
	}
	r.Open = run.OpenerOf(scratch)
	return use(r)
}
