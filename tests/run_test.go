package tests

import (
	"net/http"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestRunBracketsTheCommandAndKeepsItsStatus(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, capture(serveText(t, vllmBody), dir, "--interval", "1h", "--", "sh", "-c", "date +%s%N; exit 7")...).exits(7)

	during := testkit.Decode[int64](t, p.stdout.String())
	summary := process(t, dir)
	assert.EqualValues(t, 2, summary.Scrapes)
	assert.Less(t, *summary.StartNS, during)
	assert.Greater(t, *summary.EndNS, during)
	assert.Empty(t, summary.Warnings)
	assert.Equal(t, new(7), state(t, dir).ExitStatus)
	assert.Regexp(t, `agg-0 +0 +vllm +2 +0 +0 +0 +http`, p.stderr.String())
}

func TestASecondRunTakesTheNextSegment(t *testing.T) {
	t.Parallel()
	dir, url := t.TempDir(), serveText(t, vllmBody)
	run(t, capture(url, dir, "--", "true")...)
	first := testkit.Read(t, dir, "raw_prometheus.jsonl")
	p := start(t, capture(url, dir, "--interval", "10ms", "--duration", "100ms")...).exits(0)

	assert.Contains(t, p.stderr.String(), "below the floor")
	assert.Equal(t, first, testkit.Read(t, dir, "raw_prometheus.jsonl"))
	assert.Contains(t, testkit.Read(t, dir, "capture.2.json"), `"interval_s": 0.5`)
	assert.GreaterOrEqual(t, process(t, dir).Scrapes, int64(4))
}

func TestASignalIsTheNormalEndWithoutACommand(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, capture(serveText(t, vllmBody), dir)...)
	awaitText(t, filepath.Join(dir, "raw_prometheus.jsonl"), "vllm")
	require.NoError(t, p.Process.Signal(syscall.SIGINT))
	p.exits(0)
	assert.Equal(t, "signal", state(t, dir).StopReason)
}

func TestASignalReachesTheCommandsProcessGroup(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	note := filepath.Join(dir, "note")
	grandchild := `(trap 'echo ended >"$0"; exit' TERM; echo ready >"$0"; sleep 100 & wait) & wait`
	p := start(t, capture(serveText(t, vllmBody), dir, "--", "sh", "-c", grandchild, note)...)
	awaitText(t, note, "ready")
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	p.exits(128 + int(syscall.SIGTERM))
	assert.Equal(t, "ended\n", testkit.Read(t, note))
}

func TestFilesAreFinalWhileTheCommandGoesOn(t *testing.T) {
	t.Parallel()
	// The command ignores the signal, and ends only once capture.json is final.
	script := `trap '' TERM; echo ready >"$0/note"; for i in $(seq 600); do grep -q stop_reason "$0/capture.json" && exit 5; sleep 0.1; done`
	url := serveText(t, vllmBody)

	dir := t.TempDir()
	p := start(t, capture(url, dir, "--", "sh", "-c", script, dir)...)
	awaitText(t, filepath.Join(dir, "note"), "ready")
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	p.exits(5)

	dir = t.TempDir()
	start(t, capture(url, dir, "--duration", "100ms", "--", "sh", "-c", script, dir)...).exits(5)
}

func TestARunThatCapturedNothingSaysSo(t *testing.T) {
	t.Parallel()
	for want, url := range map[string]string{"HTTP 404": serve(t, http.NotFound), "no samples": serveText(t, "")} {
		stderr := start(t, capture(url, t.TempDir(), "--", "true")...).exits(0).stderr.String()
		assert.Contains(t, stderr, "NOTHING WAS CAPTURED")
		assert.Regexp(t, "level=WARN.*"+want+".*--enable-metrics", stderr, "during the run")
		assert.Regexp(t, "WARNING: agg-0.*"+want+".*--enable-metrics", stderr, "in the summary")
	}
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	url, dir := serveText(t, vllmBody), t.TempDir()
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{2, "--log-dir", []string{"srt-capture", "run", "--target", "agg=" + url, "--", "echo", "ran"}},
		{2, "ROLE=URL", capture(url, dir, "--target", url, "--", "echo", "ran")},
		{2, "unknown flag", capture(url, dir, "--nope", "--", "echo", "ran")},
		{2, "goes after --", capture(url, dir, "echo", "ran")},
		{2, "unknown command", []string{"srt-capture", "nope"}},
		{2, "--help", []string{"srt-process"}},
		{127, "starting the command", capture(url, t.TempDir(), "--", "/no/such/program")},
		{1, "has no capture", []string{"srt-process", dir}},
		{1, "no such file", []string{"srt-process", filepath.Join(dir, "nope")}},
	} {
		p := start(t, c.args...).exits(c.status)
		assert.Contains(t, p.stderr.String(), c.says)
		assert.Empty(t, p.stdout.String())
	}
}
