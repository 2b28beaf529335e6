package tests

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/internal/testkit/standin"
	"srtscope/schema"
)

// twoNodes serves the exporters of two simulated nodes with two GPUs each, and
// returns the flags that describe them. Request number hang to the second hangs for 10 s.
func twoNodes(t *testing.T, hang int64) []string {
	return []string{"--gpus", "prefill=127.0.0.1:0,1", "--gpus", "decode=127.0.0.2:0,1", "--power-port", serveExporters(t, hang, 2, 2)}
}

// serveExporters serves stand-in exporters on 127.0.0.1 and 127.0.0.2, with so many GPUs on each, and returns their port.
func serveExporters(t *testing.T, hang int64, gpus ...int) string {
	hosts := []string{"127.0.0.1", "127.0.0.2"}
	listeners, err := sim.Listen(hosts, 0)
	require.NoError(t, err)

	var requests atomic.Int64
	for i, host := range hosts {
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if host == "127.0.0.2" && requests.Add(1) == hang {
				select {
				case <-time.After(10 * time.Second):
				case <-r.Context().Done():
				}
			}
			standin.Exporter{Host: host, GPUs: gpus[i]}.ServeHTTP(w, r)
		})}
		go func() { _ = server.Serve(listeners[i]) }()
		t.Cleanup(func() { server.Close() })
	}
	return fmt.Sprint(sim.Port(listeners[0]))
}

// sweep returns a command that runs a window for each "CONCURRENCY:SECONDS". Its client only waits.
func sweep(t *testing.T, dir string, windows ...string) []string {
	client := testkit.Write(t, filepath.Join(t.TempDir(), "client.sh"), `start=$(date +%s.%N); sleep "$1" || exit 9; end=$(date +%s.%N)
		echo "{\"benchmark_start_time_unix\": $start, \"benchmark_end_time_unix\": $end, \"duration\": $(awk "BEGIN {print $end - $start}"),
		       \"completed\": 1, \"total_input_tokens\": 10, \"total_output_tokens\": 100}" >"$2"`)
	var script []string
	for _, w := range windows {
		concurrency, seconds, _ := strings.Cut(w, ":")
		script = append(script, fmt.Sprintf("srt-capture window --concurrency %s --result %s/c%[1]s.json -- sh %[3]s %s %[2]s/c%[1]s.json", concurrency, dir, client, seconds))
	}
	return []string{"--", "sh", "-c", strings.Join(script, " && ")}
}

func power(t *testing.T, status int, args ...string) schema.PowerReport {
	t.Helper()
	return testkit.Decode[schema.PowerReport](t, start(t, append([]string{"srt-process", "power", "--json"}, args...)...).exits(status).stdout.String())
}

func powerRun(t *testing.T, dir string, more ...[]string) []string {
	return slices.Concat(capture(serveText(t, vllmBody), dir), slices.Concat(more...))
}

var required = []string{"--require-power"}

func TestALiveRunSurvivesAHungRequest(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	job := testkit.Write(t, filepath.Join(dir, "job.yaml"),
		"frontend: {type: vllm, endpoints: ['"+strings.TrimSuffix(serveText(t, vllmBody), "/metrics")+"']}\nconcurrencies: 1x2x4x8x16x32\nprocesses: [{role: agg, host: 127.0.0.1}]")
	run(t, slices.Concat([]string{"env", "CONC_LIST=1 2"}, powerRun(t, dir, required, []string{"--job", job}, twoNodes(t, 3), sweep(t, dir, "1:6", "2:3")))...)

	report := power(t, 0, dir)
	require.Len(t, report.Windows, 2)
	for _, w := range report.Windows {
		from, to := schema.Unix(*w.StartNS), schema.Unix(*w.EndNS)
		want := 2 * (standin.EnergyJ(0, from, to) + standin.EnergyJ(1, from, to))
		assert.InEpsilon(t, want, *w.TotalGPUEnergyJ, 0.01)
		t.Logf("%.1f J, true %.1f J", *w.TotalGPUEnergyJ, want)
	}
	manifest := testkit.Decode[schema.Manifest](t, testkit.Read(t, dir, "power/manifest.json"))
	assert.Equal(t, []string{"endpoint_timeout"}, manifest.ReasonCodes)
	assert.True(t, report.Simulated)
	process(t, dir, "--require-power")
	assert.Len(t, table[schema.PowerRow](t, dir, "power"), int(manifest.SampleRowCount))
}

func TestRequirePower(t *testing.T) {
	t.Parallel()
	ran := []string{"--", "echo", "ran"}
	p := start(t, powerRun(t, t.TempDir(), required, ran)...).exits(2)
	assert.Empty(t, p.stdout.String(), "no GPUs")
	assert.Equal(t, "ran\n", run(t, powerRun(t, t.TempDir(), []string{"--power"}, ran)...))

	dir := t.TempDir()
	p = start(t, powerRun(t, dir, required, twoNodes(t, 0), []string{"--gpus", "decode=127.0.0.2:7", "--power-wait", "1s"}, ran)...).exits(3)
	assert.Empty(t, p.stdout.String(), "a GPU that never answers")
	assert.Contains(t, p.stderr.String(), "GPU 7")
	assert.Subset(t, power(t, 3, dir).Reasons, []string{"exporter_startup_timeout", "expected_device_missing"})

	p = start(t, powerRun(t, dir, required, twoNodes(t, 0), ran)...).exits(3)
	assert.Equal(t, "ran\n", p.stdout.String(), "no window")
	assert.Equal(t, []string{"measurement_window_missing"}, power(t, 3, dir).Reasons)
	assert.FileExists(t, filepath.Join(dir, "power.2", "manifest.json"))
}

func TestAClientThatCrashesSparesEarlierWindows(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, powerRun(t, dir, required, twoNodes(t, 0), sweep(t, dir, "1:1", "2:never"))...).exits(9)
	windows := power(t, 3, dir).Windows
	assert.True(t, windows[0].PowerValid)
	assert.Contains(t, windows[1].Details[0].Message, "the client exited with status 9")
}

func TestASignalInMidWindow(t *testing.T) {
	for signal, want := range map[syscall.Signal]struct{ reason, status string }{
		syscall.SIGTERM: {"collector_interrupted", "failed"},
		syscall.SIGKILL: {"manifest_status_not_complete", "running"},
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			p := start(t, powerRun(t, dir, required, twoNodes(t, 0), sweep(t, dir, "1:1", "2:12"))...)
			awaitText(t, filepath.Join(dir, "power/windows/c2.json"), "running")
			samples := filepath.Join(dir, "power/samples.csv")
			rows := strings.Count(testkit.Read(t, samples), "\n")
			eventually(t, "two more ticks", func() bool { return strings.Count(testkit.Read(t, samples), "\n") >= rows+8 })
			require.NoError(t, p.Process.Signal(signal))
			if signal == syscall.SIGTERM {
				p.exits(143)
				assert.Equal(t, 1, strings.Count(p.stderr.String(), want.reason), p.stderr.String())
			}

			report := power(t, 3, dir)
			assert.Contains(t, report.Reasons, want.reason)
			assert.Nil(t, report.Windows[0].TotalGPUEnergyJ)
			assert.InEpsilon(t, 2000, *report.Windows[0].EstimatedAvgTotalGPUPowerW, 0.12, "four GPUs of 500 ± 60 W")
			assert.Equal(t, want.status, *report.Windows[1].Status)
			if signal == syscall.SIGKILL {
				awaitText(t, filepath.Join(dir, "power/windows/c2.json"), "completed") // the benchmark outlives the sidecar
			}
		})
	}
}

func TestUnderSrtSlurmsCollectorOnlyWindowsAreWritten(t *testing.T) {
	t.Parallel()
	theirs := powerkit.New(t, 1, []powerkit.GPU{powerkit.Steady("agg", 1)})
	before := testkit.Read(t, theirs.Path("power/manifest.json"))
	p := start(t, slices.Concat([]string{"env", "SRT_MEASUREMENT_WINDOW_DIR=" + theirs.Path("power/windows")},
		powerRun(t, theirs.LogDir, required, twoNodes(t, 0), sweep(t, theirs.LogDir, "4:0.1")))...).exits(0)
	assert.Contains(t, p.stderr.String(), "srt-slurm owns the power package")
	assert.Equal(t, before, testkit.Read(t, theirs.Path("power/manifest.json")))
	assert.FileExists(t, theirs.Path("power/windows/c4.json"))
	assert.NoFileExists(t, theirs.Path("raw_dcgm.jsonl"))
}

func TestFlagsThatTurnDoubtsIntoExit3(t *testing.T) {
	t.Parallel()
	frozen := powerkit.New(t, 15, []powerkit.GPU{powerkit.Steady("agg", 100)}, powerkit.Window{Concurrency: 4, From: 1, To: 14}).Seal().LogDir
	noPower := t.TempDir()
	run(t, powerRun(t, noPower, sweep(t, noPower, "4:0.1"))...)
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"power", frozen}}, {3, []string{"power", "--strict", frozen}},
		{0, []string{"--require-power", frozen}}, {3, []string{"--strict", frozen}},
		{0, []string{"--strict", noPower}}, {3, []string{"--require-power", noPower}}, {3, []string{"power", noPower}},
		{3, []string{"power", "--strict", "--result", "nothing*", powerkit.New(t, 5, []powerkit.GPU{powerkit.Steady("agg", 1)}, powerkit.Window{Concurrency: 4, From: 1, To: 4}).Seal().LogDir}},
		{2, []string{"power", "--smi-csv", "log.csv"}},
	} {
		start(t, append([]string{"srt-process"}, c.args...)...).exits(c.status)
	}
}

func TestCompare(t *testing.T) {
	t.Parallel()
	// Each window has 500 output tokens, so its length sets its throughput.
	build := func(watts float64, windows ...powerkit.Window) *powerkit.Package {
		return powerkit.New(t, 30, []powerkit.GPU{powerkit.Flickering(watts)}, windows...).Seal()
	}
	c4, slow4, c8 := powerkit.Window{Concurrency: 4, From: 1, To: 9}, powerkit.Window{Concurrency: 4, From: 1, To: 11}, powerkit.Window{Concurrency: 8, From: 15, To: 20}
	a := build(100, c4, c8).LogDir
	process(t, a)
	for _, c := range []struct {
		b, limit, says string
		status         int
	}{
		{build(100, c4, c8).LogDir, "0", "+0.0%", 0},
		{build(110, c4, c8).LogDir, "10", "+10.0%", 0},
		{build(110, c4, c8).LogDir, "9.9", "J/output token changed by +10.0%", 3},
		{build(50, slow4, c8).LogDir, "19", "output tokens/s changed by -20.0%", 3},
		{build(100, c4).LogDir, "50", "is missing in", 3},
		{build(100, c4, c8).Edit("power/samples.csv", ",101", ",1").LogDir, "50", "invalid: samples_digest_mismatch", 3},
	} {
		p := start(t, "srt-process", "compare", filepath.Join(a, "processed"), c.b, "--max-regression", c.limit).exits(c.status)
		assert.Contains(t, p.stdout.String()+p.stderr.String(), c.says)
		run(t, "srt-process", "compare", a, c.b)
	}
	stale := build(100, c4, c8)
	process(t, stale.LogDir)
	start(t, "srt-process", "compare", a, stale.Edit("results/c4.json", ":500", ":450").LogDir, "--max-regression", "5").exits(3)

	points := testkit.Decode[schema.Comparison](t, run(t, "srt-process", "compare", "--json", "--max-regression", "0", build(100, c4).LogDir, a)).Points
	assert.Equal(t, schema.Change{B: new(100.0), AProblem: new("missing")}, points[1].OutputTokensPerS)
}

func TestRequiredPowerSaysWhyAResultWithoutBoundsFails(t *testing.T) {
	t.Parallel()
	const sweep = `srt-capture run $SIM_JOB --min-free 0 --require-power --concurrencies 4 --log-dir "$0" -- \
		srt-capture window --result "$0/c4.json" -- srt-sim client --concurrency 4 --duration 300ms --no-bounds --result "$0/c4.json"`
	p := start(t, "srt-sim", "serve", "--", "sh", "-c", sweep, t.TempDir()).exits(3)
	assert.Regexp(t, "srt-capture: --require-power: .* no exact bounds. Everything was recorded.*--save-detailed", p.stderr.String())
}
