//go:build bench

package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// endingIn returns a finished capture of a size. Its file repeats the records for 500 MB at most, after a hole.
func endingIn(b *testing.B, name string, records []byte, size int64) (dir string) {
	dir = b.TempDir()
	testkit.Write(b, filepath.Join(dir, "capture.json"), testkit.JSON(b, schema.Capture{Version: 1, IntervalS: 1, StoppedNS: new(int64(1))}))

	file, err := os.Create(filepath.Join(dir, name))
	require.NoError(b, err)
	for behind := int64(len(records)); behind <= max(min(size, 500e6), int64(len(records))); behind += int64(len(records)) {
		_, err = file.WriteAt(records, max(size-behind, 0))
		require.NoError(b, err)
	}
	require.NoError(b, file.Close())

	s := testkit.Decode[schema.Status](b, run(b, "srt-process", "status", dir, "--json"))
	require.Equal(b, new(50.0), s.Targets[0].OutputTokensPerS)
	return dir
}

// repeatedStatus runs often enough for GNU time, which counts hundredths of a second.
func repeatedStatus(dir string) []string {
	return []string{"sh", "-ec", `for i in $(seq 20); do srt-process status "$0"; done`, dir}
}

func BenchmarkStatus(b *testing.B) {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(b, err)

	// A hundred rounds of 100 kB, with a frame for each five.
	var plain, packed []byte
	padding := strings.Repeat("# "+strings.Repeat("x", 97)+"\n", 245)
	for frame := range 20 {
		start := len(plain)
		for second := 5 * frame; second < 5*frame+5; second++ {
			for _, worker := range []string{"agg-0", "agg-1", "agg-2", "agg-3"} {
				plain = append(plain, record(second, worker, padding+steadyBody(second))...)
			}
		}
		packed = encoder.EncodeAll(plain[start:], packed)
	}

	heading("Status")
	for name, records := range map[string][]byte{"raw_prometheus.jsonl": plain, "raw_prometheus.jsonl.zst": packed} {
		costs := inTurns(b, repeatedStatus(endingIn(b, name, records, 10e6)), repeatedStatus(endingIn(b, name, records, 10e9)))
		small, large := costs[0].wallS/20, costs[1].wallS/20
		row(b, "Time for 10 GB of "+name+", over that for 10 MB", "<= 1.25", large/small, "%.0f ms and %.0f ms", 1000*large, 1000*small)
	}
}
