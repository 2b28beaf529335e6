package tests

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// packagedWindows returns those of the power package by their concurrency, of which none may have two.
func packagedWindows(t *testing.T, dir string) map[int]schema.Window {
	t.Helper()
	windows := map[int]schema.Window{}
	for _, path := range testkit.Glob(t, dir, "power", "windows", "*") {
		w := testkit.Decode[schema.Window](t, testkit.Read(t, path))
		require.NotContains(t, windows, w.Concurrency)
		windows[w.Concurrency] = w
	}
	return windows
}

func TestThePackageKeepsTheLastRepeatThatCompletedAndStaysValid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, powerRun(t, dir, required, twoNodes(t, 0), sweep(t, dir, "4:2", "4:2", "4:never"))...).exits(9)

	windows := windowsByStart(t, process(t, dir, "--require-power"))
	require.Len(t, windows, 3)
	assert.True(t, windows[0].PowerValid, "a repeat outside the package is measured too")
	assert.True(t, windows[1].PowerValid)
	assert.Equal(t, new("failed"), windows[2].Status)

	packaged := packagedWindows(t, dir)
	require.Len(t, packaged, 1)
	lastResult := testkit.Decode[map[string]float64](t, testkit.Read(t, dir, "c4.json"))
	assert.Equal(t, "completed", packaged[4].Status)
	assert.Equal(t, lastResult["benchmark_start_time_unix"], packaged[4].StartUnix)

	report := power(t, 0, dir)
	assert.True(t, report.PublicationValid, report.Reasons)
}

func TestThePackageKeepsTheLastRepeatIfNoneCompleted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, windowCall(dir, filepath.Join(dir, "first.json"), "--concurrency", "4", "--", "sh", "-c", "exit 5")...).exits(5)
	start(t, windowCall(dir, filepath.Join(dir, "second.json"), "--concurrency", "4", "--", "sh", "-c", "exit 6")...).exits(6)

	packaged := packagedWindows(t, dir)
	require.Len(t, packaged, 1)
	assert.Equal(t, "failed", packaged[4].Status)
	assert.Contains(t, *packaged[4].Reason, "status 6")
	assert.Len(t, process(t, dir).Windows, 2)
}
