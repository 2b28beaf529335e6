package processor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/powerwindow"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/internal/window"
	"srtscope/schema"
)

// twoAttempts has one window at 200 W and, after the client has written over its result, one at 300 W on the same two GPUs.
func twoAttempts(t *testing.T, firstIsKilled bool) (dir string) {
	dir = t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200, killed: firstIsKilled}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300}.benchmark(t, dir, load(4, 22, 32, 1))
	return dir
}

func TestAnEarlierAttemptKeepsItsEnergy(t *testing.T) {
	dir := twoAttempts(t, false)
	check := func() {
		p := process(t, dir)
		assert.Equal(t, []string{"c=4 #1", "c=4 #2"}, p.names())
		assert.Equal(t, []int64{1, 2}, p.attempts())
		assert.Equal(t, []string{"measured", "measured"}, p.energyGrades())
		assert.Equal(t, "4000 6000", shown(byWindow(p, func(w schema.WindowRow) *float64 { return w.TotalGPUEnergyJ })...))
		assert.Equal(t, "4 6", p.valuesOf("joules_per_output_token"))
		assert.Empty(t, p.Warnings)
		assert.Empty(t, p.PowerShortfalls)
		assert.Len(t, p.Power.Windows, 1)
		assert.Len(t, testkit.Rows[schema.PowerRow](t, p.out, "power.parquet"), 2*2*16)
	}
	check()

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "windows")), "as the first release left it")
	check()
}

func TestAWindowThatItsClientWroteOutlivesItsResult(t *testing.T) {
	first := powerkit.New(t, 15, []powerkit.GPU{powerkit.Flickering(200)}, powerkit.Window{Concurrency: 4, From: 2, To: 12}).Seal()
	dir := first.LogDir
	require.NoError(t, os.Rename(first.Path("power"), first.Path("power.2")))
	for range 2 {
		require.NoError(t, powerwindow.KeepResults(first.Path("power.2"), dir))
	}

	second := powerkit.New(t, 35, []powerkit.GPU{startingAt(20, powerkit.Flickering(300))}, powerkit.Window{Concurrency: 4, From: 22, To: 32})
	second.Manifest.StartedUnix = epoch + 20
	require.NoError(t, os.RemoveAll(first.Path("results")))
	require.NoError(t, os.CopyFS(dir, os.DirFS(second.Seal().LogDir)))

	p := process(t, dir)
	assert.Equal(t, []int64{1, 2}, p.attempts())
	assert.Equal(t, "4 6", p.valuesOf("joules_per_output_token"))
	assert.Equal(t, []string{"measured", "measured"}, p.energyGrades())
	assert.Empty(t, p.Warnings)

	// Nothing kept it: the window is still shown, and says what it lacks.
	require.NoError(t, os.RemoveAll(first.Path("windows")))
	require.NoError(t, powerwindow.KeepResults(first.Path("power.2"), dir))
	p = process(t, dir)
	assert.Equal(t, "2000 3000", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, "- 6", p.valuesOf("joules_per_output_token"))
	assert.Equal(t, []string{"measured", "measured"}, p.energyGrades())
	assert.Equal(t, []string{"result_overwritten"}, p.Windows[0].Warnings)
	assert.Equal(t, "c4", *p.Power.Windows[0].WindowID)

	report, err := Power(t.Context(), Input{Dir: dir, PowerDir: "power.2"})
	require.NoError(t, err)
	assert.Equal(t, "2000 -", shown(report.Windows[0].EstimatedTotalGPUEnergyJ, report.Windows[0].EstimatedJoulesPerOutputToken))

	onlyEarlier := copyOf(t, dir)
	require.NoError(t, os.RemoveAll(filepath.Join(onlyEarlier, "power")))
	comparison, err := Compare(t.Context(), onlyEarlier, dir)
	require.NoError(t, err)
	assert.Equal(t, "invalid: result_overwritten", *comparison.Points[0].JoulesPerOutputToken.AProblem)
	assert.Equal(t, "6", shown(comparison.Points[0].JoulesPerOutputToken.B))

	// Older versions of srt-slurm write no digest. Then the count of rows must still be right.
	manifest := readJSON[map[string]any](t, first.Path("power.2/manifest.json"))
	delete(manifest, "samples_sha256")
	testkit.Write(t, first.Path("power.2/manifest.json"), testkit.JSON(t, manifest))
	assert.Equal(t, []string{"measured", "measured"}, process(t, dir).energyGrades())
	manifest["sample_row_count"] = 1
	testkit.Write(t, first.Path("power.2/manifest.json"), testkit.JSON(t, manifest))
	assert.Equal(t, []string{"invalid", "measured"}, process(t, dir).energyGrades())
}

func TestWithoutACaptureEachPackageIsAnAttempt(t *testing.T) {
	dir := twoAttempts(t, false)
	for _, pattern := range []string{"capture*", "raw_*"} {
		for _, path := range testkit.Glob(t, dir, pattern) {
			require.NoError(t, os.Remove(path))
		}
	}
	require.NoError(t, os.CopyFS(filepath.Join(dir, "power.3"), os.DirFS(filepath.Join(dir, "power"))))

	p := process(t, dir)
	assert.Equal(t, []int64{1, 2}, p.attempts())
	assert.Equal(t, "4000 6000", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, "power.3 is left out: it starts at the same time as another power package, and so is a copy", p.warnings())
}

func TestAKilledAttemptHasAnEstimateOfItsEnergy(t *testing.T) {
	p := process(t, twoAttempts(t, true))
	assert.Equal(t, []string{"estimated", "measured"}, p.energyGrades())
	assert.Equal(t, "4000 6000", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, "unfinished_package", *p.Windows[0].EstimatedBasis)
	assert.Contains(t, p.warnings(), "c=4 #1: power.2: ")
	assert.Empty(t, p.PowerShortfalls, "the load was run again")
}

func TestAWindowThatAKilledAttemptLeftRunningIsInterrupted(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200, killed: true}.benchmark(t, dir)
	synctest.Test(t, func(t *testing.T) {
		sleepUntil(10)
		recorder := window.Recorder{LogDir: dir, ResultFile: filepath.Join(dir, "cut.json")}
		recorder.Package = &powerwindow.Writer{Dir: filepath.Join(dir, "power", "windows"), ResultFile: recorder.ResultFile}
		require.NoError(t, recorder.Begin())
	})
	assert.Equal(t, "running", *process(t, dir).Windows[0].Status)

	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300}.benchmark(t, dir, load(4, 22, 32, 1))
	p := process(t, dir)
	assert.Equal(t, []string{"interrupted", "completed"}, byWindow(p, func(w schema.WindowRow) string { return *w.Status }))
	assert.Contains(t, p.warnings(), "attempt 1 ended before the client did")
	assert.Empty(t, p.PowerShortfalls, "it never told its load")
}

func TestAnEarlierPackageGivesAnEstimateByTheContract(t *testing.T) {
	dir := twoAttempts(t, false)
	report, err := Power(t.Context(), Input{Dir: dir, PowerDir: "power.2"})
	require.NoError(t, err)
	require.Len(t, report.Windows, 1)

	w := report.Windows[0]
	assert.False(t, w.PowerValid || report.PublicationValid, "the validators would not find its result")
	assert.Equal(t, "4", shown(w.EstimatedJoulesPerOutputToken))
	assert.Equal(t, "results_overwritten", *w.EstimatedBasis)

	p := processInput(t, Input{Dir: dir, PowerDir: "power.2"})
	assert.Equal(t, "4000 -", p.valuesOf("total_gpu_energy_j"))
	assert.Contains(t, p.warnings(), "power_of_other_attempt")
	assert.NotContains(t, p.warnings(), "manifest_evidence_mismatch")

	samples := filepath.Join(dir, "power.2", "samples.csv")
	testkit.Write(t, samples, strings.Replace(testkit.Read(t, samples), ",199\n", ",99\n", 1))
	report, err = Power(t.Context(), Input{Dir: dir, PowerDir: "power.2"})
	require.NoError(t, err)
	assert.Nil(t, report.Windows[0].EstimatedJoulesPerOutputToken, "readings that were edited")
	assert.Equal(t, []string{"invalid", "measured"}, process(t, dir).energyGrades())
}

func TestAnAttemptWithoutPowerGetsNoOthers(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: append(on("n1"), polled{worker: "agg-1", host: "n2"})}.benchmark(t, dir, load(8, 22, 32, 2))

	p := process(t, dir)
	assert.Equal(t, "4000 -", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, "50 50", p.valuesOf("output_tokens_per_s_per_gpu"))
	assert.NotContains(t, testkit.Read(t, p.out, "report.html"), "No power was measured")

	sidecarRun{from: 40, to: 55, servers: on("n"), watts: 300}.benchmark(t, dir, load(16, 42, 52, 1))
	p = process(t, dir)
	assert.Equal(t, "4000 - 6000", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, "50 50 50", p.valuesOf("output_tokens_per_s_per_gpu"))
	assert.Equal(t, []string{"c=8 has no valid power: power_of_other_attempt"}, p.PowerShortfalls)
}

func TestASidecarInTheBackgroundLeavesAnEarlierPackageAsItWas(t *testing.T) {
	for _, start := range []int{14, 20} { // before the collector stops, and after
		dir := t.TempDir()
		sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
		sidecarRun{from: start, to: 35, servers: on("other")}.runIn(t, dir)
		record(t, dir, load(4, 22, 32, 1))

		p := process(t, dir)
		assert.Equal(t, "50 50", p.valuesOf("output_tokens_per_s_per_gpu"))
		assert.Equal(t, "4000 -", p.valuesOf("total_gpu_energy_j"))
		assert.Equal(t, ns(12), *p.Power.Windows[0].EndNS, "the package keeps its own window")
		assert.NotContains(t, p.warnings(), "gpus_of_other_sidecar")
	}
}

func TestRequiredPowerGoesByTheWindowsOfAnyAttempt(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n")}.benchmark(t, dir)
	assert.Empty(t, process(t, dir).PowerShortfalls)
}

func TestAPackageFromBeforeAnySidecarIsAnAttempt(t *testing.T) {
	dir := powerkit.New(t, 15, []powerkit.GPU{powerkit.Flickering(200)}, powerkit.Window{Concurrency: 4, From: 2, To: 12}).Seal().LogDir
	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300}.benchmark(t, dir, load(8, 22, 32, 1))

	p := process(t, dir)
	assert.Equal(t, []int64{1, 2}, p.attempts())
	assert.Equal(t, "2000 6000", p.valuesOf("total_gpu_energy_j"))
	assert.Equal(t, []string{"metrics_missing"}, p.Windows[0].MetricsReasons)
	assert.True(t, p.Windows[1].MetricsValid)
}

func TestAConcurrencyThatOnlyAnEarlierAttemptRanIsNotMissing(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300, expects: []int{4, 16}}.benchmark(t, dir, load(8, 22, 32, 1))

	p := process(t, dir)
	assert.Equal(t, []string{"c=4", "c=8", "c=16"}, p.names())
	assert.NotContains(t, p.warnings(), "c=4")
	assert.False(t, p.Power.PublicationValid)
	assert.Contains(t, strings.Join(p.Notes, "\n"), "expects a concurrency that only an earlier attempt ran")
}
