package processor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"srtscope/dcgm/audit"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/energy"
	"srtscope/processor/internal/energy/smi"
	"srtscope/processor/internal/gpus"
	"srtscope/processor/internal/sweep"
	"srtscope/schema"
)

// Power validates the power package of a log directory, and writes nothing.
func Power(ctx context.Context, in Input) (*schema.PowerReport, error) {
	r, err := open(ctx, in)
	if err != nil {
		return nil, err
	}
	reader := r.dir.Only(schema.StreamGPU).NewReader(in.scanOptions())
	counters := gpus.NewTracker(reader, r.sweep)
	if err := reader.Scan(ctx, func(s *capture.Scrape) error {
		counters.Add(s)
		return nil
	}); err != nil {
		return nil, err
	}
	_, losses := reader.Losses()
	in.warn(append(r.warnings, losses...)...)
	meter := r.meter(counters)
	var windows []schema.PowerWindow
	for _, w := range r.sweep.Windows {
		if !w.Extra {
			windows = append(windows, meter.Judge(w).PowerWindow)
		}
	}
	return r.powerReport(windows), nil
}

// SMILog names the nvidia-smi log of one node, and the result of the run that it covers.
type SMILog struct {
	CSV, Result string
	GPUs        []int          // by default all that the log has
	Zone        *time.Location // of times without one; by default the local one
}

// PowerFromSMI judges such a log by the rules of a power package.
func PowerFromSMI(in SMILog) (*schema.PowerReport, error) {
	zone := cmp.Or(in.Zone, time.Local)
	w, err := resultWindow(in.Result, zone)
	if err != nil {
		return nil, err
	}
	log, err := smi.Read(in.CSV, in.GPUs, zone)
	if err != nil {
		return nil, err
	}
	meter, faults := &energy.Meter{Faults: log.Faults}, slices.Concat(log.Faults, w.Faults)
	for _, d := range log.Devices {
		meter.Fleet = append(meter.Fleet, energy.GPU{Device: d})
		if w.Result.HasBounds() {
			_, more := d.Cover(w.Start, w.End)
			faults = append(faults, more...)
		}
	}
	window := meter.Judge(w).PowerWindow
	if !w.Result.HasBounds() {
		faults = append(faults, window.Details...)
	}
	report := energy.Report(faults, []schema.PowerWindow{window})
	report.DroppedRows = &log.Dropped
	return report, nil
}

func resultWindow(path string, zone *time.Location) (*sweep.Window, error) {
	results, info, err := sweep.ReadResults(path, zone)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	w, err := sweep.FromResult(audit.Stem(path), &results[len(results)-1], info.ModTime())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}
