package processor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/schema"
)

// Compare matches the windows of two runs by concurrency. Each is a processed
// directory or a log directory; one that is not processed, or has changed since, is processed out of sight.
func Compare(ctx context.Context, a, b string) (*schema.Comparison, error) {
	before, err := loadSummary(ctx, a)
	if err != nil {
		return nil, err
	}
	after, err := loadSummary(ctx, b)
	if err != nil {
		return nil, err
	}
	inA, inB := byConcurrency(before), byConcurrency(after)
	c := &schema.Comparison{A: before.RunID, B: after.RunID, Simulated: before.Simulated || after.Simulated, Points: []schema.ComparedPoint{}}
	all := slices.AppendSeq(slices.Collect(maps.Keys(inA)), maps.Keys(inB))
	slices.Sort(all)
	for _, concurrency := range slices.Compact(all) {
		c.Points = append(c.Points, schema.ComparedPoint{
			Concurrency:          concurrency,
			OutputTokensPerS:     change(throughput, inA[concurrency], inB[concurrency]),
			JoulesPerOutputToken: change(joulesPerToken, inA[concurrency], inB[concurrency]),
		})
	}
	return c, nil
}

func loadSummary(ctx context.Context, dir string) (*schema.Summary, error) {
	for _, path := range []string{filepath.Join(dir, schema.ProcessedDir, schema.SummaryFile), filepath.Join(dir, schema.SummaryFile)} {
		if s, err := readSummary(path); err != nil || (s != nil && !outdated(path, dir)) {
			return s, err
		}
	}
	scratch, err := os.MkdirTemp("", "srt-process")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	return Process(ctx, Input{Dir: dir}, scratch)
}

// readSummary returns nil if there is no such file of ours.
func readSummary(path string) (*schema.Summary, error) {
	data, err := schema.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var s schema.Summary
	if err = cmp.Or(err, json.Unmarshal(data, &s)); s.Format == schema.SummaryFormat {
		err = cmp.Or(schema.CheckVersion("it", s.Version, schema.TablesVersion), err)
	} else if err == nil {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &s, nil
}

// outdated reports whether the log directory has changed since its summary was written.
func outdated(summary, dir string) bool {
	written, err := os.Stat(summary)
	for _, pattern := range []string{"raw_*.jsonl*", "power/*", "power/windows/*", "results/*"} {
		paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, path := range paths {
			if info, statErr := os.Stat(filepath.Join(dir, path)); errors.Join(err, statErr) == nil && info.ModTime().After(written.ModTime()) {
				return true
			}
		}
	}
	return false
}

func byConcurrency(s *schema.Summary) map[int64][]schema.WindowRow {
	windows := map[int64][]schema.WindowRow{}
	for _, w := range s.Windows {
		if w.Concurrency != nil && w.WindowID != nil {
			windows[*w.Concurrency] = append(windows[*w.Concurrency], w)
		}
	}
	return windows
}

// A measure returns a window's figure, or the reasons why it has none to compare.
type measure func(schema.WindowRow) (value *float64, reasons []string)

// throughput is the client's figure, so it needs no metrics; but those that there are must be valid.
func throughput(w schema.WindowRow) (*float64, []string) {
	switch {
	case *cmp.Or(w.Status, new("")) != schema.WindowCompleted:
		return nil, []string{schema.WindowIncomplete}
	case !w.MetricsValid && !slices.Equal(w.MetricsReasons, []string{schema.MetricsMissing}):
		return nil, w.MetricsReasons
	case w.ClientOutputTokensPerS == nil || slices.Contains(w.PowerReasons, schema.WindowForResultMissing) || slices.Contains(w.PowerReasons, schema.WindowClockMismatch):
		return nil, w.PowerReasons // they say what is wrong with the result
	case *w.ClientOutputTokensPerS <= 0:
		return nil, []string{schema.InvalidTokenCounts}
	}
	return w.ClientOutputTokensPerS, nil
}

func joulesPerToken(w schema.WindowRow) (*float64, []string) {
	if w.JoulesPerOutputToken != nil && *w.JoulesPerOutputToken <= 0 {
		return nil, []string{schema.PowerZero}
	}
	return w.JoulesPerOutputToken, w.PowerReasons
}

func change(of measure, a, b []schema.WindowRow) (c schema.Change) {
	side := func(windows []schema.WindowRow) (*float64, *string) {
		switch len(windows) {
		case 0:
			return nil, new("missing")
		case 1:
			value, reasons := of(windows[0])
			if value != nil {
				return value, nil
			}
			if slices.Equal(reasons, []string{schema.ManifestMissing}) {
				return nil, new("not measured")
			}
			return nil, new("invalid: " + strings.Join(reasons, ", "))
		}
		return nil, new("invalid: " + schema.WindowDuplicate)
	}
	c.A, c.AProblem = side(a)
	c.B, c.BProblem = side(b)
	if c.A != nil && c.B != nil {
		c.ChangePercent = new(100 * (*c.B - *c.A) / *c.A)
	}
	return c
}
