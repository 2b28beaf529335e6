// Package processor turns a log directory into tables, verdicts and a report.
// It never changes its input.
package processor

import (
	"context"
	"errors"
	"io"

	"srtscope/internal/atomicfile"
	"srtscope/processor/internal/report"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// ErrOtherRun is why Process refuses a directory under Input.KeepOtherRuns.
var ErrOtherRun = errors.New("the output directory holds another run")

// Process writes the tables, report.html and summary.json into the directory
// out. If it fails, what was there before stays.
func Process(ctx context.Context, in Input, out string) (*schema.Summary, error) {
	r, err := processToRun(ctx, in, out)
	if err != nil {
		return nil, err
	}
	return r.Summary, nil
}

// processToRun is the stages of Process. The Run that it returns cannot open its tables, which have moved into out.
func processToRun(ctx context.Context, in Input, out string) (*run.Run, error) {
	if err := in.sources().CheckOutputDir(out); err != nil {
		return nil, err
	}

	origin := in.origin(out)
	logs, err := openLogDir(ctx, in)
	if err != nil {
		return nil, err
	}

	output, err := stageOutput(logs, out)
	if err != nil {
		return nil, err
	}
	defer output.Discard()

	pass, err := newPass(logs, output)
	if err != nil {
		return nil, err
	}
	defer func() { _ = pass.wait() }() // its error is told below, or follows from one that is

	if err := pass.scan(ctx); err != nil {
		return nil, err
	}

	if err := pass.readRequests(ctx); err != nil {
		return nil, err
	}

	if err := pass.readCPUPackages(ctx); err != nil {
		return nil, err
	}

	r := pass.measure()
	r.Origin = origin
	addFindings(r)

	if err := pass.finishTables(r); err != nil {
		return nil, err
	}
	if err := writeReportAndSummary(output, r); err != nil {
		return nil, err
	}
	if err := pass.wait(); err != nil {
		return nil, err
	}

	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	in.warnOfForgottenFlags(out, r.Summary)
	return r, output.Commit()
}

func stageOutput(logs *logDir, out string) (*tables.Output, error) {
	if logs.runID == "" {
		return nil, logs.whyEmpty()
	}

	if logs.KeepOtherRuns {
		earlier, err := run.ReadSummary(out)
		if err == nil && earlier.RunID != logs.runID {
			return nil, ErrOtherRun
		}
	}

	if err := tables.CheckReplaceable(out); err != nil {
		return nil, err
	}
	return tables.NewOutput(out, logs.runID)
}

func writeReportAndSummary(output *tables.Output, r *run.Run) error {
	err := output.Write(schema.ReportFile, func(w io.Writer) error { return report.Write(w, r) })
	if err != nil {
		return err
	}
	return output.Write(schema.SummaryFile, func(w io.Writer) error { return atomicfile.EncodeJSON(w, r.Summary) })
}
