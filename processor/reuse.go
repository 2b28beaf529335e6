package processor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// storedRun is the tables that a directory has, and how they stand to its other files.
type storedRun struct {
	*run.Run
	processedAt time.Time
	// damage is set if a table cannot be read, as where Git LFS left pointers. The Run then has only its summary.
	damage error
	// changed names a file that differs from the one that was processed.
	changed string
	// unproven means that they lie in a log directory, and do not say what they were made from.
	unproven bool
}

// isCurrent takes nil.
func (s *storedRun) isCurrent() bool { return s != nil && s.changed == "" && !s.unproven }

// readStored returns the tables of a processed directory, or those that a log directory has. It returns nil if there are none.
func readStored(dir string) (found *storedRun, err error) {
	for _, processed := range []string{filepath.Join(dir, schema.ProcessedDir), dir} {
		stored, err := readTables(processed)
		if errors.Is(err, run.ErrNotProcessed) {
			continue
		}
		if err != nil {
			return nil, err
		}

		stored.holdAgainst(dir, processed == dir)
		if stored.isCurrent() {
			return stored, nil
		}
		if found == nil {
			found = stored
		}
	}
	return found, nil
}

func readTables(processed string) (*storedRun, error) {
	summary, err := run.ReadSummary(processed)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(filepath.Join(processed, schema.SummaryFile))
	if err != nil {
		return nil, err
	}

	r, err := run.Read(processed, summary)
	if errors.Is(err, run.ErrDamaged) {
		r = run.OfSummary(summary)
		r.Origin = run.ReadOrigin(processed, summary)
		return &storedRun{Run: r, processedAt: info.ModTime(), damage: err}, nil
	}
	return &storedRun{Run: r, processedAt: info.ModTime()}, err
}

// holdAgainst sets changed or unproven. Tables that lie in dir itself may have been made from another directory.
func (s *storedRun) holdAgainst(dir string, inDirItself bool) {
	switch {
	case s.Origin == nil:
		s.unproven = holdsMeasurement(dir) || len(s.namedResults(dir)) > 0
	case !inDirItself || s.Origin.InPlace || holdsLogs(dir):
		s.changed = changedFile(dir, s.Origin, s.processedAt)
	}
}

// holdsLogs reports whether Process would find anything to read in a directory, without flags.
func holdsLogs(dir string) bool {
	return slices.ContainsFunc(Input{Dir: dir}.sourceNames(), func(name string) bool { return exists(dir, name) })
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
