package dcgm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/dcgm/audit"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

// bubbleStart is the Unix time at which the clock of synctest starts.
const bubbleStart = 946684800

// bounded is the result of a run of 10 s, which starts 2.25 s after a whole second.
func bounded(concurrency int, second int64) string {
	return fmt.Sprintf(`{"max_concurrency": %d, "benchmark_start_time_unix": %d.25, "benchmark_end_time_unix": %d.25, "duration": 10.0,
		"request_rate": Infinity, "completed": 1, "total_input_tokens": 2, "total_output_tokens": 3}`, concurrency, second+2, second+12)
}

const unbounded = `{"max_concurrency": null, "duration": 10.0, "completed": 1, "total_input_tokens": 2, "total_output_tokens": %d}` + "\n"

func newWindow(t *testing.T, logDir string, concurrency int, result string) *Window {
	return &Window{
		Dir: filepath.Join(logDir, "power", "windows"), Concurrency: concurrency, ResultFile: result,
		Zone: time.FixedZone("", 3600), Warnf: t.Logf,
	}
}

// runClient wraps a client that takes 15 s and then writes text.
func runClient(t *testing.T, w *Window, text string) {
	require.NoError(t, w.Begin())
	time.Sleep(15 * time.Second)
	testkit.Write(t, w.ResultFile, text)
	require.NoError(t, w.Complete())
}

func audited(t *testing.T, logDir string) []*audit.Window {
	r, err := audit.Check(filepath.Join(logDir, "power"), logDir)
	require.NoError(t, err)
	require.Len(t, testkit.Glob(t, logDir, "power", "windows", "*"), len(r.Windows))
	return r.Windows
}

func TestWhereAWindowPoints(t *testing.T) {
	aiperf := `{"request_count": {"avg": 1.0}, "total_isl": {"avg": 2.0}, "total_osl": {"avg": 3.0}, "benchmark_duration": {"avg": 9},
		"start_time": "2000-01-01T01:00:02.250000", "end_time": "2000-01-01T01:00:12.25"}`
	result := bounded(4, bubbleStart)
	for name, c := range map[string]struct{ path, text, want string }{
		"at the client's result": {"a/b.json", result, "a/b.json"},
		"AIPerf":                 {"profile_export_aiperf.json", aiperf, "results/window-c4.json"},
		"outside":                {"../b.json", result, "results/window-c4.json"},
		"with a BOM":             {"b.json", "\ufeff" + result, "results/window-c4.json"},
		"one of several":         {"b.jsonl", result + "\n" + strings.Replace(result, `"max_concurrency": 4`, `"max_concurrency": null`, 1), "results/window-c4.json"},
	} {
		synctest.Test(t, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "logs")
			runClient(t, newWindow(t, dir, 4, filepath.Join(dir, c.path)), c.text)
			w := audited(t, dir)[0]
			assert.Empty(t, w.Faults, name)
			assert.Equal(t, []any{c.want, bubbleStart + 2.25, bubbleStart + 12.25, 10.0}, []any{w.File.ResultPath, w.File.StartUnix, *w.File.EndUnix, *w.File.DurationS}, name)
			assert.Equal(t, []float64{4, 1, 2, 3}, []float64{*w.Result.Concurrency, *w.Result.Completed, *w.Result.InputTokens, *w.Result.OutputTokens}, name)
			assert.Equal(t, c.text, testkit.Read(t, dir, c.path), "the result is never edited")
		})
	}
}

func TestClientsThatReuseANameKeepAllTheirWindows(t *testing.T) {
	for _, paths := range [][]string{{"a/r.json", "b/r.json", "c/r.json"}, {"r.json", "r.json", "r.json"}} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			for i, path := range paths {
				runClient(t, newWindow(t, dir, 9+i, filepath.Join(dir, path)), bounded(9+i, time.Now().Unix())+strings.Repeat(" ", i))
			}
			windows := audited(t, dir)
			require.Len(t, windows, 3)
			for _, w := range windows {
				assert.Empty(t, w.Faults)
			}
		})
	}
}

func TestAResultWithoutBoundsGetsTheCommandsLifetime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, appended := t.TempDir(), ""
		for _, concurrency := range []int{1, 2} { // as SGLang does, into one file
			appended += fmt.Sprintf(unbounded, 100*concurrency)
			runClient(t, newWindow(t, dir, concurrency, filepath.Join(dir, "sglang.jsonl")), appended)
		}
		for i, w := range audited(t, dir) {
			assert.Equal(t, []any{"completed", "command_lifetime", 15.0}, []any{w.File.Status, w.File.Bounds, *w.File.DurationS})
			assert.Equal(t, []float64{10, float64(100 * (i + 1))}, []float64{*w.Result.DurationS, *w.Result.OutputTokens})
			assert.Equal(t, schema.WindowResultMismatch, w.Faults[0].Code, "no validator may accept it")
		}
	})
}

func TestAClientThatGivesNoResultFailsItsWindow(t *testing.T) {
	for want, c := range map[string]struct{ before, after string }{
		"wrote no result":     {},
		"from an earlier run": {before: bounded(4, bubbleStart)},
		"line 2":              {after: "{\n,"},
		"no duration":         {after: "{}"},
	} {
		dir := t.TempDir()
		w := newWindow(t, dir, 4, filepath.Join(dir, "r.json"))
		if c.before != "" {
			testkit.Write(t, w.ResultFile, c.before)
		}
		require.NoError(t, w.Begin())
		assert.Equal(t, "running", audited(t, dir)[0].File.Status)
		if c.after != "" {
			testkit.Write(t, w.ResultFile, c.after)
		}
		require.ErrorContains(t, w.Complete(), want)
		assert.Regexp(t, "is failed .*"+want, audited(t, dir)[0].Faults[0].Message)
	}
}

func TestRunningWindowsAreInterrupted(t *testing.T) {
	dir := t.TempDir()
	done := newWindow(t, dir, 4, testkit.Write(t, filepath.Join(dir, "a.json"), bounded(4, bubbleStart)))
	require.NoError(t, done.Complete())
	require.NoError(t, newWindow(t, dir, 8, filepath.Join(dir, "b.json")).Begin())
	require.NoError(t, InterruptWindows(done.Dir, "signal"))
	windows := audited(t, dir)
	assert.Equal(t, []string{"completed", "interrupted"}, []string{windows[0].File.Status, windows[1].File.Status})
}

func TestAFinishedResultWithoutBoundsEndsAtItsFilesTime(t *testing.T) {
	dir := t.TempDir()
	path := testkit.Write(t, filepath.Join(dir, "r.json"), fmt.Sprintf(unbounded, 3))
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(500, 0)))
	require.NoError(t, newWindow(t, dir, 4, path).Complete())
	file := audited(t, dir)[0].File
	assert.Equal(t, []any{"result_file_time", 490.0, 500.0}, []any{file.Bounds, file.StartUnix, *file.EndUnix})
}

func TestOfAFinishedFileOfSeveralRunsTheWindowIsThatOfItsConcurrency(t *testing.T) {
	dir := t.TempDir()
	path := testkit.Write(t, filepath.Join(dir, "r.jsonl"), bounded(8, 100)+"\n"+bounded(16, 200))
	require.NoError(t, newWindow(t, dir, 8, path).Complete())

	windows := audited(t, dir)
	require.Len(t, windows, 1)
	assert.Equal(t, 102.25, windows[0].File.StartUnix)
	assert.Empty(t, windows[0].Faults)
}
