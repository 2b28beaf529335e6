package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func TestASweepOfRatesRepeatsAndLabelsThroughOneFile(t *testing.T) {
	pkg := swept(t,
		around(between(2, 6).concurrency(4)),
		around(between(10, 16).rate(2.5)),
		around(between(20, 28).concurrency(4)).withCache("warm"),
		around(between(30, 40).concurrency(4)),
		around(between(42, 54).concurrency(8).rate(3)),
	)
	p := process(t, pkg.LogDir)

	assert.Equal(t, []string{"rate=2.5", "c=4 #1", "c=4 #2", "c=4 cache=warm", "c=8 rate=3"}, p.names())
	assert.Equal(t, []string{"rate=2.5 1", "c=4 1", "c=4 2", "c=4 cache=warm 1", "c=8 rate=3 1"},
		byWindow(p, func(w schema.WindowRow) string { return fmt.Sprint(*w.PointID, " ", *w.Repeat) }))
	assert.Equal(t, []string{"1200", "800", "2000", "1600", "2400"},
		byWindow(p, func(w schema.WindowRow) string { return shown(w.TotalGPUEnergyJ) }), "200 W over each one's seconds")

	rate, labelled := p.Windows[0], p.Windows[3]
	assert.Nil(t, rate.Concurrency)
	assert.Equal(t, 2.5, *rate.RequestRate)
	assert.Nil(t, labelled.RequestRate, "it had no limit")
	assert.Equal(t, map[string]string{"cache": "warm"}, labelled.Labels)
	assert.Equal(t, []string{"inferencex", "m"}, []string{*rate.Client, *rate.Model})

	assert.True(t, p.Power.PublicationValid)
	assert.Empty(t, p.PowerShortfalls)
	assert.Empty(t, p.Warnings)
	assert.Empty(t, p.Notes)
	assert.Equal(t, p.Windows, testkit.Rows[schema.WindowRow](t, p.out, "windows.parquet"))
	requireSameWhenReadBack(t, Input{Dir: pkg.LogDir})
}

func TestWindowsOfOtherLengthsAreOtherPoints(t *testing.T) {
	p := process(t, swept(t,
		around(between(2, 6).concurrency(4)),
		around(between(10, 14).concurrency(4).with(result{"total_input_tokens": 8000})),
		around(between(20, 24).concurrency(4).with(result{"total_input_tokens": 1200})),
	).LogDir)

	assert.Equal(t, []string{"c=4 in=100 out=50 #1", "c=4 in=100 out=50 #2", "c=4 in=800 out=50"}, p.names())
}

func TestARateThatWasGivenAsAConcurrencyIsARate(t *testing.T) {
	named := around(between(2, 12).rate(8))
	named.concurrency = 8
	pkg := swept(t, named)

	p := process(t, pkg.LogDir)
	assert.Equal(t, []string{"rate=8"}, p.names())
	assert.Nil(t, p.Windows[0].Concurrency)
	assert.True(t, p.Windows[0].PowerValid)
	assert.Empty(t, p.Warnings)

	// A package alone is all that the first release stored.
	require.NoError(t, os.RemoveAll(pkg.Path("windows")))
	assert.Equal(t, p.Windows, process(t, pkg.LogDir).Windows)
}

func TestAPackageOfTheFirstReleaseTakesItsRatesFromTheResults(t *testing.T) {
	const counts = `{"max_concurrency":4,"duration":10,"completed":10,"total_input_tokens":1000,"total_output_tokens":500}`
	pkg := powerkit.New(t, 15, []powerkit.GPU{powerkit.Flickering(200)}, tenSeconds)
	pkg.Edit("power/windows/c4.json", "{", `{"bounds_source":"command_lifetime","srtscope_result":`+counts+",")
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(15, bodies{"agg-0": working(generating, stretch{2.5, 12.5})}))
	writeResult(t, pkg.Path("results/c4.json"), lasting(10).rate(4), 13)
	assert.Equal(t, []string{"rate=4"}, process(t, pkg.Seal().LogDir).names())

	require.NoError(t, os.Rename(pkg.Path("results"), pkg.Path("moved")))
	p := process(t, pkg.LogDir)
	assert.Equal(t, []string{"c=4"}, p.names())
	assert.Contains(t, p.Notes, "c=4: the client's own result was not found, so any request rate, failures and requests are unknown: name it with --result")

	p = processInput(t, Input{Dir: pkg.LogDir, Results: []string{"moved/*"}})
	assert.Equal(t, []string{"rate=4"}, p.names())
	assert.Len(t, p.Notes, 1, "only that on the bounds")
}

func TestTheFlagGivesTheConcurrencyOnlyWhereTheResultHasNone(t *testing.T) {
	silent := around(between(2, 6))
	silent.concurrency = 4
	contradicted := around(between(10, 14).concurrency(16))
	contradicted.concurrency = 8
	p := process(t, swept(t, silent, contradicted).LogDir)

	assert.Equal(t, []string{"c=4", "c=16"}, p.names())
	assert.Equal(t, []string{"concurrency_disagrees"}, p.Windows[1].Warnings)
}

func TestARunIsOneWindowHoweverOftenItIsMatched(t *testing.T) {
	pkg := swept(t, around(between(2, 12).concurrency(4)))
	writeResult(t, pkg.Path("more/a.json"), between(20, 30).rate(2), 31)
	writeResult(t, pkg.Path("more/copy.json"), between(20, 30).rate(2), 59)
	require.NoError(t, os.Symlink("a.json", pkg.Path("more/link.json")))

	p := processInput(t, Input{Dir: pkg.LogDir, Results: []string{"*/*.json", "more/a.json", pkg.Path("more/*"), "results/*"}})
	assert.Equal(t, []string{"rate=2", "c=4"}, p.names())
}

// completedNames leaves out the windows of files that are no results.
func completedNames(p processed) (names []string) {
	for _, w := range p.Windows {
		if *w.Status == schema.WindowCompleted {
			names = append(names, w.Name)
		}
	}
	return names
}

func TestResultsAloneAreEnoughAndMayShareAName(t *testing.T) {
	const count = 300
	dir := t.TempDir()
	for i := range count {
		from := float64(10 * i)
		writeResult(t, filepath.Join(dir, fmt.Sprintf("run-%03d", i), "r.json"), between(from, from+5).concurrency(4), from+6)
	}

	p := processInput(t, Input{Dir: dir, Results: []string{"*/r.json"}})
	require.Len(t, p.Windows, count)
	ids := map[string]bool{}
	for i, w := range p.Windows {
		ids[*w.WindowID] = true
		assert.Equal(t, int64(i+1), *w.Repeat)
		assert.Equal(t, ns(float64(10*i)), *w.StartNS)
		assert.Equal(t, "100", shown(w.OutputTokensPerS))
	}
	assert.Len(t, ids, count)
	assert.Empty(t, p.Warnings)
	assert.NotEmpty(t, p.RunID)
}

func TestEachRunOfAnAppendedFileIsAWindow(t *testing.T) {
	appended := testkit.JSON(t, between(2, 6).concurrency(2)) + "\n" + testkit.JSON(t, between(10, 14).concurrency(4))
	dir := files{"r.json": appended + "\n" + `{"model_id": "m", "dura`}.write(t)

	p := processInput(t, Input{Dir: dir, Results: []string{"r.json"}})
	assert.Equal(t, []string{"c=2", "c=4"}, completedNames(p))
	require.Len(t, p.Warnings, 1)
	assert.Regexp(t, `r\.json.*cut short`, p.Warnings[0])
}

func TestAWindowKnowsItsAttempt(t *testing.T) {
	fs := files{
		"capture.json":   testkit.JSON(t, schema.Capture{StartedNS: ns(0), StoppedNS: new(ns(15)), IntervalS: 1}),
		"capture.2.json": testkit.JSON(t, schema.Capture{StartedNS: ns(20), StoppedNS: new(ns(40)), IntervalS: 1}),
	}
	fs["raw_prometheus.jsonl"] = every(40, bodies{"agg-0": steady})
	dir := fs.write(t)
	record(t, dir, around(between(2, 12).concurrency(4)), around(between(22, 32).concurrency(4)))

	p := process(t, dir)
	assert.Equal(t, []string{"c=4 #1", "c=4 #2"}, p.names())
	assert.Equal(t, []int64{1, 2}, byWindow(p, func(w schema.WindowRow) int64 { return *w.Attempt }))
}

func TestAPlateauIsFoundWithinOneKindOfLoadShapeAndLabels(t *testing.T) {
	giving := func(second, rate, tokens float64) result {
		requests := tokens / 50
		counts := result{"completed": requests, "total_input_tokens": 100 * requests, "total_output_tokens": tokens}
		return between(second, second+2).rate(rate).with(counts)
	}
	p := process(t, swept(t,
		around(giving(2, 1, 1000)),
		around(giving(6, 2, 1900)),
		around(giving(10, 2, 2100)),
		around(giving(14, 4, 2050)),
		// Each of these would show growth, if it counted.
		around(giving(18, 8, 9000)).withCache("warm"),
		around(giving(22, 8, 9000).with(result{"total_input_tokens": 900_000})),
		around(giving(26, 16, 9000).with(result{"failed": 50})),
		around(giving(30, 0, 9000).concurrency(64).with(result{"request_rate": "inf"})),
	).LogDir)

	require.Equal(t, []string{"throughput_plateau"}, p.found())
	assert.Equal(t, "At 2 requests a second with in=100 out=50, output throughput stops growing, at 1000 tokens/s: "+
		"the most above it is 1025 tokens/s (+2.5%), at 4 requests a second.", p.Findings[0].Message)
}
