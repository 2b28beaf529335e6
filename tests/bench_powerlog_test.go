//go:build bench

package tests

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const (
	loggedGPUs  = 8
	loggedHertz = 10
	loggedMeanW = 500
)

// longPowerLog returns a log directory with a simulated log in InferenceX's layout, and one window over nearly all of it.
func longPowerLog(b *testing.B, hours int) (dir string) {
	dir = b.TempDir()
	powerkit.Window{Concurrency: 4, From: 1, To: float64(hours*3600 - 1)}.Write(b, dir)

	file, err := os.Create(filepath.Join(dir, "gpu.csv"))
	require.NoError(b, err)
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "timestamp, index, power.draw [W], temperature.gpu, clocks.current.sm [MHz], clocks.current.memory [MHz], utilization.gpu [%], utilization.memory [%]")

	for tick := range hours * 3600 * loggedHertz {
		for gpu := range loggedGPUs {
			at := time.Unix(powerkit.Epoch, 0).Add(time.Duration(tick)*time.Second/loggedHertz + time.Duration(gpu)*time.Millisecond)
			watts := loggedMeanW + (tick*7+gpu*13)%101 - 50
			fmt.Fprintf(out, "%s, %d, %d.00 W, 61, 1980 MHz, 2619 MHz, 97 %%, 54 %%\n", at.UTC().Format("2006/01/02 15:04:05.000"), gpu, watts)
		}
	}
	require.NoError(b, out.Flush())
	require.NoError(b, file.Close())
	return dir
}

func BenchmarkLongPowerLog(b *testing.B) {
	short, long := longPowerLog(b, 1), longPowerLog(b, 10)
	run(b, "sync") // or writing them out competes with the runs
	heading(fmt.Sprintf("A power log of %d GPUs at %d Hz, and %.0f MB for ten hours", loggedGPUs, loggedHertz, megabytes(b, long, "gpu.csv")))

	command := func(dir string) []string {
		return []string{"srt-process", dir, "--power-log", "gpu.csv", "--timezone", "UTC"}
	}
	costs := inTurns(b, command(short), command(long))
	require.InDelta(b, loggedMeanW, *table[schema.WindowRow](b, long, "windows")[0].AvgPowerW, 0.1)

	row(b, "ten hours: peak memory, MB", "<= 150", costs[1].peakMB, "%.0f MB for one", costs[0].peakMB)
	row(b, "ten hours against one: wall time", "<= 11", costs[1].wallS/costs[0].wallS, "%.2f s, %.2f s", costs[1].wallS, costs[0].wallS)
}
