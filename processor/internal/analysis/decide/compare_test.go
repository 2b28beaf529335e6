package decide

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/processor/internal/run"
	"srtscope/schema"
)

func TestAPointHasTheValidRepeatsOfAllItsRuns(t *testing.T) {
	several := config{"several", []*run.Run{
		runOf("1", at(8, 90), at(8, 100), at(8, 5).failing(), at(16, 1)),
		runOf("2", at(8, 110), at(8, 1).labelled("warm"), at(8, 1).rate(2), at(8, 1).shape(100, 200)),
	}}
	c := compare(several, named("one", at(8, 150)))

	// The mean is 100 and its standard error 10/√3. With 2 degrees of freedom, t is 4.302653.
	require.Len(t, c.Changes, 1)
	change := c.Changes[0]
	assert.Equal(t, 3, change.Base.N)
	assert.Equal(t, "100 75.1586 124.841", shown(change.Base.Mean, change.Base.Low, change.Base.High))
	assert.Equal(t, "150 - - 50 -", shown(change.Other.Mean, change.Other.Low, change.Other.High, change.ChangePercent, change.PValue))
	assert.Equal(t, "c=8 in=100 out=50", change.Name)

	assert.Len(t, c.NotCompared, 4)
	assert.Equal(t, []string{"in 1, what is not valid is left out: c=8 (requests_failed)"}, c.Warnings)
}

func TestShapesAreGroupedInOrderOfTimeHoweverTheRunsAreNamed(t *testing.T) {
	startingAt := func(ns int64, w window) *run.Run {
		return runOf(w.row.Name, w.changed(func(row *schema.WindowRow) { row.StartNS = &ns }))
	}
	// 125 joins 100, and would join 150 if that came first.
	first := startingAt(1, at(8, 10).shape(100, 50))
	second := startingAt(2, at(8, 20).shape(125, 50))
	third := startingAt(3, at(8, 90).shape(150, 50))

	c := compare(config{"a", []*run.Run{third, second, first}}, named("b", at(8, 1), at(8, 1).shape(150, 50)))
	require.Len(t, c.Changes, 2)
	assert.Equal(t, "15 90", shown(c.Changes[0].Base.Mean, c.Changes[1].Base.Mean))
}

func TestVerdicts(t *testing.T) {
	latency := func(values ...float64) (windows []window) {
		for _, value := range values {
			windows = append(windows, at(8, 100).with(ttftP99, value))
		}
		return windows
	}
	estimate := func(value, low, high float64) []window {
		return []window{at(8, 100).estimating(energy, value, low, high)}
	}

	for name, c := range map[string]struct {
		figure     string
		old, later []window
		verdict    string
	}{
		"less throughput":           {throughput, repeats(99, 100, 101), repeats(89, 91), "worse"},
		"more throughput":           {throughput, repeats(99, 100, 101), repeats(109, 111), "better"},
		"less latency":              {ttftP99, latency(2, 2.1), latency(1, 1.1), "better"},
		"more latency":              {ttftP99, latency(1, 1.1), latency(2, 2.1), "worse"},
		"noise":                     {throughput, repeats(80, 100, 120), repeats(70, 90, 110), "within_noise"},
		"no spread and no change":   {throughput, repeats(100, 100), repeats(100, 100, 100), "within_noise"},
		"no spread and a change":    {throughput, repeats(100, 100), repeats(90, 90), "worse"},
		"one repeat each":           {throughput, repeats(100), repeats(100), "untested"},
		"one within an interval":    {throughput, repeats(90, 110), repeats(50), "untested"},
		"bounds that overlap":       {energy, estimate(1, 0.9, 1.1), estimate(1.2, 1.1, 1.3), "within_noise"},
		"bounds that do not":        {energy, estimate(1, 0.9, 1.1), estimate(1.3, 1.2, 1.4), "untested"},
		"a measurement in bounds":   {energy, []window{at(8, 100).joules(1.15)}, estimate(1.2, 1.1, 1.3), "within_noise"},
		"a figure that is invalid":  {energy, estimate(1, 1, 1), []window{at(8, 100).withInvalid(energy, 1, "power_zero")}, "invalid"},
		"a figure that is lacking":  {ttftP99, latency(1), repeats(100), "invalid"},
		"a window that is invalid":  {throughput, repeats(100), []window{at(8, 100).failing()}, "invalid"},
		"a throughput of no tokens": {throughput, repeats(0), repeats(0), "invalid"},
	} {
		changes := changesIn(compare(named("old", c.old...), named("new", c.later...)), c.figure)
		require.Len(t, changes, 1, name)
		assert.Equal(t, c.verdict, changes[0].Verdict, name)
		assert.Equal(t, c.verdict == "invalid", changes[0].ChangePercent == nil, name)
	}
}

func TestEachLaterConfigurationIsHeldAgainstTheFirst(t *testing.T) {
	c := compare(named("a", at(8, 100)), named("b", at(8, 110)), named("c", at(8, 50)))

	require.Len(t, c.Changes, 2)
	assert.Equal(t, []string{"b", "c"}, []string{c.Changes[0].Config, c.Changes[1].Config})
	assert.Equal(t, "10 -50", shown(c.Changes[0].ChangePercent, c.Changes[1].ChangePercent))
	assert.Equal(t, "10", shown(c.Points[0].OutputTokensPerS.ChangePercent), "the released keys are of the first two")
	assert.Equal(t, "Without repeats nothing was tested; at c=8, output tokens/s changed by -50.0% in c.", c.Answer)
}

func TestAnEstimateKeepsItsBoundsWhateverItsRepeats(t *testing.T) {
	estimate := at(8, 100).estimating(energy, 2, 1.5, 3)
	change := changesIn(compare(named("one", estimate), named("two", estimate, estimate)), energy)[0]

	assert.Equal(t, "1.5 3 1.5 3", shown(change.Base.Low, change.Base.High, change.Base.Least, change.Base.Most))
	assert.Equal(t, "2 2 1.5 3", shown(change.Other.Low, change.Other.High, change.Other.Least, change.Other.Most))
	assert.Equal(t, new("estimated"), change.Other.Grade)
}

func TestPointsOfDifferentShapesAreNamedAndNotCompared(t *testing.T) {
	c := compare(named("old", at(8, 100)), named("new", at(8, 100).shape(400, 50)))

	assert.Empty(t, c.Changes)
	assert.Equal(t, "c=8 has another shape: in=100 out=50 in old, and in=400 out=50 in new", c.NotCompared[0].Message)
	assert.Equal(t, schema.Change{A: new(100.0), BProblem: new("another shape: in=400 out=50")}, c.Points[0].OutputTokensPerS)
	assert.Equal(t, "Nothing could be compared.", c.Answer)
}

func TestAPointIsMatchedWithTheNearestShape(t *testing.T) {
	c := compare(named("old", at(8, 1).shape(100, 50), at(8, 2).shape(140, 50)), named("new", at(8, 2).shape(130, 50)))

	require.Len(t, c.Changes, 1)
	assert.Equal(t, "2", shown(c.Changes[0].Base.Mean))
	assert.Empty(t, c.Points, "the released keys leave out a concurrency with two points")
}

func TestALengthThatOneSideLacksIsNoOtherShape(t *testing.T) {
	vague := at(8, 90).changed(func(row *schema.WindowRow) { row.ClientInputTokens = nil })
	c := compare(named("old", at(8, 100)), named("new", vague))

	assert.Equal(t, "-10", shown(c.Changes[0].ChangePercent))
	assert.Equal(t, []string{"c=8 may have another shape: in=100 out=50 in old, and out=50 in new"}, c.Warnings)
}

func TestWhatTheFirstReleaseProcessedIsMatchedByConcurrency(t *testing.T) {
	old := named("old", at(8, 100).changed(func(row *schema.WindowRow) { row.Attempt = nil }))
	onlyRate := named("rate", at(8, 80).rate(8).changed(func(row *schema.WindowRow) { row.Concurrency = nil }))
	onlyRate.runs[0].Windows[0].NamedConcurrency = 8

	c := compare(old, named("both", at(8, 90).rate(4)), onlyRate, named("two", at(8, 1).rate(1), at(8, 1).rate(2)))
	require.Len(t, c.Changes, 2)
	assert.Equal(t, "-10 4 -20 8", shown(c.Changes[0].ChangePercent, c.Changes[0].RequestRate, c.Changes[1].ChangePercent, c.Changes[1].RequestRate))

	assert.Empty(t, compare(named("now", at(8, 100)), named("both", at(8, 90).rate(4))).Changes, "this release knows the rate")
}

func TestAnInvalidFigureIsNotComparedInTheReleasedKeys(t *testing.T) {
	impossible := at(8, 100).joules(1).withInvalid(energy, 1, "power_zero").withInvalid(clientThroughput, 100, "invalid_token_counts")
	point := compare(named("old", at(8, 100).joules(1)), named("new", impossible)).Points[0]

	assert.Equal(t, schema.Change{A: new(1.0), BProblem: new("invalid: power_zero")}, point.JoulesPerOutputToken)
	assert.Equal(t, schema.Change{A: new(100.0), BProblem: new("invalid: invalid_token_counts")}, point.OutputTokensPerS)
}

func TestFewRequestsMarkOnlyTheFiguresThatRestOnThem(t *testing.T) {
	marked := func(requests float64) (figures []string) {
		w := at(8, 100).requests(requests, 100, 50).with("client_ttft_p50_s", 1).with(ttftP99, 2)
		for _, change := range compare(named("old", w), named("new", w)).Changes {
			if change.Other.FewRequests {
				figures = append(figures, change.Figure)
			}
		}
		return figures
	}

	assert.Empty(t, marked(100))
	assert.Equal(t, []string{ttftP99}, marked(99))
	assert.Equal(t, []string{ttftP99}, marked(32))
	assert.Equal(t, []string{throughput, "client_ttft_p50_s", ttftP99}, marked(31), "under four for each of 8 users")
}

func TestThroughputPerGPUIsShownWhereTheCountsDiffer(t *testing.T) {
	c := compare(named("two", at(8, 100).on(2)), named("same", at(8, 100).on(2)), named("four", at(8, 150).on(4)))

	perGPU := changesIn(c, throughputPerGPU)
	require.Len(t, perGPU, 1)
	assert.Equal(t, "-25", shown(perGPU[0].ChangePercent))
}

func TestSettingsThatDiffer(t *testing.T) {
	set := func(id string, settings map[string]string) *run.Run {
		r := runOf(id, at(8, 100))
		r.Summary.Settings = settings
		r.Summary.Tags = map[string]string{"seqs": settings["seqs"]}
		return r
	}
	a := config{"a", []*run.Run{
		set("1", map[string]string{"name": "x", "model": "m", "seqs": "16", "num_gpu_blocks": "100"}),
		set("2", map[string]string{"name": "y", "model": "m", "seqs": "8", "num_gpu_blocks": "101"}),
	}}
	c := compare(a, config{"b", []*run.Run{set("3", map[string]string{"name": "z", "model": "m", "seqs": "32"})}})

	assert.Equal(t, []schema.DifferingSetting{
		{Key: "num_gpu_blocks", Values: map[string]*string{"a": new("100 | 101"), "b": nil}},
		{Key: "seqs", Values: map[string]*string{"a": new("8 | 16"), "b": new("32")}, IsTag: true},
	}, c.Settings)
	assert.Equal(t, []string{"the runs of a count as one configuration, yet they differ in seqs (8 | 16)"}, c.Warnings)
}

func TestTheTablesOfAJobThatWasStillRunningAreACopy(t *testing.T) {
	live, finished := runOf("1", at(8, 100)), runOf("1", at(8, 100), at(16, 180))
	c := compare(config{"a", []*run.Run{live, finished}}, named("b", at(8, 100), at(16, 180)))

	require.Len(t, c.Warnings, 1)
	assert.Contains(t, c.Warnings[0], "looks like a copy")
}

func TestACopyOfARunCountsWithAWarning(t *testing.T) {
	copies := config{"a", []*run.Run{runOf("1", at(8, 100)), runOf("1", at(8, 100)), runOf("1", at(8, 101))}}
	c := compare(copies, named("b", at(8, 100)))

	assert.Equal(t, 3, c.Changes[0].Base.N)
	require.Len(t, c.Warnings, 1)
	assert.Contains(t, c.Warnings[0], "looks like a copy")
}

func TestRepeatsOfDifferentModelsInOneRunAreTold(t *testing.T) {
	of := func(model string) window {
		return at(8, 100).changed(func(row *schema.WindowRow) { row.Model = &model })
	}

	assert.Empty(t, compare(named("a", of("small"), of("small")), named("b", of("large"))).Warnings)
	assert.Equal(t,
		[]string{"in a, windows of different models count as repeats: small, large; give each model a directory of its own"},
		compare(named("a", of("small"), of("large")), named("b", of("large"))).Warnings)
}

func TestLengthsOfOneShapeThatDifferByOver5PercentAreTold(t *testing.T) {
	old := named("old", at(8, 100))

	assert.Empty(t, compare(old, named("new", at(8, 100).shape(105, 50))).Warnings)
	assert.Equal(t,
		[]string{"at c=8, other lengths may explain a change: in=100 out=50 in old, and in=100 out=47 in new"},
		compare(old, named("new", at(8, 100).shape(100, 47))).Warnings)
}

func TestTheAnswerDoesNotHideALargeChangeInTheNoise(t *testing.T) {
	old := named("old", repeats(80, 120)...)

	assert.Equal(t, "Of 1 figure compared: 1 within noise.", compare(old, named("new", repeats(70, 110)...)).Answer)
	assert.Equal(t, "Nothing is surely worse, but at c=8, output tokens/s changed by -45.0% in new.",
		compare(old, named("new", repeats(35, 75)...)).Answer)
}

func TestWithoutRepeatsTheAnswerNamesALargeLossBeforeALargerGain(t *testing.T) {
	c := compare(named("old", at(8, 100).with(ttftP99, 1)), named("new", at(8, 50).with(ttftP99, 0.1)))
	assert.Contains(t, c.Answer, "output tokens/s changed by -50.0%")
}
