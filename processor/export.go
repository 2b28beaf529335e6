package processor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"srtscope/internal/window"
	"srtscope/processor/internal/export"
)

// Selection says what to export, and how.
type Selection struct {
	Format        string   // one of ExportFormats
	Metrics       []string // globs of names, as path.Match takes them; none means all
	Concurrencies []int    // none means the whole run
}

// ExportFormats lists the formats of Export.
func ExportFormats() []string { return slices.Sorted(maps.Keys(export.Formats)) }

// Check reports what is wrong with the selection itself.
func (s Selection) Check() error {
	if export.Formats[s.Format] == nil {
		return fmt.Errorf("--format: expected one of %s", strings.Join(ExportFormats(), ", "))
	}
	for _, pattern := range s.Metrics {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--metric %s: %w", pattern, err)
		}
	}
	return nil
}

// Export streams the selected samples of a log directory to w, and returns how many there were.
func Export(ctx context.Context, in Input, selection Selection, w io.Writer) (samples int64, err error) {
	if err := selection.Check(); err != nil {
		return 0, err
	}
	logs, err := openLogDir(ctx, in)
	if err != nil {
		return 0, err
	}
	if logs.capture.RunID == "" {
		return 0, logs.capture.WhyEmpty()
	}
	in.warn(logs.warnings...)

	source := export.Source{
		RunID:   logs.runID,
		Dir:     logs.capture,
		Options: in.scanOptions(),
		Window:  logs.index.At,
		Metric:  selection.matches,
		Warn:    in.warn,
	}
	if len(selection.Concurrencies) > 0 {
		source.Wanted, err = logs.timesOf(selection.Concurrencies)
		if err != nil {
			return 0, err
		}
	}
	return export.Write(ctx, w, export.Formats[selection.Format], source)
}

// IsExport reports whether content is a whole export, of any format, run or release.
func IsExport(content *io.SectionReader) bool { return export.Recognize(content) }

// timesOf returns a test of whether a time lies in a window of one of the concurrencies.
func (l *logDir) timesOf(concurrencies []int) (func(ns int64) bool, error) {
	var chosen []*window.Window
	for _, concurrency := range concurrencies {
		isOther := func(w *window.Window) bool {
			return !w.Bounded() || (w.NamedConcurrency != concurrency && !w.HasConcurrency(int64(concurrency)))
		}
		finished := slices.DeleteFunc(slices.Clone(l.windows), isOther)
		if len(finished) == 0 {
			const none = "%s has no finished window of concurrency %d: `srt-process %[1]s` lists its windows"
			return nil, fmt.Errorf(none, l.Dir, concurrency)
		}
		chosen = append(chosen, finished...)
	}
	return window.NewIndex(chosen).Holds, nil
}

func (s Selection) matches(metric string) bool {
	return len(s.Metrics) == 0 || slices.ContainsFunc(s.Metrics, func(pattern string) bool {
		matched, _ := path.Match(pattern, metric) // Check has seen the pattern
		return matched
	})
}
