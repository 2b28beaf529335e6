package tests

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// underLimit runs the programs as they are shipped, under an option of ulimit.
func underLimit(limit string, args ...string) []string {
	return append([]string{"env", "PATH=" + plainPath, "sh", "-c", "ulimit " + limit + `; exec "$@"`, "sh"}, args...)
}

// targetsAt names one server many times.
func targetsAt(url string, count int) (flags []string) {
	for i := range count {
		flags = append(flags, "--target", fmt.Sprintf("agg=%s?n=%d", url, i))
	}
	return flags
}

// pour sends 1 GiB, unless the client leaves. With announced, it claims to have that many bytes, and stalls short of them.
func pour(announced int) http.HandlerFunc {
	block := bytes.Repeat([]byte("a 1\n"), 64<<10)
	return func(w http.ResponseWriter, r *http.Request) {
		blocks := 4096
		if announced > 0 {
			w.Header().Set("Content-Length", fmt.Sprint(announced))
			blocks = announced/len(block) - 1
		}
		for range blocks {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
		<-r.Context().Done()
	}
}

// It is not parallel: other tests would take the cores that a punctual tick needs.
func TestEndlessBodiesCostHealthyTargetsNoTick(t *testing.T) {
	dir := t.TempDir()
	args := slices.Concat(
		capture(serveText(t, vllmBody), dir, "--target", "agg="+serveText(t, manySeries(30_000)), "--timeout", "2s"),
		targetsAt(serve(t, pour(0)), 64),
		targetsAt(serve(t, pour(60<<20)), 8),
		[]string{"--", "sh", "-c", "sleep 2.5; exit 7"},
	)
	start(t, capped(args...)...).exits(7)

	final := state(t, dir)
	for _, healthy := range final.Targets[:2] {
		assert.GreaterOrEqual(t, healthy.Stored, int64(4))
		assert.Zero(t, healthy.Failed+healthy.Skipped+healthy.Dropped, "%+v", healthy)
	}
	assert.Regexp(t, "--max-memory", testkit.Read(t, dir, "scrape_errors.jsonl"))
	assert.Less(t, final.Usage.PeakRSSBytes, int64(350e6))
}

func TestTheBudgetShrinksToALimitOnData(t *testing.T) {
	t.Parallel()
	dir, endless := t.TempDir(), targetsAt(serve(t, pour(0)), 8)
	start(t, underLimit("-d 200000", slices.Concat(capture(serveText(t, vllmBody), dir), endless, []string{"--", "sh", "-c", "exit 7"})...)...).exits(7)
	assert.Positive(t, state(t, dir).Targets[0].Stored)

	probe := start(t, underLimit("-d 200000", append([]string{"srt-capture", "targets", "--probe"}, endless...)...)...).exits(3)
	assert.Contains(t, probe.stdout.String(), "--max-memory")
}

func TestWholeBodiesThatSwellWhenTheyAreHandled(t *testing.T) {
	t.Parallel()
	const size = 12 << 20
	var labels strings.Builder
	for i := 0; labels.Len() < size; i++ {
		fmt.Fprintf(&labels, `l%x="",`, i)
	}
	for name, body := range map[string]string{
		"control characters, six times as long in JSON": strings.Repeat("\x01", size),
		"one line of a million labels":                  "a{" + labels.String() + "} 1\n",
		"readings of power without end":                 strings.Repeat(`DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-0"} 1`+"\n", size/48),
	} {
		dir, url := t.TempDir(), serveText(t, body)
		port := strings.TrimSuffix(url[strings.LastIndex(url, ":")+1:], "/metrics")
		start(t, capped(capture(url, dir, "--compress", "--interval", "1h", "--gpus", "agg=127.0.0.1:0", "--power", "--power-port", port,
			"--", "sh", "-c", "exit 7")...)...).exits(7)

		final := state(t, dir)
		assert.Positive(t, final.Targets[0].Stored, name)
		// A server's and an exporter's body, each at the start and at the end, and the program itself.
		assert.Less(t, final.Usage.PeakRSSBytes, int64(4*size+70e6), name)
	}
}

func TestMoreTargetsThanDescriptors(t *testing.T) {
	t.Parallel()
	dir, url := t.TempDir(), serveText(t, vllmBody)
	args := slices.Concat(powerRun(t, dir, required, twoNodes(t, 0), targetsAt(url, 150), sweep(t, dir, "1:0.2")))
	p := start(t, underLimit("-n 64", args...)...).exits(0)

	assert.Contains(t, p.stderr.String(), "raise `ulimit -n`")
	assert.Contains(t, p.stderr.String(), "Power is valid")
	for _, target := range state(t, dir).Targets {
		assert.Positive(t, target.Stored, target.LastError)
	}

	run(t, underLimit("-n 64", append([]string{"srt-capture", "targets", "--probe"}, targetsAt(url, 150)...)...)...)
	start(t, underLimit("-n 20", slices.Concat(capture(url, t.TempDir()), targetsAt(url, 20), []string{"--", "sh", "-c", "exit 7"})...)...).exits(7)
}

func TestALimitOnTheSizeOfFiles(t *testing.T) {
	t.Parallel()
	p := start(t, underLimit("-f 16", capture(serveText(t, manySeries(2000)), t.TempDir(), "--", "sh", "-c", "exit 7")...)...).exits(7)
	assert.Contains(t, p.stderr.String(), "file too large")
}

func TestALogThatNobodyReadsHoldsNothingUp(t *testing.T) {
	t.Parallel()
	unread, log, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	defer log.Close()

	// Their warnings are far more than a pipe holds.
	dir, missing := t.TempDir(), targetsAt(serve(t, http.NotFound), 300)
	args := slices.Concat(capture(serveText(t, vllmBody), dir), missing, []string{"--", "sh", "-c", "exit 7"})
	sidecar := exec.CommandContext(t.Context(), args[0], args[1:]...)
	sidecar.Stderr = log
	require.Error(t, sidecar.Run())
	assert.Equal(t, 7, sidecar.ProcessState.ExitCode())
	assert.NotNil(t, state(t, dir).StoppedNS)
}

func TestPowerResumesWhenTheLogDirectoryIsRemoved(t *testing.T) {
	t.Parallel()
	for name, removal := range map[string]string{"removed": `rm -r "$0"`, "moved": `mv "$0" "$0.old"`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "logs")
			flags := sweep(t, dir, "1:1.5")
			client := slices.Index(flags, "--") + 1
			flags = slices.Insert(flags, client, "sh", "-c", removal+`; exec "$@"`, dir)
			p := start(t, powerRun(t, dir, required, twoNodes(t, 0), flags)...).exits(0)
			assert.Contains(t, p.stderr.String(), "the power package is written again")

			summary := process(t, dir)
			assert.True(t, summary.Power.PublicationValid)
			assert.InEpsilon(t, 2000, *summary.Windows[0].AvgTotalGPUPowerW, 0.12, "four GPUs of 500 ± 60 W")
			assert.NotNil(t, state(t, dir).StoppedNS)
		})
	}
}

func TestAFileThatTookOurNameIsNotReplaced(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, capture(serveText(t, vllmBody), dir, "--", "sh", "-c", `echo mine >"$0/new"; mv "$0/new" "$0/capture.json"`, dir)...)
	assert.Equal(t, "mine\n", testkit.Read(t, dir, "capture.json"))
	assert.NotNil(t, testkit.Decode[schema.Capture](t, testkit.Read(t, dir, "capture.2.json")).StoppedNS)
}
