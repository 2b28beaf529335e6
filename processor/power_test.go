package processor

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

var tenSeconds = powerkit.Window{Concurrency: 4, From: 2.5, To: 12.5}

// ramp draws 100 W and 10 W more each second: over tenSeconds, 175 W on average.
func ramp(roles ...string) powerkit.GPU {
	return powerkit.GPU{Roles: roles, Watts: func(second int) float64 { return float64(100 + 10*second) }}
}

func judge(t *testing.T, in Input) *schema.PowerReport {
	report, err := Power(t.Context(), in)
	require.NoError(t, err)
	return report
}

func TestEnergyByRole(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("prefill"), powerkit.Steady("decode", 300), powerkit.Steady("decode", 500)}, tenSeconds).Seal()
	p := process(t, pkg.LogDir)
	w := p.Windows[0]
	assert.Equal(t, "9750 975 325", shown(w.TotalGPUEnergyJ, w.AvgTotalGPUPowerW, w.AvgPowerW))
	assert.Equal(t, "1000 1015", shown(w.P75TotalGPUPowerW, w.P90TotalGPUPowerW), "the total rises evenly from 925 W to 1025 W")
	assert.Equal(t, "975 9.75 19.5 6.5", shown(w.JoulesPerSuccessfulQuery, w.JoulesPerInputToken, w.JoulesPerOutputToken, w.JoulesPerTotalToken))
	assert.Equal(t, "1750 175 1.75", shown(w.PrefillGPUEnergyJ, w.PrefillAvgPowerW, w.PrefillJoulesPerInputToken))
	assert.Equal(t, "8000 400 16", shown(w.DecodeGPUEnergyJ, w.DecodeAvgPowerW, w.DecodeJoulesPerOutputToken))
	assert.Equal(t, "- - 16.6667 0.0512821", shown(w.AggGPUEnergyJ, w.EstimatedTotalGPUEnergyJ, w.OutputTokensPerSPerGPU, w.OutputTokensPerJoule))
	assert.Equal(t, "8000 400", shown(p.workers()["decode-0"].GPUEnergyJ, p.workers()["decode-0"].AvgPowerW))
	assert.Equal(t, judge(t, Input{Dir: pkg.LogDir}), p.Power)

	rows := testkit.Rows[schema.PowerRow](t, p.out, "power.parquet")
	require.Len(t, rows, 3*16)
	assert.Equal(t, schema.PowerRow{
		RunID: p.RunID, TimestampNS: ns(3), Hostname: "n", GPUUUID: "GPU-0", Role: new("prefill"), Worker: new("prefill-0"),
		InWindow: schema.InWindow{WindowID: new("c4"), Concurrency: new(int64(4))}, PowerW: 130,
	}, rows[3])
}

func TestQuantilesAreOfTheSummedCurve(t *testing.T) {
	// Each GPU swings between 0 and 100 W, the second against the first.
	swing := func(phase int) powerkit.GPU {
		return powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return float64((second + phase) % 2 * 100) }}
	}
	w := judge(t, Input{Dir: powerkit.New(t, 15, []powerkit.GPU{swing(0), swing(1)}, tenSeconds).Seal().LogDir}).Windows[0]
	assert.Equal(t, "100 100 1000 50 2", shown(w.P75TotalGPUPowerW, w.P90TotalGPUPowerW, w.AggGPUEnergyJ, w.AggAvgPowerW, w.AggJoulesPerOutputToken))
	w = judge(t, Input{Dir: powerkit.New(t, 15, []powerkit.GPU{swing(0), swing(0)}, tenSeconds).Seal().LogDir}).Windows[0]
	assert.Equal(t, "150 180", shown(w.P75TotalGPUPowerW, w.P90TotalGPUPowerW))
}

func TestWhatIsValidEstimatedOrNeither(t *testing.T) {
	holed := powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return []float64{100, -1}[min(1, second/5%2)] }}
	build := func(gpus ...powerkit.GPU) *powerkit.Package { return powerkit.New(t, 15, gpus, tenSeconds) }
	noWindow := build(ramp("agg"))
	require.NoError(t, os.Remove(noWindow.Path("power/windows/c4.json")))
	for name, c := range map[string]struct {
		pkg                     *powerkit.Package
		figures, basis, reasons string // figures: valid, estimated, and estimated for decode
	}{
		"valid":             {build(ramp("agg")).Seal(), "1750 - -", "", ""},
		"killed":            {build(ramp("decode")), "- 1750 1750", "unfinished_package", "manifest_status_not_complete"},
		"killed, with gaps": {build(holed), "- - -", "", "sample_gap_exceeded manifest_status_not_complete"},
		"a shared GPU":      {build(ramp("prefill", "decode"), ramp("decode")).Seal(), "- 3500 -", "shared_gpu", "conflicting_worker_roles"},
		"by --result":       {noWindow.Seal(), "- 1750 -", "window_from_result", "measurement_window_missing"},
		"edited":            {build(ramp("agg")).Seal().Edit("power/samples.csv", ",150", ",15"), "- - -", "", "samples_digest_mismatch"},
		"no tokens":         {build(ramp("agg")).Edit("results/c4.json", ":500", ":0").Seal(), "- - -", "", "invalid_token_counts"},
		"other concurrency": {build(ramp("agg")).Edit("results/c4.json", `y":4`, `y":8`).Seal(), "- - -", "", "window_for_result_missing"},
	} {
		windows := judge(t, Input{Dir: c.pkg.LogDir, Results: []string{"results/*.json"}}).Windows
		require.Len(t, windows, 1, name)
		w := windows[0]
		assert.Equal(t, c.figures, shown(w.TotalGPUEnergyJ, w.EstimatedTotalGPUEnergyJ, w.EstimatedDecodeGPUEnergyJ), name)
		assert.Equal(t, c.basis, *cmp.Or(w.EstimatedBasis, new("")), name)
		assert.Equal(t, c.reasons, strings.Join(w.Reasons, " "), name)
		assert.Equal(t, c.reasons == "", w.PowerValid, name)
	}
}

func TestOneWindowsFaultSparesTheOthers(t *testing.T) {
	holed := powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return []float64{100, -1, 100}[min(2, second/15)] }}
	report := judge(t, Input{Dir: powerkit.New(t, 40, []powerkit.GPU{holed}, tenSeconds, powerkit.Window{Concurrency: 8, From: 13, To: 35}).Seal().LogDir})
	assert.Equal(t, []bool{false, true, false}, []bool{report.PublicationValid, report.Windows[0].PowerValid, report.Windows[1].PowerValid})
	assert.Regexp(t, "GPU 0 of n has no reading for 16.00 s from 2027-01-15 08:00:14.0 UTC, which is 13.00 s over .*: see scrape_errors", report.Windows[1].Details[0].Message)
}

func TestReadingsThatCannotBeTrue(t *testing.T) {
	wobble := func(second int) float64 { return float64(199 + second%2*2) } // 200 W on average
	for name, c := range map[string]struct {
		watts             func(second int) float64
		counterMJ         func(second int) int
		warnings, message string
	}{
		"sound":    {wobble, func(s int) int { return 5e9 + s*208_000 }, "", ""},
		"stale":    {func(s int) float64 { return []float64{71.25, 655.125}[s/30%2] }, nil, "power_readings_stale", "about every 30 s"},
		"zero":     {func(int) float64 { return 0 }, nil, "power_readings_stale power_zero", "0 W"},
		"lost":     {func(s int) float64 { return wobble(s) * float64(1-s%9/8*2) }, nil, "power_samples_lost", "1 of 11 ticks"},
		"mismatch": {wobble, func(s int) int { return s * 110_000 }, "energy_counter_mismatch", "rose by 1100 J, and its power adds up to 2000 J (-45%)"},
		"stuck":    {wobble, func(int) int { return 7 }, "energy_counter_stuck", "2000 J"},
		"reset":    {wobble, func(s int) int { return s % 6 * 200_000 }, "energy_counter_reset", "falls"},
		"blank":    {wobble, func(int) int { return 0x7ffffffffffffff0 }, "", ""},
	} {
		pkg := powerkit.New(t, 59, []powerkit.GPU{{Roles: []string{"agg"}, Watts: c.watts}}, powerkit.Window{Concurrency: 4, From: 2, To: 12}).Seal()
		if c.counterMJ != nil {
			testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), every(59, bodies{"gpu-0": func(second int) string {
				// Its other labels come and go.
				return fmt.Sprintf(`DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION{gpu="0",UUID="GPU-0"%s} %d`, []string{"", `,pod="p"`}[second/3%2], c.counterMJ(second))
			}}))
		}
		report := judge(t, Input{Dir: pkg.LogDir})
		assert.True(t, report.Windows[0].PowerValid, name)
		assert.Equal(t, c.warnings, strings.Join(report.Warnings, " "), name)
		if c.message == "" {
			assert.Empty(t, report.Windows[0].Details, name)
		} else {
			assert.Contains(t, fmt.Sprint(report.Windows[0].Details), c.message, name)
		}
	}
}

func TestImpossibleUtilizationIsCounted(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, powerkit.Window{Concurrency: 4, From: 0.5, To: 3.5}).Seal()
	testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), every(4, bodies{"gpu-0": func(second int) string {
		const labels = `{gpu="0",UUID="GPU-0"} `
		return fmt.Sprint("DCGM_FI_DEV_GPU_UTIL", labels, []int{0, 90, 2619, 90, 0}[second], "\nDCGM_FI_DEV_CLOCK_THROTTLE_REASONS", labels, 1)
	}}))
	p := process(t, pkg.LogDir)
	assert.Equal(t, schema.GPUHealth{GPUUtilPct: new(90.0), GPUUtilImpossible: new(int64(1)), GPUThrottledShare: new(0.0)}, p.Windows[0].GPUHealth)
	assert.Equal(t, "gpu", p.samples()[0].Role)
	assert.Empty(t, p.signals())
}

func TestAPackageInAnotherFolder(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds).Seal()
	require.NoError(t, os.Mkdir(pkg.Path("a"), 0o777))
	require.NoError(t, os.Rename(pkg.Path("power"), pkg.Path("a/b")))
	assert.Equal(t, []string{"manifest_missing"}, judge(t, Input{Dir: pkg.LogDir}).Reasons)
	for _, dir := range []string{"a/b", pkg.Path("a/b")} {
		assert.True(t, judge(t, Input{Dir: pkg.LogDir, PowerDir: dir}).PublicationValid, dir)
	}
}
