package processor

import (
	"context"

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
	r, err := readProcessed(dir)
	if r != nil || err != nil {
		return r, err
	}

	err = processOutOfSight(ctx, Input{Dir: dir}, func(processed *run.Run) error {
		r = processed
		return nil
	})
	return r, err
}
