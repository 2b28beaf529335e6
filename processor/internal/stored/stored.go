// Package stored reads the tables that a directory already has, and tells whether they are still those of its other files.
package stored

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"srtscope/processor/internal/run"
	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// Run is the tables that a directory has, and how they stand to its other files.
type Run struct {
	*run.Run
	// Changed names a file that differs from the one that was processed.
	Changed string
	// NamedResults are the files that only --result can have given tables without an origin.
	NamedResults []string

	dir         *directory
	processedAt time.Time
	// damage is set if a table cannot be read, as where Git LFS left pointers. The Run then has only its summary.
	damage error
	// unproven means that they lie in a log directory, and do not say what they were made from.
	unproven bool
}

// IsCurrent is false of nil.
func (s *Run) IsCurrent() bool { return s != nil && s.Changed == "" && !s.unproven }

// Read returns the tables of a processed directory, or those that a log directory has. It returns nil if there are none.
func Read(path string) (found *Run, err error) {
	dir := newDirectory(path)
	for _, processed := range []string{filepath.Join(path, schema.ProcessedDir), path} {
		tables, err := readTables(processed)
		if errors.Is(err, run.ErrNotProcessed) {
			continue
		}
		if err != nil {
			return nil, err
		}

		tables.holdAgainst(dir, processed == path)
		if tables.IsCurrent() {
			return tables, nil
		}
		if found == nil {
			found = tables
		}
	}
	return found, nil
}

func readTables(processed string) (*Run, error) {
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
		return &Run{Run: r, processedAt: info.ModTime(), damage: err}, nil
	}
	return &Run{Run: r, processedAt: info.ModTime()}, err
}

// holdAgainst sets Changed or unproven. Tables that lie in dir itself may have been made from another directory.
func (s *Run) holdAgainst(dir *directory, inDirItself bool) {
	s.dir = dir
	switch {
	case s.Origin == nil:
		s.NamedResults = s.findNamedResults()
		s.unproven = dir.holdsMeasurement() || len(s.NamedResults) > 0
	case !inDirItself || s.Origin.InPlace || dir.holdsLogs():
		s.Changed = sources.ChangedFile(dir.path, s.Origin, s.processedAt)
	}
}

// Warnings are what a user should know if the tables are used.
func (s *Run) Warnings() (warnings []string) {
	dir := s.dir.path
	if s.damage != nil {
		warnings = append(warnings, "only the figures of summary.json are used, since "+s.damage.Error())
	}
	if slices.ContainsFunc(s.Windows, (*run.MeasuredWindow).IsOfFirstRelease) {
		const old = "%s was processed by the first release, which knew no rates or failed requests: process its log directory again"
		warnings = append(warnings, fmt.Sprintf(old, dir))
	}

	// Tables that are named themselves are used as they are.
	logDir := filepath.Dir(filepath.Clean(dir))
	if filepath.Base(dir) == schema.ProcessedDir && s.Origin != nil && !s.Origin.InPlace {
		if name := sources.ChangedFile(logDir, s.Origin, s.processedAt); name != "" {
			const outdated = "%s may be out of date, since %s has changed: process %s again"
			warnings = append(warnings, fmt.Sprintf(outdated, dir, name, logDir))
		}
	}
	return warnings
}
