package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// loggedRun returns a directory with a result of ten seconds, and the flags that read it with a power log.
// The log lies outside the directory. Its GPU 0 is simulated, and its GPU 1 is not.
func loggedRun(t *testing.T) (dir string, flags []string) {
	const startUnix = 1767323040 // 2026-01-02 03:04:00 UTC

	dir = filepath.Join(t.TempDir(), "run")
	result := testkit.Write(t, filepath.Join(t.TempDir(), "c4.json"), testkit.JSON(t, map[string]any{
		"max_concurrency": 4, "duration": 10, "completed": 100, "total_input_tokens": 1000, "total_output_tokens": 1000,
		"benchmark_start_time_unix": startUnix + 2, "benchmark_end_time_unix": startUnix + 12,
	}))
	run(t, "srt-capture", "window", "--log-dir", dir, "--result", result)

	var log strings.Builder
	log.WriteString("timestamp, index, uuid, power.draw [W]\n")
	for second := range 15 {
		for index, uuid := range []string{"GPU-simulated-0", "GPU-0a1b2c3d"} {
			fmt.Fprintf(&log, "2026/01/02 03:04:%02d.000, %d, %s, %d W\n", second, index, uuid, 300+100*index+second%2)
		}
	}
	return dir, []string{"--timezone", "UTC", "--power-log", testkit.Write(t, filepath.Join(t.TempDir(), "gpu.csv"), log.String())}
}

// srtProcess returns the arguments of srt-process.
func srtProcess(flags []string, args ...string) []string {
	return append(append([]string{"srt-process"}, args...), flags...)
}

func TestASimulatedPowerLogMarksItsRunAsThatAlone(t *testing.T) {
	t.Parallel()
	dir, flags := loggedRun(t)
	unmarked, _ := loggedRun(t)
	const mark = " (simulated power)"
	const tag = `<span class="tag">simulated power</span>`

	summary := process(t, unmarked, append([]string{"--gpus", "1"}, flags...)...)
	assert.False(t, summary.Simulated, "the simulated GPU does not count")
	assert.False(t, summary.Power.Simulated)

	summary = process(t, dir, flags...)
	assert.True(t, summary.Simulated)
	assert.True(t, summary.SimulatedPowerOnly)
	assert.True(t, table[schema.WindowRow](t, dir, "windows")[0].Simulated)
	assert.Contains(t, strings.Join(summary.Notes, "\n"), "the power log is of a simulated GPU")
	assert.True(t, testkit.Decode[schema.PowerReport](t, run(t, srtProcess(flags, "power", "--json", dir)...)).Simulated)

	assert.Contains(t, run(t, srtProcess(flags, dir)...), "run"+mark+":")
	assert.Contains(t, testkit.Read(t, dir, "processed", "report.html"), tag)
	assert.Contains(t, run(t, "srt-process", "best", dir, "--by", "energy"), mark)
	assert.Contains(t, run(t, "srt-process", "compare", "a="+unmarked, "b="+dir), "b against a"+mark)

	page := filepath.Join(t.TempDir(), "campaign.html")
	run(t, "srt-process", "report", "a="+unmarked, "b="+dir, "-o", page)
	assert.Contains(t, testkit.Read(t, page), tag)
}

func TestProcessingAgainTellsWhatOnlyFlagsHadGiven(t *testing.T) {
	t.Parallel()
	dir, flags := loggedRun(t)
	testkit.Write(t, filepath.Join(dir, "c8.json"), `{"max_concurrency": 8, "duration": 5, "completed": 100}`)
	flags = append(flags, "--tag", "slots=4", "--result", "c8.json")

	run(t, srtProcess(flags, dir)...)
	assert.Empty(t, start(t, srtProcess(flags, dir)...).exits(0).stderr.String(), "nothing is lost")

	told := start(t, "srt-process", dir).exits(0).stderr.String()
	assert.Regexp(t, "had energy from a power log, .* again with --power-log", told)
	assert.Regexp(t, "had 1 more window, .* again with --result", told)
	assert.Regexp(t, "had the tag slots, .* again with --tag", told)
	assert.NotContains(t, testkit.Read(t, dir, "processed", "summary.json"), "earlier tables", "--strict goes by the summary")

	assert.Contains(t, start(t, "srt-process", "best", dir, "--by", "energy").exits(3).stdout.String(), "To get energy, ")
}
