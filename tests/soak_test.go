//go:build soak

package tests

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestSoak(t *testing.T) {
	const minutes = 20
	dir := t.TempDir()
	args := captureAll(serveSynthetic(t, 64, 0, 4, 0), dir, "--compress", "--duration", fmt.Sprint(minutes, "m5s"))
	sidecar := exec.CommandContext(t.Context(), args[0], args[1:]...)
	require.NoError(t, sidecar.Start())

	series := map[string][]float64{}
	for range minutes {
		time.Sleep(time.Minute)
		proc := fmt.Sprint("/proc/", sidecar.Process.Pid)
		_, status, _ := strings.Cut(testkit.Read(t, proc, "status"), "VmRSS:")
		series["MB"] = append(series["MB"], float64(testkit.Decode[int](t, strings.Fields(status)[0])*1024/1e6))
		series["descriptors"] = append(series["descriptors"], float64(len(testkit.Glob(t, proc, "fd", "*"))))
		series["goroutines"] = append(series["goroutines"], float64(state(t, dir).Usage.Goroutines))
	}
	require.NoError(t, sidecar.Wait())
	for name, values := range series {
		t.Log(name, values)
		assert.LessOrEqual(t, slices.Max(values[minutes/2:]), 1.2*slices.Max(values[:minutes/2]), name)
	}
}
