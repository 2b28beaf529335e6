package processor

import (
	"context"
	"fmt"
	"slices"

	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Power validates the power package of a log directory, or the power logs that take its place, and writes nothing.
func Power(ctx context.Context, in Input) (*schema.PowerReport, error) {
	logs, err := openLogDir(ctx, in)
	if err != nil {
		return nil, err
	}
	if logs.log != nil {
		return logs.powerOfLog()
	}

	exporters, err := logs.scanExporters(ctx)
	if err != nil {
		return nil, err
	}
	in.warn(logs.warnings...)
	in.warn(logs.warningsOfEarlierPackages()...)
	in.warn(logs.warningsBesidePower()...)
	in.warn(logs.warningsOfDamagedBounds()...)

	windows := listedWindows(logs.listed, nil, logs.meters(exporters, nil))
	return logs.powerReport(windows), nil
}

func (l *logDir) powerOfLog() (*schema.PowerReport, error) {
	if len(l.windows) == 0 {
		return nil, fmt.Errorf("%s has no window for the power log: name the clients' results with --result", l.Dir)
	}

	told := &causes{}
	l.log.tell(told)
	l.warn(slices.Concat(l.warnings, told.lines(), l.warningsBesidePower(), l.warningsOfDamagedBounds())...)
	return l.log.report(l.windows, listedWindows(l.windows, nil, l.log.meters(nil))), nil
}

// warningsOfEarlierPackages names those of which Power gives no verdict.
func (l *logDir) warningsOfEarlierPackages() (warnings []string) {
	for _, p := range l.packages {
		if p != l.pkg && p.hasPower {
			warnings = append(warnings, "there is an earlier power package, "+p.name+": read it with --power-dir")
		}
	}
	return warnings
}

// scanExporters reads the GPUs' part of the capture alone.
func (l *logDir) scanExporters(ctx context.Context) (*stats.GPUs, error) {
	reader := l.capture.Only(schema.StreamGPU).NewReader(l.scanOptions())
	tracker := signals.NewGPUTracker()
	gpus := stats.NewGPUs(l.index)

	err := reader.Scan(ctx, func(s *capture.Scrape) error {
		gpus.Add(tracker.Add(s))
		return nil
	})
	if err != nil {
		return nil, err
	}

	_, losses := reader.Losses()
	l.warnings = append(l.warnings, losses...)
	return gpus, nil
}
