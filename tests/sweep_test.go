package tests

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/standin"
	"srtscope/schema"
)

// simulatedGPUs are the indices of those that `srt-sim serve` has on its two hosts.
var simulatedGPUs = []int{0, 1, 0, 1, 2, 3}

// simulatedLoad has the flags of one window, and those of its client.
type simulatedLoad struct{ window, client string }

// detailedResult is the part of a result that says when each request ran.
type detailedResult struct {
	Duration   float64   `json:"duration"`
	StartTimes []float64 `json:"start_times"`
	TTFTs      []float64 `json:"ttfts"`
	OutputLens []int64   `json:"output_lens"`
}

// sweepSimulation runs the loads under --require-power, all through one result file. It returns what that held after each.
// The power is the stand-in exporters', whose energy is known for any span of time.
func sweepSimulation(t *testing.T, dir string, loads ...simulatedLoad) (results []detailedResult) {
	path := filepath.Join(dir, "results", "result.json")
	copies := t.TempDir()
	var script strings.Builder
	for i, load := range loads {
		client := fmt.Sprintf("srt-sim client --save-detailed --duration 2s --result %s %s", path, load.client)
		fmt.Fprintf(&script, "srt-capture window --result %s %s -- %s\n", path, load.window, client)
		fmt.Fprintf(&script, "cp %s %s/%d\n", path, copies, i)
	}

	sidecar := `srt-capture run $SIM_JOB --min-free 0 --interval 500ms --require-power --power-port "$2" --log-dir "$0" -- sh -ec "$1"`
	run(t, "srt-sim", "serve", "--power-port", "-1", "--", "sh", "-c", sidecar, dir, script.String(), serveExporters(t, 0, 2, 4))

	for i := range loads {
		text := testkit.Read(t, copies, fmt.Sprint(i))
		require.NotContains(t, text, "unix", "the client gives no wall-clock bounds")
		results = append(results, testkit.Decode[detailedResult](t, text))
	}
	return results
}

// monotonicZeroUnix returns when the clock of start_times was 0.
func monotonicZeroUnix(t *testing.T) float64 {
	var now unix.Timespec
	require.NoError(t, unix.ClockGettime(unix.CLOCK_MONOTONIC, &now))
	return float64(time.Now().UnixNano()-now.Nano()) / 1e9
}

// terminalRows returns the cells of each row in the table of windows.
func terminalRows(t *testing.T, output string) (rows [][]string) {
	_, rest, found := strings.Cut(output, "\nWINDOW ")
	require.True(t, found, output)
	text, _, _ := strings.Cut(rest, "\n\n")

	for _, line := range strings.Split(text, "\n")[1:] {
		rows = append(rows, regexp.MustCompile(` {2,}`).Split(line, -1))
	}
	return rows
}

func TestASweepThroughOneResultFileIsMeasured(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	results := sweepSimulation(t, dir,
		simulatedLoad{client: "--rate 12"},
		simulatedLoad{client: "--concurrency 4"},
		simulatedLoad{client: "--concurrency 4"},
		simulatedLoad{client: "--concurrency 4", window: "--label cache=warm"},
	)
	zeroUnix := monotonicZeroUnix(t)

	summary := process(t, dir, "--require-power", "--strict")
	assert.Empty(t, summary.Warnings)
	assert.Empty(t, summary.Notes)
	windows := windowsByStart(t, summary)
	require.Len(t, windows, len(results))

	t.Run("energy follows the known curve", func(t *testing.T) {
		for i, w := range windows {
			from := zeroUnix + results[i].StartTimes[0]
			wantJ := 0.0
			for _, index := range simulatedGPUs {
				wantJ += standin.EnergyJ(index, from, from+results[i].Duration)
			}

			energy := deploymentFigure(t, dir, w, "total_gpu_energy_j")
			assert.Equal(t, "measured", energy.Grade, w.Name)
			assert.InEpsilon(t, wantJ, *energy.Value, 0.003, w.Name)
			assert.True(t, w.Valid, w.Name)
			assert.True(t, w.PowerValid, w.Name)
		}
	})

	t.Run("only equal loads and labels are repeats", func(t *testing.T) {
		rate, first, second, labelled := windows[0], windows[1], windows[2], windows[3]
		assert.Equal(t, new(12.0), rate.RequestRate)
		assert.Nil(t, rate.Concurrency)
		assert.Equal(t, first.PointID, second.PointID)
		assert.NotEqual(t, first.PointID, labelled.PointID)
		assert.Equal(t, map[string]string{"cache": "warm"}, labelled.Labels)
		assert.Equal(t, []int64{1, 1, 2, 1}, []int64{*rate.Repeat, *first.Repeat, *second.Repeat, *labelled.Repeat})
	})

	t.Run("the terminal has a row for each window", func(t *testing.T) {
		var names []string
		for _, cells := range terminalRows(t, run(t, "srt-process", dir)) {
			names = append(names, cells[0])
			assert.Equal(t, "valid", cells[len(cells)-1])
			assert.NotContains(t, cells, "-", "every figure is known")
			assert.NotContains(t, strings.Join(cells, " "), "~", "no figure is an estimate")
		}
		assert.Equal(t, []string{"rate=12", "c=4 #1", "c=4 #2", "c=4 cache=warm"}, names)
	})

	t.Run("each request has the state of the servers", func(t *testing.T) {
		for i, w := range windows {
			assertRequestsAreTheClients(t, requestsOf(t, dir, w), results[i], zeroUnix)
		}
	})
}

func assertRequestsAreTheClients(t *testing.T, requests []schema.RequestRow, result detailedResult, zeroUnix float64) {
	require.Len(t, requests, len(result.StartTimes))
	for i, r := range requests {
		assert.EqualValues(t, i, r.Index)
		assert.True(t, r.OK)
		assert.InDelta(t, zeroUnix+result.StartTimes[i], float64(*r.StartNS)/1e9, 0.1)
		assert.InDelta(t, result.TTFTs[i], *r.TTFTS, 1e-9)
		assert.Equal(t, result.OutputLens[i], *r.OutputTokens)

		require.NotNil(t, r.Running)
		require.NotNil(t, r.Waiting)
		require.NotNil(t, r.KVUsage)
	}

	foundBusy := func(r schema.RequestRow) bool { return *r.Running > 0 && *r.KVUsage > 0 }
	assert.True(t, slices.ContainsFunc(requests, foundBusy), "no request found the servers at work")
}

func TestALiveRunWithFailuresIsNotValidAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sent := len(sweepSimulation(t, dir, simulatedLoad{client: "--rate 10 --fail-every 3"})[0].StartTimes)
	failed := sent / 3

	summary := process(t, dir)
	w := onlyWindow(t, summary)
	assert.False(t, w.Valid)
	assert.Equal(t, new(float64(failed)), w.ClientFailedRequests)
	assert.Len(t, summary.Warnings, 1)
	for _, figure := range table[schema.FigureRow](t, dir, "figures") {
		assert.Equal(t, "invalid", figure.Grade, figure.Figure)
	}

	requests := requestsOf(t, dir, w)
	require.Len(t, requests, sent)
	for i, r := range requests {
		assert.Equal(t, (i+1)%3 != 0, r.OK, "request %d", i)
	}

	output := start(t, "srt-process", "--strict", dir).exits(3).stdout.String()
	assert.Equal(t, 1, strings.Count(output, "requests failed"), output)
	assert.Contains(t, output, fmt.Sprintf("%d of %d requests failed", failed, sent))
	assert.Contains(t, terminalRows(t, output)[0], "INVALID: requests_failed")
}
