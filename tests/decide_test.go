package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// madeWindow lasts 10 s, and its requests have 100 input and 10 output tokens.
type madeWindow struct {
	concurrency                   int
	tokensPerS, ttftP99MS, tpotMS float64
}

func (w madeWindow) result() string {
	const keys = `"completed":%[1]v,"total_input_tokens":%[2]v,"total_output_tokens":%[3]v,"p99_ttft_ms":%v,"median_tpot_ms":%v`
	return fmt.Sprintf(keys, w.tokensPerS, 100*w.tokensPerS, 10*w.tokensPerS, w.ttftP99MS, w.tpotMS)
}

// makeRun writes a log directory without a capture, whose GPUs each draw some watts.
func makeRun(t testing.TB, dir string, gpuCount int, watts float64, windows ...madeWindow) {
	var gpus []powerkit.GPU
	for range gpuCount {
		gpus = append(gpus, powerkit.Flickering(watts))
	}
	var bounds []powerkit.Window
	for i, w := range windows {
		bounds = append(bounds, powerkit.Window{Concurrency: w.concurrency, From: float64(12*i + 1), To: float64(12*i + 11)})
	}

	pkg := powerkit.New(t, 12*len(windows), gpus, bounds...)
	for _, w := range windows {
		const placeholder = `"completed":10,"total_input_tokens":1000,"total_output_tokens":500`
		pkg.Edit(fmt.Sprintf("results/c%d.json", w.concurrency), placeholder, w.result())
	}
	require.NoError(t, os.CopyFS(dir, os.DirFS(pkg.Seal().LogDir)))
}

// twoDeployments writes and processes two runs of `small` and three of `big`, in runs/ of a directory.
func twoDeployments(t *testing.T, dir string) {
	runs := filepath.Join(dir, "runs")
	makeRun(t, filepath.Join(runs, "small-1"), 2, 500, madeWindow{8, 490, 200, 16}, madeWindow{32, 990, 880, 32})
	makeRun(t, filepath.Join(runs, "small-2"), 2, 500, madeWindow{8, 510, 210, 16}, madeWindow{32, 1010, 960, 32})
	makeRun(t, filepath.Join(runs, "big-1"), 4, 400, madeWindow{8, 630, 100, 12.5}, madeWindow{32, 1500, 490, 40})
	makeRun(t, filepath.Join(runs, "big-2"), 4, 400, madeWindow{8, 640, 105, 12.5}, madeWindow{32, 1600, 500, 40})
	makeRun(t, filepath.Join(runs, "big-3"), 4, 400, madeWindow{8, 650, 110, 12.5}, madeWindow{32, 1700, 510, 40})
	run(t, append([]string{"srt-process"}, testkit.Glob(t, runs, "*")...)...)
}

func TestGoldenDecisions(t *testing.T) {
	t.Parallel()
	s := newTranscript(t)
	twoDeployments(t, s.dir)
	const both = ` 'small=runs/small-*' 'big=runs/big-*'`

	s.run("srt-process compare" + both)
	s.run("srt-process compare" + both + " --gate tpot_p50,ttft_p99 --max-regression 10 --markdown")
	s.run("srt-process compare tp=4=runs/big-3 runs/big-2 runs/big-1 --max-regression 10")
	s.run("srt-process best" + both + " --slo 'ttft_p99<1s'")
	s.run("srt-process best" + both + " --by cost --gpu-hour 2 --kwh 0.2 --slo 'interactivity_tokens_per_s>=50' --markdown")
	s.run("srt-process best" + both + " --by energy --slo 'ttft_p99<50ms'")
	s.run("srt-process best runs/small-1 --slo 'ttft_p99<50ms' --json")

	for _, wrong := range []string{
		"compare" + both + " --gate ttft99 --max-regression 5",
		"compare" + both + " --gate ttft_p99",
		"compare" + both + " --max-regression -1",
		"compare" + both + " --json --markdown",
		"compare one=runs/big-1 one=runs/big-2",
		"compare runs/big-1 'other=runs/huge-*'",
		"compare runs/big-1 runs/huge-1",
		"best runs",
		"best 'runs/big-*'",
		"best runs/big-1/results/c8.json",
		"best 'big=runs/big-1/results/*'",
		"best" + both + " --gpu-hour '$2.5'",
		"best" + both + " --slo 'ttft_p99<200'",
		"best" + both + " --slo ttft_p99",
		"best" + both + " --gpu-hour -2",
		"best" + both + " --by cost",
	} {
		s.run("srt-process " + wrong)
	}
	s.check("decide.txt")
}

func TestBestItsCostsAndTheFrontierEqualHandArithmetic(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	twoDeployments(t, dir)
	ranking := testkit.Decode[schema.Ranking](t, run(t, "srt-process", "best", "small="+dir+"/runs/small-*", "big="+dir+"/runs/big-*",
		"--by", "cost", "--gpu-hour", "2", "--kwh", "0.2", "--slo", "ttft_p99<900ms", "--json"))

	// An hour of small costs 2×2 + 1×0.2, and one of big 4×2 + 1.6×0.2. A token a second is 0.0036 million an hour.
	const small, big = 4.2 / 0.0036, 8.32 / 0.0036
	want := []struct {
		point                    string
		cost, perGPU, joules     float64
		meetsSLO, frontier, best bool
	}{
		{"big c=32", (big/1500 + big/1600 + big/1700) / 3, 400, (1600.0/1500 + 1 + 1600.0/1700) / 3, true, false, true},
		{"small c=8", (small/490 + small/510) / 2, 250, (1000.0/490 + 1000.0/510) / 2, true, true, false},
		{"big c=8", (big/630 + big/640 + big/650) / 3, 160, (1600.0/630 + 2.5 + 1600.0/650) / 3, true, true, false},
		{"small c=32", (small/990 + small/1010) / 2, 500, (1000.0/990 + 1000.0/1010) / 2, false, true, false},
	}
	require.Len(t, ranking.Points, len(want))
	for i, p := range ranking.Points {
		require.Equal(t, want[i].point, p.Config+" "+p.Name)
		assert.InEpsilon(t, want[i].cost, *p.Figures["cost_per_million_output_tokens"].Mean, 1e-9)
		assert.InEpsilon(t, want[i].perGPU, *p.Figures["output_tokens_per_s_per_gpu"].Mean, 1e-9)
		assert.InEpsilon(t, want[i].joules, *p.Figures["joules_per_output_token"].Mean, 1e-9)
		assert.Equal(t, []bool{want[i].meetsSLO, want[i].frontier, want[i].best}, []bool{p.MeetsSLO, p.Frontier, p.Best}, want[i].point)
	}
}

func TestARunCopiedOverAProcessedOneIsWhatTheGateSees(t *testing.T) {
	t.Parallel()
	base, today, slower := t.TempDir(), t.TempDir(), t.TempDir()
	makeRun(t, slower, 1, 100, madeWindow{4, 200, 1, 1})
	makeRun(t, base, 1, 100, madeWindow{4, 400, 1, 1})
	makeRun(t, today, 1, 100, madeWindow{4, 400, 1, 1})
	process(t, today)

	run(t, "cp", "-a", slower+"/.", today)
	p := start(t, "srt-process", "compare", base, today, "--max-regression", "5").exits(3)
	assert.Contains(t, p.stderr.String(), "output tokens/s changed by -50.0%")
}

func TestLongNamesAndManyLimitsKeepTo100Columns(t *testing.T) {
	t.Parallel()
	a, b := t.TempDir(), t.TempDir()
	makeRun(t, a, 2, 500, madeWindow{8, 490, 200, 16}, madeWindow{32, 990, 880, 32})
	makeRun(t, b, 4, 400, madeWindow{8, 630, 100, 12.5}, madeWindow{32, 1500, 490, 40})
	const name = "deepseek-r1-fp8-h200-disagg-1p2d-mtp-"
	runs := []string{name + "small=" + a, name + "big=" + b}

	compared := run(t, append([]string{"srt-process", "compare"}, runs...)...)
	ranked := run(t, append([]string{
		"srt-process", "best", "--by", "cost", "--gpu-hour", "2", "--slo", "ttft_p99<1s,tpot_p50<1s,client_requests>=100",
		"--slo", "client_total_tokens_per_s>1,joules_per_successful_query<1000,output_tokens_per_s_per_user>1",
	}, runs...)...)

	for _, output := range []string{compared, ranked} {
		lines := strings.Split(strings.TrimSpace(output), "\n")
		for _, line := range lines {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), 100, line)
		}
	}
	assert.Contains(t, ranked, "There is no room for ")
}

func TestDecideTellsOfTheOtherConfigurationAndOfItsOneSlowRepeat(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for i, loaded := range []madeWindow{{32, 400, 6000, 10}, {32, 990, 600, 10}, {32, 980, 80, 10}} {
		step := float64(i)
		makeRun(t, filepath.Join(dir, fmt.Sprint("a-", i)), 1, 500, madeWindow{8, 500 + step, 50, 10}, madeWindow{32, 999 + step, 90, 10})
		makeRun(t, filepath.Join(dir, fmt.Sprint("b-", i)), 1, 500, madeWindow{8, 480 + step, 50, 10}, loaded)
	}
	decision := func(args ...string) string { // it requires the exit code 0
		return run(t, slices.Concat([]string{"env", "-C", dir, "srt-process"}, args, []string{"a=a-*", "b=b-*"})...)
	}

	const scatter = "In b at c=32, TTFT p99 ranges from 80 ms to 6 s, and b-0 stands out."
	assert.Equal(t, 1, strings.Count(decision("compare", "--max-regression", "5"), scatter))

	for _, output := range []string{decision("best", "--slo", "ttft_p99<500ms"), decision("report", "--slo", "ttft_p99<500ms", "-o", "-")} {
		assert.Equal(t, 1, strings.Count(output, scatter))
		assert.Contains(t, output, "These may be as good as the winner, and miss the limits by less than their intervals: b at c=32.")
		assert.Contains(t, output, "Choose a at c=32, for 1000 tokens/s per GPU: it is clearly ahead of b at c=8.")
	}
}

func TestADirectoryCalledBestIsStillProcessed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	makeRun(t, filepath.Join(dir, "best"), 1, 100, madeWindow{4, 200, 1, 1})

	run(t, "env", "-C", dir, "srt-process", "best")
	assert.FileExists(t, filepath.Join(dir, "best", "processed", "summary.json"))
}
