package processor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// looseResults are where results are looked for in a directory that has nothing else to read.
var looseResults = []string{"*.json", "*.jsonl", "results/*.json", "results/*.jsonl"}

// currentRun returns the Run of a directory as it is now, and what a user should know of how it was read.
// The Run's windows are whole, and its tables may be gone.
func currentRun(ctx context.Context, dir string) (r *run.Run, warnings []string, err error) {
	stored, err := readStored(dir)
	if err != nil {
		return nil, nil, err
	}
	if stored.isCurrent() {
		return stored.Run, stored.warnings(dir), nil
	}

	r, err = processAfresh(ctx, dir, stored)
	switch {
	case err != nil:
		return nil, nil, err
	case stored == nil:
		return r, nil, nil
	case stored.changed != "":
		const outdated = "the tables in %s are out of date, since %s has changed: it was read afresh, " +
			"without tags or any file outside it; process it again"
		return r, []string{fmt.Sprintf(outdated, dir, stored.changed)}, nil
	case stored.agreesWith(r, dir) && stored.knowsMoreThan(r, dir):
		return stored.Run, stored.warnings(dir), nil
	}
	return r, nil, nil
}

// processAfresh takes the tables that the directory has, if any, for the flags that made them.
func processAfresh(ctx context.Context, dir string, stored *storedRun) (r *run.Run, err error) {
	in := Input{Dir: dir}
	hasOnlyResults := isDir(dir) && !holdsLogs(dir)
	switch {
	case stored == nil:
	case stored.Origin != nil:
		in = inputOf(dir, stored.Origin)
	case !hasOnlyResults:
		in.Results = stored.namedResults(dir)
	}
	if hasOnlyResults && len(in.Results) == 0 {
		if in.Results = matchingIn(dir, looseResults); len(in.Results) == 0 {
			return nil, noRunError(dir)
		}
	}

	err = processOutOfSight(ctx, in, func(processed *run.Run) error {
		r = processed
		return nil
	})
	if err != nil {
		return nil, err
	}

	hasResult := func(w *run.MeasuredWindow) bool { return w.ClientDurationS != nil }
	if hasOnlyResults && !slices.ContainsFunc(r.Windows, hasResult) {
		return nil, noResultError(dir, r)
	}
	return r, nil
}

// noResultError says why the first of a directory's files is no result, if the Run knows.
func noResultError(dir string, r *run.Run) error {
	for _, w := range r.Windows {
		for _, problem := range w.Problems {
			if problem.Code == schema.WindowIncomplete {
				return fmt.Errorf("%s has no tables, capture or window, and no result that can be read: %s", dir, problem.Message)
			}
		}
	}
	return noRunError(dir)
}

func noRunError(dir string) error {
	return fmt.Errorf("%s has no tables, capture, window or client's result: for the runs in it, give %s; "+
		"for results deeper in it, process it with --result first", dir, filepath.Join(dir, "*"))
}

// warnings are those of tables that are used. dir is what the user named.
func (s *storedRun) warnings(dir string) (warnings []string) {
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
		if name := changedFile(logDir, s.Origin, s.processedAt); name != "" {
			const outdated = "%s may be out of date, since %s has changed: process %s again"
			warnings = append(warnings, fmt.Sprintf(outdated, dir, name, logDir))
		}
	}
	return warnings
}
