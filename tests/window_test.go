package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// concurrenciesOf lists those of the windows, which must all be valid and have ids of their own.
func concurrenciesOf(t *testing.T, windows []schema.WindowRow) (concurrencies []int) {
	t.Helper()
	ids := map[string]bool{}
	for _, w := range windows {
		require.True(t, w.Valid, "%s: %v", w.Name, w.Reasons)
		ids[*w.WindowID] = true
		concurrencies = append(concurrencies, int(*w.Concurrency))
	}
	assert.Len(t, ids, len(windows))
	return concurrencies
}

func TestWindowsThatStartTogetherAreAllKept(t *testing.T) {
	t.Parallel()
	const rounds = 5
	concurrencies := []int{1, 2, 3, 4, 5, 6, 7, 7, 7}
	for range rounds {
		dir := t.TempDir()
		var calls [][]string
		for i, concurrency := range concurrencies {
			path := filepath.Join(dir, fmt.Sprint("client", i), "export.json")
			calls = append(calls, windowAroundCopy(t, dir, path, testkit.JSON(t, vllmResult(concurrency))))
		}

		var programs []*program
		for _, call := range calls {
			programs = append(programs, start(t, call...))
		}
		for _, p := range programs {
			p.exits(0)
		}

		assert.ElementsMatch(t, concurrencies, concurrenciesOf(t, process(t, dir).Windows))
		assert.Len(t, packagedWindows(t, dir), 7)
	}
}

func TestRunsOfOneConcurrencyAndFileNameDoNotReplaceEachOther(t *testing.T) {
	t.Parallel()
	dir, outside := t.TempDir(), t.TempDir()
	short := vllmResult(6).between(3, 13)
	long := vllmResult(6).between(20, 30).with(clientResult{"total_input_tokens": 40_000})
	run(t, windowCall(dir, short.write(t, outside, "short", "out.json"))...)
	run(t, windowCall(dir, long.write(t, outside, "long", "out.json"))...)
	require.NoError(t, os.RemoveAll(outside))

	windows := windowsByStart(t, process(t, dir))
	require.Equal(t, []int{6, 6}, concurrenciesOf(t, windows))
	assert.Equal(t, new(1000.0), windows[0].ClientInputTokens)
	assert.Equal(t, new(40_000.0), windows[1].ClientInputTokens)
	assert.NotEqual(t, windows[0].PointID, windows[1].PointID, "their shapes differ")
}

func TestAResultBehindALinkIsOneWindow(t *testing.T) {
	t.Parallel()
	for name, link := range map[string]string{"to its folder": "results", "to the file": "results/out.json"} {
		t.Run(name, func(t *testing.T) {
			dir, scratch := t.TempDir(), t.TempDir()
			target := vllmResult(6).between(3, 13).write(t, scratch, "results", "out.json")
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o777))
			require.NoError(t, os.Symlink(filepath.Join(scratch, link), filepath.Join(dir, link)))
			run(t, windowCall(dir, filepath.Join(dir, "results", "out.json"))...)

			for _, flags := range [][]string{nil, {"--result", "results/*.json", "--result", target}} {
				summary := process(t, dir, flags...)
				w := onlyWindow(t, summary)
				assert.True(t, w.Valid)
				assert.Equal(t, new(500.0/10), w.ClientOutputTokensPerS)
				assert.Empty(t, summary.Warnings)
			}
		})
	}
}

func TestEachRunInAnAppendedResultIsOneWindow(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "all.json")
	concurrencies := []int{2, 9, 2}
	for i, concurrency := range concurrencies {
		// vLLM's client puts a newline before each later run, and none after the last.
		text := strings.TrimSpace(testkit.JSON(t, vllmResult(concurrency).with(clientResult{"completed": 10 + i})))
		if i > 0 {
			text = "\n" + text
		}
		run(t, windowCall(dir, path, "--", "sh", "-c", `printf %s "$0" >>"$1"`, text, path)...)
	}

	for _, flags := range [][]string{nil, {"--result", "all.json"}} {
		windows := windowsByStart(t, process(t, dir, flags...))
		require.Equal(t, concurrencies, concurrenciesOf(t, windows), flags)
		for i, w := range windows {
			assert.EqualValues(t, 10+i, *w.ClientRequests)
		}
	}
}

func TestWindowMakesTheFolderOfItsResult(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(t.TempDir(), "not", "yet", "out.json")
	run(t, windowAroundCopy(t, dir, path, testkit.JSON(t, vllmResult(3)))...)

	assert.True(t, onlyWindow(t, process(t, dir)).Valid)
}

func TestAWindowThatIsStillOpenSaysRunning(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// With the processor as its client, the window is sure to be open.
	output := run(t, windowCall(dir, filepath.Join(dir, "out.json"), "--concurrency", "3", "--", "srt-process", dir)...)

	rows := terminalRows(t, output)
	require.Len(t, rows, 1)
	assert.Equal(t, "c=3", rows[0][0])
	assert.Equal(t, "running", rows[0][len(rows[0])-1])

	w := table[schema.WindowRow](t, dir, "windows")[0]
	assert.Equal(t, new("running"), w.Status)
	assert.False(t, w.Valid)
}

// writeManyResults gives each of count results a folder of its own, and the name that nameOf makes from its concurrency.
func writeManyResults(t testing.TB, count int, nameOf func(concurrency int) string) (dir string) {
	dir = t.TempDir()
	for concurrency := 1; concurrency <= count; concurrency++ {
		from := 3 * float64(concurrency)
		vllmResult(concurrency).between(from, from+2).write(t, dir, fmt.Sprint(concurrency), nameOf(concurrency))
	}
	return dir
}

func TestManyResultsOfOneNameAreAWindowEach(t *testing.T) {
	t.Parallel()
	const count = 300
	dir := writeManyResults(t, count, func(int) string { return "export.json" })

	summary := process(t, dir, "--result", "*/export.json", "--result", "1*/*.json")
	concurrencies := concurrenciesOf(t, windowsByStart(t, summary))
	require.Len(t, concurrencies, count)
	for i, concurrency := range concurrencies {
		assert.Equal(t, i+1, concurrency)
	}
}
