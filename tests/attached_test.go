package tests

import (
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// withPower starts a sidecar for a job whose one GPU is on loopback.
func withPower(t *testing.T, dir string, flags ...string) *program {
	exporter, err := url.Parse(serveText(t, `DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-0"} 100`+"\n"))
	require.NoError(t, err)
	flags = append([]string{"--gpus", "agg=127.0.0.1:0", "--power", "--power-port", exporter.Port()}, flags...)
	return start(t, capture(serveText(t, vllmBody), dir, flags...)...)
}

// attach records for a moment, and returns the log.
func attach(t *testing.T, dir string, flags ...string) string {
	return withPower(t, dir, append(flags, "--attached", "--duration", "300ms")...).exits(0).stderr.String()
}

func TestAnAttachedRunGivesWayToTheJobsOwnSidecar(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	attached := withPower(t, dir, "--attached")
	awaitText(t, filepath.Join(dir, "power", "samples.csv"), "GPU-0")

	assert.NotContains(t, withPower(t, dir, "--", "true").exits(0).stderr.String(), "collects no power")
	attached.exits(0)
	assert.Equal(t, []string{" restart 0: the job runs a sidecar of its own", " restart 0: the command ended"}, shardEndings(t, dir))
	assert.FileExists(t, filepath.Join(dir, "power.2", "samples.csv"))
	assert.Contains(t, run(t, "srt-process", dir), "there were 2 attempts")

	files := testkit.Glob(t, dir, "*")
	assert.Contains(t, withPower(t, dir, "--attached").exits(1).stderr.String(), "there is no need to attach")
	assert.Equal(t, files, testkit.Glob(t, dir, "*"))
}

func TestAnAttachedRunLeavesTheFirstSegmentToSrtSlurm(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	log := attach(t, dir, "--concurrencies", "4")
	assert.Contains(t, log, "Power was measured: 1 GPU.")
	assert.NotContains(t, log, "WARN")
	assert.Equal(t, []string{filepath.Join(dir, "raw_prometheus.2.jsonl")}, testkit.Glob(t, dir, "raw_prometheus*"))
	assert.Positive(t, process(t, dir).Scrapes)

	attach(t, dir) // as after a requeue
	assert.FileExists(t, filepath.Join(dir, "power.2", "samples.csv"))
	assert.FileExists(t, filepath.Join(dir, "power", "samples.csv"))
}

func TestAnAttachedRunLeavesAPackageThatIsNotOurs(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{"manifest.json": `{"status": "complete"}`, "cpu/samples.csv": "timestamp_unix\n"} {
		dir := t.TempDir()
		theirs := testkit.Write(t, filepath.Join(dir, "power", name), text)

		assert.Contains(t, attach(t, dir), "the job owns the power package")
		assert.Equal(t, text, testkit.Read(t, theirs))
		assert.Len(t, testkit.Glob(t, dir, "power*", "*"), 1)
	}
}
