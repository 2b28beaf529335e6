package processor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/gpus"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Input names a log directory and says how to read it.
type Input struct {
	Dir      string
	PowerDir string         // by default power/ in Dir; a relative one is tried in Dir first
	Results  []string       // globs of results that have no window
	Zone     *time.Location // of times without one; by default the capture's, else the local one

	KeepOtherRuns bool // Process does not replace the output of another run

	MaxSeries int // 0 for 5 million
	MaxLine   int // bytes; 0 for 160 MiB
	// Warn gets the warnings of Power and Export, whose results have no place for them. It may be nil.
	Warn     func(message string)
	Progress func(done, total int64) // bytes; may be nil
}

func (in Input) warn(messages ...string) {
	for _, message := range messages {
		if in.Warn != nil {
			in.Warn(message)
		}
	}
}

func (in Input) scanOptions() capture.Options {
	return capture.Options{MaxSeries: in.MaxSeries, MaxLine: in.MaxLine, Progress: in.Progress}
}

// run is a log directory whose power package is audited and whose windows are settled.
type run struct {
	Input
	id       string // "" if there is neither a capture nor a package
	dir      *capture.Dir
	audit    *audit.Report
	hasPower bool // a package, and not only windows
	sweep    *sweep.Sweep
	warnings []string
}

func open(ctx context.Context, in Input) (*run, error) {
	dir, err := capture.Open(in.Dir)
	if err != nil {
		return nil, err
	}
	r := &run{Input: in, id: dir.RunID, dir: dir}
	powerDir, logDir, err := locatePower(in)
	if err != nil {
		return nil, err
	}
	if r.audit, err = audit.Check(powerDir, logDir); err != nil {
		return nil, err
	}
	manifest, err := schema.ReadText(filepath.Join(powerDir, schema.ManifestFile))
	if r.hasPower = err == nil || len(r.audit.Devices) > 0; err == nil {
		r.id = cmp.Or(r.id, capture.Hash(manifest))
	}

	r.sweep = sweep.FromAudit(r.audit)
	for _, pattern := range in.Results {
		if err := r.sweep.AddResults(in.Dir, pattern, cmp.Or(in.Zone, dir.Zone())); err != nil {
			return nil, err
		}
	}
	if r.audit.Manifest == nil && len(r.sweep.Windows) > 0 && len(dir.Runs) > 0 {
		r.sweep.Expect(dir.Runs[len(dir.Runs)-1].Plan.Concurrencies)
	}
	if err := r.sweep.Narrow(ctx, dir, in.scanOptions()); err != nil {
		return nil, err
	}
	r.warnings = slices.Concat(dir.Warnings, r.sweep.Warnings, r.sweep.Overlaps())
	r.addWarnings()
	if _, err := os.Stat(powerDir + ".2"); err == nil {
		r.warnings = append(r.warnings, "there is an earlier power package, "+filepath.Base(powerDir)+".2: read it with --power-dir")
	}
	return r, nil
}

// addWarnings says what no verdict on power does.
func (r *run) addWarnings() {
	if !r.hasPower {
		faults := slices.Clone(r.audit.Faults[1:]) // after the missing manifest
		for _, w := range r.sweep.Windows {
			if !w.Afterwards && (w.Source == schema.BoundsResult || w.Status != schema.WindowCompleted) {
				faults = append(faults, w.Faults...)
			}
			faults = append(faults, energy.ResultFaults(w)...)
		}
		for _, d := range faults {
			if d.Code != schema.WindowBoundsInferred {
				r.warnings = append(r.warnings, d.Message)
			}
		}
	} else if len(r.dir.Runs) > 0 {
		if plan := r.dir.Runs[len(r.dir.Runs)-1].Plan; len(plan.GPUs) > 0 && plan.WorkersWithoutGPUs() != nil {
			r.warnings = append(r.warnings, "the energy leaves out "+strings.Join(plan.WorkersWithoutGPUs(), ", ")+", whose GPUs were not in the plan")
		}
	}
}

// locatePower returns the package's folder, and the one that its result paths are relative to.
func locatePower(in Input) (powerDir, logDir string, err error) {
	exists := func(path ...string) bool {
		_, err := os.Stat(filepath.Join(path...))
		return err == nil
	}
	switch {
	case in.PowerDir == "" && exists(in.Dir, schema.ManifestFile) && exists(in.Dir, schema.SamplesFile): // the package itself was named
		return in.Dir, filepath.Join(in.Dir, ".."), nil
	case in.PowerDir == "":
		return filepath.Join(in.Dir, schema.PowerDir), in.Dir, nil
	case filepath.IsLocal(in.PowerDir) && exists(in.Dir, in.PowerDir):
		return filepath.Join(in.Dir, in.PowerDir), in.Dir, nil
	case !exists(in.PowerDir):
		return "", "", fmt.Errorf("--power-dir %s does not exist, neither here nor in %s", in.PowerDir, in.Dir)
	}
	dir, dirErr := filepath.Abs(in.Dir)
	powerDir, err = filepath.Abs(in.PowerDir)
	if logDir = filepath.Dir(powerDir); strings.HasPrefix(powerDir, dir+string(filepath.Separator)) {
		logDir = dir
	}
	return powerDir, logDir, errors.Join(dirErr, err)
}

func (r *run) meter(counters *gpus.Tracker) *energy.Meter {
	m := &energy.Meter{Fleet: energy.Fleet(r.audit), Faults: r.audit.Faults, Counters: counters, Stepped: r.dir.Stepped}
	if manifest := r.audit.Manifest; manifest != nil {
		m.NVML = strings.Contains(strings.ToUpper(manifest.SourceMetric+manifest.PowerScope), "NVML")
	}
	return m
}

func (r *run) powerReport(windows []schema.PowerWindow) *schema.PowerReport {
	report := energy.Report(r.audit.AllFaults(), windows)
	report.Simulated = r.powerSimulated()
	if m := r.audit.Manifest; m != nil && m.Own != nil && !report.PublicationValid {
		report.Details = append(report.Details, m.Own.Details...) // they tell why readings are missing
	}
	return report
}

func (r *run) powerSimulated() bool {
	m := r.audit.Manifest
	return m != nil && m.Own != nil && m.Own.Simulated
}
