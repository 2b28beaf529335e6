// Package processor turns a log directory into tables, verdicts and a report.
// It never changes its input.
package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/buildinfo"
	"srtscope/internal/cli"
	"srtscope/processor/internal/answer"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/findings"
	"srtscope/processor/internal/report"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// ErrOtherRun is why Process refuses a directory under Input.KeepOtherRuns.
var ErrOtherRun = errors.New("the output directory holds another run")

// Process writes the tables, report.html and summary.json into the directory
// out. If it fails, what was there before stays.
func Process(ctx context.Context, in Input, out string) (*schema.Summary, error) {
	r, err := open(ctx, in)
	if err != nil {
		return nil, err
	}
	if r.id == "" {
		return nil, r.dir.WhyEmpty()
	}
	if in.KeepOtherRuns {
		if there, _ := readSummary(filepath.Join(out, schema.SummaryFile)); there != nil && there.RunID != r.id {
			return nil, ErrOtherRun
		}
	}
	output, err := tables.NewOutput(out, r.id)
	if err != nil {
		return nil, err
	}
	defer output.Discard()
	p, err := newPass(r, output)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if err := p.reader.Scan(ctx, p.add); err != nil {
		return nil, err
	}

	// The last batch of samples is encoded while the rest is written.
	if err := p.samples.Flush(); err != nil {
		return nil, err
	}
	summary, windows := p.conclude()
	timelines := report.NewTimelines(summary, p.load, energy.Fleet(r.audit))
	if err := cmp.Or(p.writeSignals(timelines), p.writeTables(windows), p.samples.Close(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	err = cmp.Or(
		output.Write(schema.ReportFile, func(w io.Writer) error { return report.Write(w, summary, windows, timelines) }),
		output.Write(schema.SummaryFile, func(w io.Writer) error { return cli.PrintJSON(w, summary) }), // last: it marks the set as whole
	)
	if err != nil {
		return nil, err
	}
	return summary, output.Commit()
}

// conclude follows the pass.
func (p *pass) conclude() (*schema.Summary, []answer.Window) {
	name, _ := filepath.Abs(p.Dir) // "." says nothing
	s := &schema.Summary{
		Version: schema.TablesVersion, Format: schema.SummaryFormat, Program: buildinfo.Program("srt-process"),
		RunID: p.id, Name: filepath.Base(cmp.Or(name, p.Dir)),
		Targets: []schema.TargetSummary{}, Windows: []schema.WindowRow{}, Warnings: append([]string{}, p.warnings...),
	}
	p.tally.Fill(s)
	s.Warnings = append(s.Warnings, p.load.Finish()...)
	sources := answer.Sources{RunID: p.id, Load: p.load, Meter: p.meter(p.gpus)}
	for _, capture := range p.dir.Runs {
		sources.Planned = append(sources.Planned, capture.Plan.GPUs...)
	}
	if slices.ContainsFunc(p.dir.Runs, func(c schema.Capture) bool { return c.Plan.Unverified }) {
		s.Warnings = append(s.Warnings, "the plan is unverified: it came from srt-slurm's variables alone, so workers may be missing; give srt-capture --recipe")
	}
	s.Simulated = s.Simulated || p.powerSimulated()
	sources.Simulated = s.Simulated

	windows := sources.Windows(p.sweep)
	var power []schema.PowerWindow
	for _, w := range windows {
		if s.Windows = append(s.Windows, w.WindowRow); !w.Extra {
			power = append(power, w.Power)
		}
		s.Warnings = append(s.Warnings, p.windowWarnings(w)...)
	}
	if p.hasPower {
		if s.Power = p.powerReport(power); !s.Power.PublicationValid {
			s.Warnings = append(s.Warnings, "the power package is not valid: "+strings.Join(s.Power.Reasons, ", "))
		}
	}
	s.Findings = findings.Find(windows, p.load.Servers)
	return s, windows
}

// windowWarnings are what --strict must not let pass.
func (p *pass) windowWarnings(w answer.Window) (warnings []string) {
	add := func(what string, codes []string) {
		if len(codes) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %s: %s", w.Label(), what, strings.Join(codes, ", ")))
		}
	}
	if len(p.load.Servers) > 0 {
		add("metrics are not valid", w.MetricsReasons)
	}
	if p.hasPower { // the package's own faults get one warning
		add("power is not valid", slices.DeleteFunc(slices.Clone(w.PowerReasons), func(code string) bool {
			return slices.Contains(schema.Codes(p.audit.Faults...), code)
		}))
	}
	add("the power readings are doubtful", w.Warnings)
	return warnings
}
