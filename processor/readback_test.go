package processor

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/processor/internal/analysis"
	"srtscope/processor/internal/report"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

func released(elements ...string) string {
	return filepath.Join(testkit.Root("testdata", "511a7d8"), filepath.Join(elements...))
}

func copyOf(t *testing.T, dir string) string {
	copied := filepath.Join(t.TempDir(), filepath.Base(dir))
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func summaryOf(t *testing.T, dir string) *schema.Summary {
	summary, err := run.ReadSummary(dir)
	require.NoError(t, err)
	return summary
}

func readBack(t *testing.T, dir string) *run.Run {
	r, err := run.Read(dir, summaryOf(t, dir))
	require.NoError(t, err)
	return r
}

func reportOf(t *testing.T, r *run.Run) string {
	var page strings.Builder
	require.NoError(t, report.Write(&page, r))
	return page.String()
}

// contentOf returns all that a Run holds, as text. Its own types do not compare, since unknown is NaN.
func contentOf(t *testing.T, r *run.Run) string {
	text := testkit.JSON(t, r.Summary) + testkit.JSON(t, r.Inventory) + testkit.JSON(t, r.Origin)
	for _, w := range r.Windows {
		text += testkit.JSON(t, w.WindowRow) + testkit.JSON(t, w.Evidence) + testkit.JSON(t, w.Figures.Rows(schema.FigureRow{}))
		for _, worker := range w.Workers {
			text += testkit.JSON(t, worker.WorkerRow) + testkit.JSON(t, worker.Figures.Rows(schema.FigureRow{}))
		}
	}
	return text
}

// requireSameWhenReadBack processes a log directory, removes it, and reads the Run from what is left.
func requireSameWhenReadBack(t *testing.T, in Input) {
	out := t.TempDir()
	inPass, err := processToRun(t.Context(), in, out)
	require.NoError(t, err)
	reportInPass := testkit.Read(t, out, "report.html")
	require.NoError(t, os.RemoveAll(in.Dir))
	require.NoError(t, os.Remove(filepath.Join(out, "report.html")))

	r := readBack(t, out)
	require.Equal(t, contentOf(t, inPass), contentOf(t, r))
	findings, limits := analysis.Findings(r)
	require.Equal(t, inPass.Summary.Findings, findings)
	require.Equal(t, inPass.Summary.Limits, limits)
	require.Equal(t, reportInPass, reportOf(t, r))
}

func TestAProcessedDirectoryAloneGivesTheSameRunAndReport(t *testing.T) {
	t.Parallel()
	for _, dir := range testkit.Glob(t, released("logs"), "*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			requireSameWhenReadBack(t, Input{Dir: copyOf(t, dir), Results: []string{"results/*.json"}})
		})
	}
}

func TestRestartsAndChangedIntervalsAreReadBack(t *testing.T) {
	count := func(seconds float64, tokens string) string {
		return scrape(seconds, "agg-0", "vllm:num_requests_running 1\nvllm:generation_tokens_total "+tokens+"\n")
	}
	logs := raw(count(0, "5"), count(1, "9"), count(2, "1"))
	logs["raw_prometheus.2.jsonl"] = count(4, "2") + count(6, "3") + count(8, "4") + count(12, "5")
	logs["capture.json"] = testkit.JSON(t, schema.Capture{StartedNS: ns(0), IntervalS: 1})
	logs["capture.2.json"] = testkit.JSON(t, schema.Capture{StartedNS: ns(3), IntervalS: 2})
	requireSameWhenReadBack(t, Input{Dir: logs.write(t)})

	p := process(t, logs.write(t))
	server := readBack(t, p.out).Inventory.Servers[0]
	assert.Equal(t, []run.Restart{{TimestampNS: ns(2)}}, server.Restarts)
	assert.Equal(t, []run.Interval{{IntervalS: 1}, {SinceNS: ns(3), IntervalS: 2}}, server.Intervals)
	assert.Equal(t, "4 1 - - - 0.5 0.5 0.5 - - - 0.25", shown(p.page().line("agg-output", "agg-0")[1:]...), "nothing spans the two attempts; 2 s is no gap at the later interval, and 4 s is")
}

func TestThePowerOfEachAttemptIsDrawnAndReadBack(t *testing.T) {
	oneGPU := func(from, to int, watts float64) *powerkit.Package {
		pkg := powerkit.New(t, to, []powerkit.GPU{startingAt(from, powerkit.Steady("agg", watts))})
		pkg.Manifest.StartedUnix = float64(epoch + from)
		return pkg.Seal()
	}
	later := oneGPU(8, 10, 300)
	require.NoError(t, os.Rename(oneGPU(0, 2, 200).Path("power"), later.Path("power.2")))

	assert.Equal(t, "200 200 200 - - - - - 300 300 300", shown(process(t, later.LogDir).page().line("agg-power", "agg-0")...))
	requireSameWhenReadBack(t, Input{Dir: later.LogDir})
	requireSameWhenReadBack(t, Input{Dir: twoAttempts(t, true)})
}

func TestAWindowThatIsExpectedTwiceHasItsFiguresOnce(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds, tenSeconds).Seal()
	p := process(t, pkg.LogDir)
	require.Len(t, p.Windows, 1)

	requireFiguresEqualColumns(p, map[string]int{})
	requireSameWhenReadBack(t, Input{Dir: pkg.LogDir})
}

func TestADirectoryOfTheFirstReleaseGivesARun(t *testing.T) {
	healthy := readBack(t, released("processed", "healthy"))
	require.Len(t, healthy.Windows, 3)
	for _, w := range healthy.Windows {
		assert.Equal(t, *w.JoulesPerOutputToken, w.Figures.Value("joules_per_output_token"))
		assert.Equal(t, *w.TTFTP99LowS, w.Figures.Low("ttft_p99_s"))
		require.Len(t, w.Workers, 4)
		assert.Equal(t, *w.Workers[1].GPUEnergyJ, w.Workers[1].Figures.Value("gpu_energy_j"))
	}
	findings, _ := analysis.Findings(healthy)
	assert.Equal(t, healthy.Summary.Findings, findings[:1])
	for _, added := range findings[1:] {
		assert.Equal(t, "few_requests", added.Code)
	}

	inferred := readBack(t, released("processed", "rough-sweep")).Windows[0]
	grade, reasons := inferred.Figures.GradeOf("total_gpu_energy_j")
	assert.Equal(t, *inferred.EstimatedTotalGPUEnergyJ, inferred.Figures.Value("total_gpu_energy_j"))
	assert.Equal(t, "estimated", grade)
	assert.Contains(t, reasons, "window_bounds_inferred")
	assert.Contains(t, schema.Codes(inferred.PowerDetails...), "window_bounds_inferred")
}

// That release stored neither the planned interval nor the collector's ticks.
func TestTheTablesOfTheFirstReleaseGiveItsTimelines(t *testing.T) {
	dir := released("processed", "healthy")
	then := dataOf[struct {
		Roles []struct {
			Role   string
			Charts []struct {
				Title string
				Lines []struct {
					Label  string
					Values []*float64
				}
			}
		}
	}](t, testkit.Read(t, dir, "report.html"))
	now := pageOf(t, reportOf(t, readBack(t, dir)))

	// The first word of each title then is the id now.
	compared := 0
	for _, role := range then.Roles {
		for _, chart := range role.Charts {
			id := role.Role + "-" + strings.ToLower(strings.Fields(chart.Title)[0])
			for _, line := range chart.Lines {
				assert.Equal(t, shown(line.Values...), shown(now.line(id, line.Label)...), id)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 15)
}

func TestFilesThatAnEarlierReleaseLeftBehindAreNotBelieved(t *testing.T) {
	out := process(t, released("logs", "healthy")).out
	for _, path := range testkit.Glob(t, released("processed", "healthy"), "*") {
		testkit.Write(t, filepath.Join(out, filepath.Base(path)), testkit.Read(t, path))
	}
	assert.Equal(t, contentOf(t, readBack(t, released("processed", "healthy"))), contentOf(t, readBack(t, out)))
}

func TestASummaryAloneIsEnoughToCompare(t *testing.T) {
	whole := process(t, released("logs", "healthy")).out
	alone := files{"summary.json": testkit.Read(t, whole, "summary.json")}.write(t)

	comparison, err := Compare(t.Context(), whole, alone)
	require.NoError(t, err)
	require.Len(t, comparison.Points, 3)
	assert.Equal(t, "0 0", shown(comparison.Points[0].OutputTokensPerS.ChangePercent, comparison.Points[0].JoulesPerOutputToken.ChangePercent))
	assert.Contains(t, reportOf(t, readBack(t, alone)), `<table id="windows">`)
}

func TestADamagedFileIsNamedWithItsRemedy(t *testing.T) {
	whole := process(t, released("logs", "healthy")).out
	for _, name := range []string{"workers.parquet", "figures.parquet", "srtscope-evidence.json"} {
		out := copyOf(t, whole)
		content := testkit.Read(t, out, name)
		testkit.Write(t, filepath.Join(out, name), content[:len(content)/2])

		_, err := run.Read(out, summaryOf(t, out))
		require.ErrorContains(t, err, filepath.Join(out, name)+" cannot be read")
		require.ErrorContains(t, err, "process its log directory again")

		comparison, err := Compare(t.Context(), whole, out)
		require.NoError(t, err, "a comparison needs only the summary")
		assert.Equal(t, "0", shown(comparison.Points[0].JoulesPerOutputToken.ChangePercent))
	}
}

func TestSignalsOfAnotherRunAreRefused(t *testing.T) {
	out := process(t, raw(scrape(0, "agg-0", "up 1\n")).write(t)).out
	other := process(t, raw(scrape(0, "agg-1", "up 1\n")).write(t)).out
	testkit.Write(t, filepath.Join(out, "signals.parquet"), testkit.Read(t, other, "signals.parquet"))

	assert.ErrorContains(t, report.Write(io.Discard, readBack(t, out)), "its rows are not those of scrapes.parquet")
}
