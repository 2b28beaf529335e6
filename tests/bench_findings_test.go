//go:build bench

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/processor"
)

// findingsCode matches the analysis, and what the pass gathers only for it.
const findingsCode = `/analysis\.|addEngines|addCourse|courseOf|enginesOf|fullestBatch|behindTransfers|noteOtherTraffic`

func BenchmarkFindings(b *testing.B) {
	heading("The findings' share of the processing's CPU time, in percent")
	for _, c := range []struct {
		name string
		dir  string
	}{
		{"Ten windows", reference(b, false)},
		{"60 workers in 100 windows of 4 s", generate(b, shape{workers: 60, engines: 1, seconds: 402, windows: 100})},
	} {
		percent, from := profiledShare(b, c.dir, findingsCode)
		row(b, c.name, "<= 5", percent, "%s", from)
	}
}

// profiledShare processes a directory several times, and gives the share of the CPU profile whose stacks have some functions.
func profiledShare(b *testing.B, dir, functions string) (percent float64, from string) {
	profile, err := os.Create(filepath.Join(b.TempDir(), "cpu"))
	require.NoError(b, err)
	require.NoError(b, pprof.StartCPUProfile(profile))
	for range 10 {
		_, err := processor.Process(b.Context(), processor.Input{Dir: dir}, b.TempDir())
		require.NoError(b, err)
	}
	pprof.StopCPUProfile()
	require.NoError(b, profile.Close())

	top := run(b, "go", "tool", "pprof", "-top", "-nodefraction=0", "-focus", functions, profile.Name())
	match := regexp.MustCompile(`accounting for (\S+), (\S+)% (of \S+) total`).FindStringSubmatch(top)
	require.NotNil(b, match, top)

	percent = testkit.Decode[float64](b, match[2])
	require.Positive(b, percent, "the profile has none of those functions")
	return percent, match[1] + " " + match[3]
}
