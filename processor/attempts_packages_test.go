package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/powerwindow"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func packageWithOneWindow(t *testing.T) *powerkit.Package {
	return powerkit.New(t, 15, []powerkit.GPU{powerkit.Flickering(200)}, powerkit.Window{Concurrency: 4, From: 2, To: 12})
}

// runAgain adds an attempt that runs another load.
func runAgain(t *testing.T, first *powerkit.Package) {
	require.NoError(t, powerwindow.KeepResults(first.Path("power"), first.LogDir))
	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300}.benchmark(t, first.LogDir, load(8, 22, 32, 1))
}

func assertFirstWindowIsInvalid(t *testing.T, dir, code string) {
	p := process(t, dir)
	require.Equal(t, []string{"c=4", "c=8"}, p.names())
	assert.Equal(t, []bool{false, true}, p.validity())
	assert.Equal(t, []string{"invalid", "measured"}, p.energyGrades())
	assert.Contains(t, p.Windows[0].Reasons, code)
	assert.Len(t, p.PowerShortfalls, 1)

	report, err := Power(t.Context(), Input{Dir: dir, PowerDir: "power.2"})
	require.NoError(t, err)
	assert.Nil(t, report.Windows[0].EstimatedTotalGPUEnergyJ)
}

func TestALaterAttemptDoesNotExcuseAWindowThatNeverMatchedItsResult(t *testing.T) {
	for name, half := range map[string][2]string{"first half": {"1800000012.", "1800000007."}, "second half": {"1800000002.", "1800000007."}} {
		for _, ending := range []string{"sealed", "killed", "sealed, and written over"} {
			t.Run(name+" "+ending, func(t *testing.T) {
				first := packageWithOneWindow(t)
				first.Edit("power/windows/c4.json", half[0], half[1])
				first.Edit("power/windows/c4.json", `"duration":10`, `"duration":5`)
				if ending != "killed" {
					first.Seal()
				}

				runAgain(t, first)
				if ending == "sealed, and written over" {
					require.NoError(t, os.Remove(first.Path("results/c4.json")))
				}
				assertFirstWindowIsInvalid(t, first.LogDir, "result_unusable")
			})
		}
	}
}

func TestALaterAttemptDoesNotHideAStepOfTheClock(t *testing.T) {
	for _, copyIsKept := range []bool{true, false} {
		first := packageWithOneWindow(t)
		first.Edit("power/windows/c4.json", `"duration":10`, `"duration":12`)
		first.Edit("results/c4.json", `"duration":10`, `"duration":12`)
		first.Seal()
		if !copyIsKept {
			require.NoError(t, os.Remove(first.Path("results/c4.json")))
		}

		runAgain(t, first)
		require.NoError(t, os.RemoveAll(first.Path("results/c4.json")))
		assertFirstWindowIsInvalid(t, first.LogDir, schema.WindowClockMismatch)
	}
}

func TestAKilledPackageKeepsTheJoulesOfAResultThatALaterRunReplaced(t *testing.T) {
	first := packageWithOneWindow(t)
	first.Edit("results/c4.json", "1800000002.", "1800000022.")
	first.Edit("results/c4.json", "1800000012.", "1800000032.")
	runAgain(t, first)

	p := process(t, first.LogDir)
	assert.Equal(t, "2000 6000", p.valuesOf("total_gpu_energy_j"))
	assert.Contains(t, p.Windows[0].Warnings, "result_overwritten")
}

func TestAPackageWhoseExportersWereDownIsNoAttemptOfItsOwn(t *testing.T) {
	for _, lastReading := range []int{-1, 5} {
		for _, killed := range []bool{false, true} {
			gpu := powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 {
				if second > lastReading {
					return -1
				}
				return 200
			}}
			pkg := powerkit.New(t, 40, []powerkit.GPU{gpu}, powerkit.Window{Concurrency: 4, From: 22, To: 32})
			if !killed {
				pkg.Seal()
			}
			sidecarRun{from: 20, to: 35, servers: []polled{{worker: "agg-0", host: "n", withoutGPUs: true}}}.runIn(t, pkg.LogDir)

			p := process(t, pkg.LogDir)
			assert.Equal(t, []int64{1}, p.attempts())
			assert.Equal(t, "50", p.valuesOf("output_tokens_per_s_per_gpu"))
			assert.NotContains(t, p.warnings(), "power_of_other_attempt")

			sidecarRun{from: 50, to: 65, servers: on("n"), watts: 300}.benchmark(t, pkg.LogDir, load(8, 52, 62, 1))
			p = process(t, pkg.LogDir)
			assert.Equal(t, []int64{1, 2}, p.attempts())
			assert.Equal(t, "50 50", p.valuesOf("output_tokens_per_s_per_gpu"))
		}
	}
}

func TestAWindowIsNotExplainedByAPackageOfTheNextAttempt(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 5, servers: on("n"), watts: 200, killed: true}.benchmark(t, dir)
	sidecarRun{from: 6, to: 35, servers: on("n"), watts: 300}.benchmark(t, dir, load(4, 2, 12, 1))

	p := process(t, dir)
	assert.Equal(t, []int64{1}, p.attempts())
	assert.Contains(t, p.warnings(), "7.00 s before the window ends")
	assert.NotContains(t, p.warnings(), "after the window starts")
}

func TestALoadStaysMissingIfItsWindowMayBeTheDamagedOne(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300, expects: []int{4}}.benchmark(t, dir, load(8, 22, 32, 1))
	testkit.Write(t, filepath.Join(dir, "power/windows/c4.json"), `{"schema_ver`)

	p := process(t, dir)
	assert.Len(t, p.Windows, 3)
	assert.NotContains(t, strings.Join(p.Notes, "\n"), "only an earlier attempt ran")
}

func TestALoadIsMissingOnlyByTheDamageToItsOwnWindow(t *testing.T) {
	for damaged, want := range map[int]string{8: "c=4 c=8", 4: "c=4 c=4 c=8"} {
		dir := t.TempDir()
		sidecarRun{from: 0, to: 15, servers: on("n"), watts: 200}.benchmark(t, dir, load(4, 2, 12, 1))
		sidecarRun{from: 20, to: 35, servers: on("n"), watts: 300, expects: []int{4, 8}}.benchmark(t, dir)
		powerkit.Window{Concurrency: damaged, From: 22, To: 32}.Write(t, dir)
		path := filepath.Join(dir, "power/windows", fmt.Sprintf("c%d.json", damaged))
		testkit.Write(t, path, strings.Replace(testkit.Read(t, path), "results/", "../", 1))

		assert.Equal(t, want, strings.Join(process(t, dir).names(), " "))
	}
}

func TestAResultThatALaterRunAppendedToStillHoldsTheWindow(t *testing.T) {
	for _, copyIsKept := range []bool{true, false} {
		first := packageWithOneWindow(t)
		runAgain(t, first)
		if !copyIsKept {
			require.NoError(t, os.Remove(first.Path("windows/c4.json")))
		}
		own := testkit.Read(t, first.Path("results/c4.json"))
		later := strings.NewReplacer("1800000002.", "1800000042.", "1800000012.", "1800000052.").Replace(own)
		testkit.Write(t, first.Path("results/c4.json"), own+"\n"+later+"\n")

		assert.Equal(t, "2000 6000", process(t, first.LogDir).valuesOf("total_gpu_energy_j"))
		report, err := Power(t.Context(), Input{Dir: first.LogDir, PowerDir: "power.2"})
		require.NoError(t, err)
		assert.Equal(t, "2000", shown(report.Windows[0].EstimatedTotalGPUEnergyJ))
	}
}

func TestWithoutEvidenceAResultIsNotTakenForWrittenOver(t *testing.T) {
	halve := func(p *powerkit.Package) {
		p.Edit("power/windows/c4.json", "1800000002.", "1800000007.")
		p.Edit("power/windows/c4.json", `"duration":10`, `"duration":5`)
	}
	for name, spoil := range map[string]func(*testing.T, *powerkit.Package){
		"the window was edited after sealing": func(_ *testing.T, p *powerkit.Package) { halve(p.Seal()) },
		"the sealed manifest does not list it": func(t *testing.T, p *powerkit.Package) {
			p.Manifest.ExpectedWindows = nil
			halve(p)
			require.NoError(t, os.Remove(p.Seal().Path("results/c4.json")))
		},
		"the result has no bounds": func(_ *testing.T, p *powerkit.Package) {
			p.Edit("results/c4.json", `"benchmark_start_time_unix":1800000002.000000,"benchmark_end_time_unix":1800000012.000000,`, "")
		},
		"the result is cut short": func(t *testing.T, p *powerkit.Package) { testkit.Write(t, p.Path("results/c4.json"), `{"max_conc`) },
	} {
		t.Run(name, func(t *testing.T) {
			first := packageWithOneWindow(t)
			spoil(t, first)
			runAgain(t, first)

			p := process(t, first.LogDir)
			assert.Equal(t, "- 6000", p.valuesOf("total_gpu_energy_j"))
			assert.Contains(t, p.Windows[0].Reasons, "result_unusable")
		})
	}
}
