package processor

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// stretch is a time in which a server works.
type stretch struct{ from, to float64 }

// secondsOf returns how long the server has worked by some second.
func secondsOf(work []stretch, second float64) (seconds float64) {
	for _, s := range work {
		seconds += min(max(second, s.from), s.to) - s.from
	}
	return seconds
}

// working returns the bodies of a server whose counters grow by their rates only while it works.
func working(rates map[string]float64, work ...stretch) func(int) string {
	return func(second int) (body string) {
		for name, rate := range rates {
			body += fmt.Sprintln(name, math.Floor(rate*secondsOf(work, float64(second))))
		}
		return body
	}
}

// drawing returns a GPU that draws about 500 W while the server works, and else 100 W.
func drawing(work ...stretch) powerkit.GPU {
	return powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 {
		if at := float64(second); secondsOf(work, at+0.01) > secondsOf(work, at) {
			return powerkit.Flickering(500).Watts(second)
		}
		return powerkit.Flickering(100).Watts(second)
	}}
}

func requireEndWithinDoubt(t *testing.T, w schema.WindowRow, second, maxDoubtS float64) {
	t.Helper()
	require.Equal(t, "server_activity", *w.BoundsSource)
	require.InDelta(t, second, float64(*w.EndNS-ns(0))/1e9, *w.BoundsUncertaintyS+1e-6)
	require.LessOrEqual(t, *w.BoundsUncertaintyS, maxDoubtS)
}

var generating = map[string]float64{"vllm:generation_tokens_total": 100, "vllm:prompt_tokens_total": 200, "vllm:request_success_total": 2}

// generated is the result of a run that did that work for 20 s.
var generated = lasting(20).with(result{"completed": 40, "total_input_tokens": 4000, "total_output_tokens": 2000})

func TestAnEstimateHoldsTheTruthWhateverTheRequestsGenerate(t *testing.T) {
	embeddings := map[string]float64{"vllm:generation_tokens_total": 0, "vllm:prompt_tokens_total": 200, "vllm:request_success_total": 2}
	oneToken := map[string]float64{"vllm:generation_tokens_total": 2, "vllm:prompt_tokens_total": 200, "vllm:request_success_total": 2}

	for name, c := range map[string]struct {
		rates  map[string]float64
		result result
	}{
		"replies":    {generating, generated},
		"embeddings": {embeddings, generated.with(result{"total_output_tokens": nil})},
		"one token":  {oneToken, generated.with(result{"total_output_tokens": 40})},
	} {
		for _, end := range []float64{32.3, 32.5, 32.95} {
			t.Run(fmt.Sprint(name, " until ", end), func(t *testing.T) {
				work := []stretch{{5, 9}, {end - 20, end}} // a warm-up, and the run
				pkg := sweptWith(t, drawing(work...), call{from: 2, to: 40, result: c.result.rate(2)})
				testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(60, bodies{"agg-0": working(c.rates, work...)}))

				p := process(t, pkg.LogDir)
				requireEndWithinDoubt(t, p.Windows[0], end, 1)

				const trueJ = 20 * 500.0
				energy := p.figure("", "total_gpu_energy_j")
				assert.Equal(t, "estimated", energy.Grade)
				assert.LessOrEqual(t, *energy.Low, trueJ)
				assert.GreaterOrEqual(t, *energy.High, trueJ)
				assert.Less(t, *energy.High / *energy.Low, 1.15)
			})
		}
	}
}

func TestInferredBoundsAreOneNoteAndNoWarning(t *testing.T) {
	work := []stretch{{4.5, 24.5}, {34.5, 54.5}}
	pkg := sweptWith(t, drawing(work...),
		call{from: 2, to: 28, result: generated.concurrency(2)},
		call{from: 30, to: 58, result: generated.concurrency(4)},
	)
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(60, bodies{"agg-0": working(generating, work...)}))

	p := process(t, pkg.LogDir)
	assert.Equal(t, []bool{true, true}, p.validity())
	assert.Empty(t, p.Warnings)
	require.Len(t, p.Notes, 1)
	assert.Regexp(t, "^c=2, c=4: the bounds are inferred .* within 0.5 s.*--save-detailed", p.Notes[0])
}

func TestBoundsOutsideTheCommandAreInferredInstead(t *testing.T) {
	anHourOff := generated.rate(2).with(result{"benchmark_start_time_unix": epoch + 3612.5, "benchmark_end_time_unix": epoch + 3632.5})
	work := stretch{12.5, 32.5}
	pkg := sweptWith(t, drawing(work), call{from: 2, to: 40, result: anHourOff})
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(60, bodies{"agg-0": working(generating, work)}))

	p := process(t, pkg.LogDir)
	requireEndWithinDoubt(t, p.Windows[0], work.to, 0.5)
	assert.Equal(t, []string{"estimated"}, p.energyGrades())
	assert.Regexp(t, `^rate=2: .*ends 3592.5 s after its command.*\(bounds_outside_command\)$`, p.warnings())
	assert.Empty(t, p.Notes)
}

func TestARunThatOutlivesTheLastAnswerEndsByItsResultsTime(t *testing.T) {
	counters := working(generating, stretch{12.5, 32.5})
	dir := raw(every(30, bodies{"agg-0": func(second int) string {
		return counters(second) + fmt.Sprintln("vllm:num_requests_running", 4*min(second/13, 1))
	}})).write(t)
	saved := time.Unix(epoch+33, 0).UTC().Format("20060102-150405")
	record(t, dir, call{from: 2, to: 40, result: generated.concurrency(4).with(result{"date": saved})})

	// It ended between that answer, at 30 s, and the end of the second of its date.
	w := process(t, dir).Windows[0]
	assert.Equal(t, ns(32), *w.EndNS)
	assert.InDelta(t, 2, *w.BoundsUncertaintyS, 1e-6)
	assert.Equal(t, []string{"target_not_bracketed"}, w.MetricsReasons)
	assert.True(t, w.Valid)
}

func TestAFailedRequestMayHaveBeenTheLast(t *testing.T) {
	dir := raw(every(60, bodies{"agg-0": working(generating, stretch{12.5, 30.5})})).write(t)
	record(t, dir, call{from: 2, to: 36, result: generated.rate(2).with(result{"failed": 1})})

	// The server's work ended at 30.5 s, and the request that it rejected came at 35 s.
	requireEndWithinDoubt(t, process(t, dir).Windows[0], 35, 3)
}

// undated returns a log directory with a file of SGLang's runs, at concurrency 1, 2 and so on, and with their work.
func undated(t *testing.T, work []stretch, tokensPerS []float64) Input {
	var lines []string
	for i, s := range work {
		tokens := tokensPerS[i] * (s.to - s.from)
		lines = append(lines, testkit.JSON(t, result{
			"max_concurrency": i + 1, "duration": s.to - s.from, "mean_e2e_latency_ms": 500,
			"completed": tokens / 50, "total_input_tokens": 2 * tokens, "total_output_tokens": tokens,
		}))
	}

	fs := raw(every(90, bodies{"agg-0": func(second int) string {
		var tokens float64
		for i, s := range work {
			tokens += tokensPerS[i] * secondsOf([]stretch{s}, float64(second))
		}
		return fmt.Sprintln("vllm:generation_tokens_total", tokens)
	}}))
	fs["sglang.jsonl"] = strings.Join(lines, "\n")
	return Input{Dir: fs.write(t), Results: []string{"sglang.jsonl"}}
}

func TestUndatedRunsOfOneFileArePlacedByTheirCounts(t *testing.T) {
	work := []stretch{{5.5, 15.5}, {25.5, 55.5}, {65.5, 85.5}}
	p := processInput(t, undated(t, work, []float64{100, 200, 400}))

	require.Equal(t, []string{"c=1", "c=2", "c=3"}, p.names())
	for i, s := range work {
		requireEndWithinDoubt(t, p.Windows[i], s.to, 0.5)
	}
}

func TestACopyOfAnUndatedResultIsNotPlacedOnTheLastRun(t *testing.T) {
	in := undated(t, []stretch{{5.5, 25.5}, {65.5, 85.5}}, []float64{100, 400})
	path := filepath.Join(in.Dir, "sglang.jsonl")
	first, _, _ := strings.Cut(testkit.Read(t, path), "\n")
	testkit.Write(t, path, first)
	copied := time.Unix(0, ns(100))
	require.NoError(t, os.Chtimes(path, copied, copied))

	requireEndWithinDoubt(t, processInput(t, in).Windows[0], 25.5, 0.5)
}

func TestAnUndatedRunThatFitsTwoStretchesOfWorkIsNotPlaced(t *testing.T) {
	p := processInput(t, undated(t, []stretch{{5.5, 25.5}, {65.5, 85.5}}, []float64{100, 100}))

	last := p.Windows[1]
	assert.Nil(t, last.BoundsUncertaintyS)
	assert.Contains(t, last.MetricsReasons, "window_bounds_inferred")
	assert.Equal(t, "100", shown(last.OutputTokensPerS), "the client's figures stand")
}
