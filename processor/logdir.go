package processor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/capture/attempts"
	"srtscope/processor/internal/sources"
)

// logDir is a log directory whose power packages are audited, and whose windows are settled.
type logDir struct {
	Input
	runID   string // "" if there is no capture, no package and no window
	capture *capture.Dir
	place   sources.PackagePlace

	attempts attempts.List
	// pkg is power/, or the package that the user has named. packages has it and those of earlier attempts, in order of time.
	pkg      *powerPackage
	packages []*powerPackage
	// log is nil without --power-log. It takes the place of the packages' readings.
	log *powerLog

	// windows are those of the tables, in their order.
	windows []*window.Window
	places  map[*window.Window]pointPlace
	index   *window.Index
	// listed are the windows that `power` gives a verdict on: the package's expected ones, and those of --result.
	listed []*window.Window
	// foundResults are those that were looked for, since there were no windows.
	foundResults []string

	warnings []string
}

func openLogDir(ctx context.Context, in Input) (*logDir, error) {
	dir, err := capture.Open(ctx, in.Dir, in.MaxLine)
	if err != nil {
		return nil, err
	}
	place, err := in.sources().LocatePackage()
	if err != nil {
		return nil, err
	}

	logs := &logDir{Input: in, runID: dir.RunID, capture: dir, place: place, warnings: slices.Clone(dir.Warnings)}
	if err := logs.readPackages(); err != nil {
		return nil, err
	}
	if err := logs.settleWindows(ctx); err != nil {
		return nil, err
	}

	if logs.log != nil {
		logs.settlePowerLog()
	} else {
		logs.warnOfUnplannedGPUs()
	}
	return logs, nil
}

func (l *logDir) warnf(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

// whyEmpty explains why there is nothing to process.
func (l *logDir) whyEmpty() error {
	if len(l.Results) > 0 {
		return fmt.Errorf("--result %s matches no file, and %w", strings.Join(l.Results, ", "), l.capture.WhyEmpty())
	}
	return l.capture.WhyEmpty()
}
