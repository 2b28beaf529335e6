package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/dcgm"
	"srtscope/internal/testkit"
	"srtscope/internal/window"
)

// resultWithRequests is of concurrency 4, and has no bounds, so that the package needs a copy of it.
const resultWithRequests = `{"max_concurrency": 4, "duration": 0.001, "completed": 1, "total_input_tokens": 2, "total_output_tokens": 3,
	"input_lens": [2], "output_lens": [3], "ttfts": [0.0001], "itls": [[0.0001, 0.0001]], "errors": [""]}`

// recordClient records a window of concurrency 4 around a client that writes files, by their paths in the log directory.
func recordClient(t *testing.T, dir, result string, files func() map[string]string) {
	w := &dcgm.Window{Dir: filepath.Join(dir, "power", "windows"), Concurrency: 4, ResultFile: filepath.Join(dir, result), Zone: time.UTC}
	require.NoError(t, w.Begin())
	require.NoFileExists(t, w.ResultFile)

	written := files()
	for path, text := range written {
		testkit.Write(t, filepath.Join(dir, path), text)
	}
	require.NoError(t, w.Complete())
	for path, text := range written {
		assert.Equal(t, text, testkit.Read(t, dir, path), path)
	}
}

func TestAWindowReplacesNoFileOfItsClient(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ result, other string }{
		"a result behind a link to windows/": {"link/r.json", "notes"},
		"a result in the package":            {"power/windows/r.json", "notes"},
		"a result under the name of a copy":  {"power/windows/window-c4.json", "results/window-c4.json"},
		"a file under the record's name":     {"r.json", "windows/r.json"},
		"a file under the requests' name":    {"r.json", "windows/r.requests.csv"},
	} {
		dir := t.TempDir()
		require.NoError(t, os.Symlink("windows", filepath.Join(dir, "link")))
		require.NoError(t, os.Mkdir(filepath.Join(dir, "windows"), 0o777))
		recordClient(t, dir, c.result, func() map[string]string { return map[string]string{c.result: resultWithRequests, c.other: "{}"} })

		records, _, err := window.ReadRecords(dir)
		require.NoError(t, err)
		require.Len(t, records, 1, name)
		requests, err := records[0].Window(dir).Requests.ReadStored()
		require.NoError(t, err, name)
		assert.Len(t, requests, 1, name)
	}
}

func TestAWindowTakesNoIDWhoseRequestsAreTaken(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mine := testkit.Write(t, filepath.Join(dir, "windows", "r.requests.csv"), "mine")
	run(t, windowCall(dir, testkit.Write(t, filepath.Join(dir, "r.json"), resultWithRequests))...)

	assert.Equal(t, "mine", testkit.Read(t, mine))
	assert.FileExists(t, filepath.Join(dir, "windows", "r-2.requests.csv"))
}

// resultAt has exact bounds.
func resultAt(startUnix float64) string {
	return fmt.Sprintf(`{"max_concurrency": 4, "benchmark_start_time_unix": %f, "benchmark_end_time_unix": %f, "duration": 0.5, "completed": 1}`,
		startUnix, startUnix+0.5)
}

func TestAResultThatLooksLikeACopyIsNotRemoved(t *testing.T) {
	t.Parallel()
	first, dir := t.TempDir(), t.TempDir()
	run(t, windowCall(first, testkit.Write(t, filepath.Join(t.TempDir(), "r.json"), resultAt(100)))...)
	copied := testkit.Read(t, first, "results", "window-c4.json")

	result := testkit.Write(t, filepath.Join(dir, "results", "window-c4.json"), copied)
	run(t, windowCall(dir, result)...)
	run(t, windowCall(dir, testkit.Write(t, filepath.Join(dir, "next.json"), resultAt(200)))...)
	assert.Equal(t, copied, testkit.Read(t, result))
}

func TestAWindowThatTheClientWroteStaysAndCountsOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	recordClient(t, dir, "r.json", func() map[string]string {
		now := float64(time.Now().UnixMicro()) / 1e6
		return map[string]string{
			"r.json": resultAt(now),
			"power/windows/r.json": fmt.Sprintf(`{"schema_version": 1, "benchmark_type": "custom", "concurrency": 4, "result_path": "r.json",
				"benchmark_start_time_unix": %f, "benchmark_end_time_unix": %f, "duration": 0.5,
				"clock_source": "head_node_unix_clock", "status": "completed", "reason": null}`, now, now+0.5),
		}
	})

	assert.Len(t, packagedWindows(t, dir), 1)
	assert.Len(t, process(t, dir).Windows, 1)
}

func TestAWindowThatTheFirstReleaseLeftOpenIsReplaced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(release("logs", "killed"))))
	require.Equal(t, "running", packagedWindows(t, dir)[8].Status)

	result := testkit.Write(t, filepath.Join(dir, "results", "c8.json"), `{"max_concurrency": 8, "duration": 1, "completed": 1}`)
	run(t, windowCall(dir, result)...)
	assert.Equal(t, "completed", packagedWindows(t, dir)[8].Status)
}

func TestAWindowKeepsItsIDIfTheLogDirectoryIsRemoved(t *testing.T) {
	t.Parallel()
	dir, result := t.TempDir(), filepath.Join(t.TempDir(), "c4.json")
	run(t, windowCall(dir, result, "--", "sh", "-c", `rm -r "$0"; echo '{"duration": 0.001}' >"$1"`, dir, result)...)
	assert.Equal(t, []string{filepath.Join(dir, "windows", "c4.json")}, testkit.Glob(t, dir, "windows", "*"))
}
