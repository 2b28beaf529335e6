package processor

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkProcess is for profiling: SRT_BENCH_DIR names a log directory.
func BenchmarkProcess(b *testing.B) {
	dir := os.Getenv("SRT_BENCH_DIR")
	require.NotEmpty(b, dir, "set SRT_BENCH_DIR to a log directory")
	for b.Loop() {
		_, err := Process(b.Context(), Input{Dir: dir}, b.TempDir())
		require.NoError(b, err)
	}
}
