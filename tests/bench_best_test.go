//go:build bench

package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/processor"
)

func BenchmarkBest(b *testing.B) {
	runs := processedCampaign(b, 500)
	ranking := func(dirs []string, flags ...string) []string {
		query := []string{"srt-process", "best", "--by", "cost", "--gpu-hour", "2", "--kwh", "0.1", "--slo", "ttft_p99<1s"}
		return append(append(query, flags...), dirs...)
	}

	heading("Ranking 500 processed runs of 10 windows and 8 workers, each a configuration of its own")
	costs := inTurns(b, ranking(runs), ranking(runs[:50]), ranking(runs, "--json"), ranking(runs[:50], "--json"))
	for i, form := range []string{"", ", as JSON"} {
		all, tenth := costs[2*i], costs[2*i+1]
		row(b, "Peak memory in MB"+form, "<= 200", all.peakMB, "%.0f MB for 50", tenth.peakMB)
		row(b, "Time against that of 50"+form, "<= 11", all.wallS/tenth.wallS, "%.2f s, %.2f s", all.wallS, tenth.wallS)
	}
}

// processedCampaign returns log directories whose tables are current. Their samples.parquet is a link that leads nowhere.
func processedCampaign(b *testing.B, count int) (dirs []string) {
	const windows, workers = 10, 8
	capture := generate(b, shape{workers: workers, engines: 1, seconds: 12*windows + 1})
	random := rand.New(rand.NewPCG(7, 8))

	root := b.TempDir()
	for i := range count {
		var sweep []madeWindow
		for step := range windows {
			load := float64(step + 1)
			sweep = append(sweep, madeWindow{step + 1, float64(100*(step+1) + random.IntN(100)), 200 * load * random.Float64(), 5 * load})
		}

		dir := filepath.Join(root, fmt.Sprint(i))
		makeRun(b, dir, workers, 500, sweep...)
		for _, segment := range testkit.Glob(b, capture, "raw_*") {
			require.NoError(b, os.Link(segment, filepath.Join(dir, filepath.Base(segment))))
		}
		_, err := processor.Process(b.Context(), processor.Input{Dir: dir}, filepath.Join(dir, "processed"))
		require.NoError(b, err)

		samples := filepath.Join(dir, "processed", "samples.parquet")
		require.NoError(b, os.Remove(samples))
		require.NoError(b, os.Symlink(samples, samples))
		dirs = append(dirs, dir)
	}
	return dirs
}
