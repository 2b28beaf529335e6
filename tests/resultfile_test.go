package tests

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// clientResult is what a test's client writes.
type clientResult map[string]any

// vllmResult is a run of 10 requests, each of 100 input and 50 output tokens. It has no bounds,
// and is short enough to fit into the life of any command.
func vllmResult(concurrency int) clientResult {
	return clientResult{
		"model_id":            "tiny",
		"max_concurrency":     concurrency,
		"request_rate":        "inf",
		"duration":            0.0001,
		"completed":           10,
		"failed":              0,
		"total_input_tokens":  1000,
		"total_output_tokens": 500,
	}
}

// with returns a copy that has more keys, or other values.
func (r clientResult) with(more clientResult) clientResult {
	changed := maps.Clone(r)
	maps.Copy(changed, more)
	return changed
}

// between returns a copy with wall-clock bounds, in seconds from powerkit.Epoch.
func (r clientResult) between(from, to float64) clientResult {
	return r.with(clientResult{
		"benchmark_start_time_unix": powerkit.Epoch + from,
		"benchmark_end_time_unix":   powerkit.Epoch + to,
		"duration":                  to - from,
	})
}

// write saves the result, and returns its path.
func (r clientResult) write(t testing.TB, path ...string) string {
	return testkit.Write(t, filepath.Join(path...), testkit.JSON(t, r))
}

// windowCall returns the arguments that record a window in the log directory.
func windowCall(dir, result string, more ...string) []string {
	return append([]string{"srt-capture", "window", "--log-dir", dir, "--result", result}, more...)
}

// windowAroundCopy returns the arguments of a window whose client only writes text to its result.
func windowAroundCopy(t testing.TB, dir, result, text string) []string {
	source := testkit.Write(t, filepath.Join(t.TempDir(), "source"), text)
	return windowCall(dir, result, "--", "cp", source, result)
}

// writeScrapes gives the log directory a scrape of one worker for each second from powerkit.Epoch.
func writeScrapes(t testing.TB, dir string, seconds int, body func(second int) string) {
	var records strings.Builder
	for second := range seconds + 1 {
		records.WriteString(record(second, "agg-0", body(second)))
	}
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), records.String())
}

// steadyBody is that of a worker which makes 50 tokens a second.
func steadyBody(second int) string {
	return fmt.Sprintf("vllm:generation_tokens_total %d\n", 50*second)
}

// windowsByStart returns the windows that have bounds in the order in which they ran.
func windowsByStart(t testing.TB, summary schema.Summary) []schema.WindowRow {
	t.Helper()
	windows := slices.Clone(summary.Windows)
	for _, w := range windows {
		require.NotNil(t, w.StartNS, w.Name)
	}

	slices.SortFunc(windows, func(a, b schema.WindowRow) int { return cmp.Compare(*a.StartNS, *b.StartNS) })
	return windows
}

func onlyWindow(t testing.TB, summary schema.Summary) schema.WindowRow {
	t.Helper()
	require.Len(t, summary.Windows, 1, summary.Warnings)
	return summary.Windows[0]
}

// deploymentFigure returns a window's figure for the whole deployment.
func deploymentFigure(t testing.TB, dir string, w schema.WindowRow, name string) schema.FigureRow {
	t.Helper()
	figures := table[schema.FigureRow](t, dir, "figures")
	index := slices.IndexFunc(figures, func(f schema.FigureRow) bool {
		return *f.WindowID == *w.WindowID && f.Figure == name && f.Role == nil && f.Worker == nil
	})
	require.NotEqual(t, -1, index, "%s has no %s", w.Name, name)
	return figures[index]
}

func requestsOf(t testing.TB, dir string, w schema.WindowRow) []schema.RequestRow {
	requests := table[schema.RequestRow](t, dir, "requests")
	return slices.DeleteFunc(requests, func(r schema.RequestRow) bool { return *r.WindowID != *w.WindowID })
}
