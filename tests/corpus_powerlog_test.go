//go:build corpus

package tests

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// logOfRecordedCurve is what nvidia-smi would have logged of the two simulated GPUs in runs/, up to a time.
func logOfRecordedCurve(until float64) string {
	var log strings.Builder
	log.WriteString("timestamp, index, power.draw [W]\n")
	for unix := math.Floor(until) - 600.25; unix < until+5; unix++ {
		at := time.Unix(0, schema.Nanoseconds(unix)).UTC().Format("2006/01/02 15:04:05.000")
		fmt.Fprintf(&log, "%s, 0, %.2f W\n", at, 300+100*math.Sin(unix/5))
		fmt.Fprintf(&log, "%s, 1, %.2f W\n", at, 150+10*math.Sin(unix/3))
	}
	return log.String()
}

func TestCorpusALogInPlaceOfThePackageHoldsTheTruth(t *testing.T) {
	for _, name := range []string{"sweep-a", "vllm-sweep"} {
		dir, flags := copyRecordedRun(t, name)
		truth := testkit.Decode[[]trueRun](t, testkit.Read(t, dir, "truth.json"))
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "power")))
		require.NoError(t, os.Remove(filepath.Join(dir, "raw_dcgm.jsonl.gz")))
		testkit.Write(t, filepath.Join(dir, "gpu.csv"), logOfRecordedCurve(truth[len(truth)-1].EndUnix))

		summary := process(t, dir, append(flags, "--result", "results/*[4-6].json", "--power-log", "gpu.csv")...)
		windows := windowsByStart(t, summary)
		require.Len(t, windows, len(truth))

		for i, w := range windows {
			assertEstimateHolds(t, dir, w, truth[i].EndUnix, truth[i].Joules)
		}
	}
}

func TestCorpusRealPowerLogsAreRead(t *testing.T) {
	for _, c := range []struct {
		log              string
		from, to, joules float64
	}{
		// The joules are trapezoids by NumPy, over the files' own cells.
		{"nvidia-smi-no-header.csv", 1783277400, 1783277700, 23297.342},
		{"amd-smi.csv", 1786553852, 1786553854, 3857.000},
	} {
		result := testkit.Write(t, filepath.Join(t.TempDir(), "result.json"), testkit.JSON(t, map[string]any{
			"benchmark_start_time_unix": c.from, "benchmark_end_time_unix": c.to, "duration": c.to - c.from,
			"max_concurrency": 1, "completed": 1, "total_input_tokens": 1, "total_output_tokens": 1,
		}))
		log := testkit.Corpus(t, "samples", "power", c.log)

		p := start(t, "srt-process", "power", "--json", "--timezone", "UTC", "--smi-csv", log, "--result", result).exits(0)
		report := testkit.Decode[schema.PowerReport](t, p.stdout.String())
		assert.InDelta(t, c.joules, *report.Windows[0].TotalGPUEnergyJ, 0.01, c.log)
	}
}
