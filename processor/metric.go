package processor

import (
	"context"
	"fmt"
	"path"

	"srtscope/processor/internal/metric"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/sources"
	"srtscope/processor/internal/stored"
	"srtscope/schema"
)

// MetricQuery asks what some metrics did in each window.
type MetricQuery struct {
	Glob string   // of their names, as path.Match takes it
	By   []string // labels whose values get rows of their own
}

// Check reports what is wrong with the query itself.
func (q MetricQuery) Check() error {
	if _, err := path.Match(q.Glob, ""); err != nil {
		return fmt.Errorf("%s: %w: expected a metric's name, in which * stands for any text", q.Glob, err)
	}
	return nil
}

// Metric answers a query for a processed directory or a log directory. A log directory is
// processed out of sight, unless it has its tables, and in asks for nothing that would change them.
func Metric(ctx context.Context, in Input, query MetricQuery) (report *schema.MetricReport, err error) {
	if err := query.Check(); err != nil {
		return nil, err
	}

	answer := func(r *run.Run) error {
		metrics, err := metric.Tables(r, query.Glob, query.By)
		if err != nil {
			return fmt.Errorf("%s: %w", in.Dir, err)
		}
		isSimulated := r.Summary.Simulated && !r.Summary.SimulatedPowerOnly // no metric comes from a power log
		report = &schema.MetricReport{Run: r.Summary.Name, RunID: r.Summary.RunID, Simulated: isSimulated, Metrics: metrics}
		return nil
	}

	tables, err := stored.Read(in.Dir)
	if err != nil {
		return nil, err
	}

	isOutput := tables.IsCurrent() && !sources.HasCapture(in.Dir)
	switch {
	case tables.IsCurrent() && tables.HasStats() && !in.changesWindows():
		err = answer(tables.Run)
	case isOutput && in.changesWindows():
		err = fmt.Errorf("%s has tables and no capture, so its windows are settled: "+
			"for --result, --timezone or --power-dir, give its log directory", in.Dir)
	case isOutput:
		err = fmt.Errorf("%s lacks a sound %s, which earlier releases did not write: "+
			"give its log directory, or process that again", in.Dir, schema.StatsTable)
	default:
		err = processOutOfSight(ctx, in, answer)
	}
	return report, err
}

func (in Input) changesWindows() bool {
	return len(in.Results) > 0 || in.Zone != nil || in.PowerDir != ""
}
