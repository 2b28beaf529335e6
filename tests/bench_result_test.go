//go:build bench

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const largeRequests = 100_000

// servedLargeResult returns a log directory whose worker served the large result, from its tenth second on.
func servedLargeResult(b *testing.B, path string) (dir string) {
	const (
		beganS = 10
		savedS = beganS + largeRequests/largeRequestsPerS + 10
	)
	require.NoError(b, os.Chtimes(path, time.Time{}, time.Unix(powerkit.Epoch+savedS, 0)))

	dir = b.TempDir()
	writeScrapes(b, dir, savedS, func(second int) string {
		done := min(max(second-beganS-3, 0)*largeRequestsPerS, largeRequests)
		return fmt.Sprintf("vllm:generation_tokens_total %d\nvllm:num_requests_waiting 0\n", done*largeReplyTokens)
	})
	return dir
}

// requireEveryLargeRequest makes sure that what was measured is the whole work.
func requireEveryLargeRequest(b *testing.B, dir string) {
	requests := table[schema.RequestRow](b, dir, "requests")
	require.Len(b, requests, largeRequests)
	require.NotNil(b, requests[largeRequests-1].Waiting)
}

func BenchmarkLargeResult(b *testing.B) {
	path := writeLargeResult(b, largeSummary(largeRequests))
	recorded, afterwards := servedLargeResult(b, path), servedLargeResult(b, path)
	run(b, "sync") // or writing it out competes with the runs
	heading(fmt.Sprintf("A result of %d requests and %.0f MB", largeRequests, megabytes(b, path)))

	costs := inTurns(b, windowCall(b.TempDir(), path), []string{"md5sum", path})
	row(b, "window: wall time against md5sum", "<= 5", costs[0].wallS/costs[1].wallS, "%.2f s, %.2f s", costs[0].wallS, costs[1].wallS)
	row(b, "window: peak memory, MB", "<= 150", costs[0].peakMB, "")

	run(b, windowCall(recorded, path)...)
	costs = inTurns(b, []string{"srt-process", recorded}, []string{"srt-process", afterwards, "--result", path})
	requireEveryLargeRequest(b, recorded)
	requireEveryLargeRequest(b, afterwards)
	row(b, "srt-process on its window: peak memory, MB", "<= 150", costs[0].peakMB, "%.2f s", costs[0].wallS)
	row(b, "srt-process --result: peak memory, MB", "<= 150", costs[1].peakMB, "%.2f s", costs[1].wallS)

	smallMS, largeMS := sidecarEndMS(b, 100), sidecarEndMS(b, largeRequests)
	row(b, "The sidecar's end, ms more than after 100 requests", "<= 50", largeMS-smallMS, "%.0f ms, %.0f ms", largeMS, smallMS)
}

// sidecarEndMS returns the median time from the end of the sidecar's command to its own, after a window of so many requests.
// The result has wall-clock bounds and lies in the log directory, so that the power package could point at it.
func sidecarEndMS(b *testing.B, requests int) float64 {
	source := writeLargeResult(b, largeSummary(requests).between(0, 1))
	run(b, "sync")

	sidecar := `srt-capture run $SIM_JOB --min-free 0 --power --log-dir "$0" -- sh -ec "$1" && date +%s%N`
	var endsMS []float64
	for range 5 {
		dir := b.TempDir()
		path := filepath.Join(dir, "out.json")
		require.NoError(b, os.Link(source, path))

		var commandEndNS, sidecarEndNS int64
		command := "srt-capture window --result " + path + "; date +%s%N"
		_, err := fmt.Sscan(run(b, "srt-sim", "serve", "--", "sh", "-c", sidecar, dir, command), &commandEndNS, &sidecarEndNS)
		require.NoError(b, err)
		testkit.Glob(b, dir, "power", "windows", "*.json")
		endsMS = append(endsMS, float64(sidecarEndNS-commandEndNS)/1e6)
	}
	slices.Sort(endsMS)
	return endsMS[len(endsMS)/2]
}

func BenchmarkManyResults(b *testing.B) {
	heading("Time for many results, each in a folder of its own")
	oneName := func(int) string { return "export.json" }
	ownName := func(concurrency int) string { return fmt.Sprintf("c%d.json", concurrency) }
	reading := func(dir string) []string { return []string{"srt-process", dir, "--result", "[0-9]*/*.json"} }

	costs := inTurns(b, reading(writeManyResults(b, 2000, oneName)), reading(writeManyResults(b, 2000, ownName)))
	row(b, "2000 of one name, against 2000 names", "<= 1.5", costs[0].wallS/costs[1].wallS, "%.2f s, %.2f s", costs[0].wallS, costs[1].wallS)
}
