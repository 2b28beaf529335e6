package processor

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/export"
	"srtscope/processor/internal/sweep"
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
	r, err := open(ctx, in)
	if err != nil {
		return 0, err
	}
	if r.dir.RunID == "" {
		return 0, r.dir.WhyEmpty()
	}
	source := export.Source{RunID: r.id, Dir: r.dir, Options: in.scanOptions(), Window: r.sweep.At, Metric: selection.matches, Warn: in.warn}
	in.warn(r.warnings...)
	for _, c := range selection.Concurrencies {
		if !slices.ContainsFunc(r.sweep.Windows, func(w *sweep.Window) bool { return w.Bounded() && maybe.Of(w.Concurrency) == float64(c) }) {
			return 0, fmt.Errorf("%s has no finished window of concurrency %d: `srt-process %[1]s` lists its windows", in.Dir, c)
		}
		source.Wanted = func(ns int64) bool {
			at := r.sweep.At(ns).Concurrency
			return at != nil && slices.Contains(selection.Concurrencies, int(*at))
		}
	}
	return export.Write(ctx, w, export.Formats[selection.Format], source)
}

func (s Selection) matches(metric string) bool {
	return len(s.Metrics) == 0 || slices.ContainsFunc(s.Metrics, func(pattern string) bool {
		matched, _ := path.Match(pattern, metric) // Check has seen the pattern
		return matched
	})
}
