package processor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stored"
	"srtscope/schema"
)

// currentRun returns the Run of a directory as it is now, and what a user should know of how it was read.
// The Run's windows are whole, and its tables may be gone.
func currentRun(ctx context.Context, dir string) (r *run.Run, warnings []string, err error) {
	tables, err := stored.Read(dir)
	if err != nil {
		return nil, nil, err
	}
	if tables.IsCurrent() {
		return tables.Run, tables.Warnings(), nil
	}

	r, err = processAfresh(ctx, dir, tables)
	switch {
	case err != nil:
		return nil, nil, err
	case tables == nil:
		return r, nil, nil
	case tables.Changed != "":
		const outdated = "the tables in %s are out of date, since %s has changed: it was read afresh, " +
			"without tags or any file outside it; process it again"
		return r, []string{fmt.Sprintf(outdated, dir, tables.Changed)}, nil
	case tables.IsBetterThan(r):
		return tables.Run, tables.Warnings(), nil
	}
	return r, nil, nil
}

// processAfresh takes the tables that the directory has, if any, for the flags that made them.
func processAfresh(ctx context.Context, dir string, tables *stored.Run) (r *run.Run, err error) {
	looseResults, hasOnlyResults := stored.OnlyResults(dir)

	in := Input{Dir: dir}
	switch {
	case tables == nil:
	case tables.Origin != nil:
		in = inputOf(dir, tables.Origin)
	case !hasOnlyResults:
		in.Results = tables.NamedResults
	}

	if hasOnlyResults && len(in.Results) == 0 {
		if len(looseResults) == 0 {
			return nil, noRunError(dir)
		}
		in.Results = looseResults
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
