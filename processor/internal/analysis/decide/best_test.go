package decide

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// measured is a window with all that best goes by.
func measured(concurrency int64, tokensPerS, gpuCount, powerW, ttftS, perUser float64) window {
	w := at(concurrency, tokensPerS).on(gpuCount).joules(powerW / tokensPerS)
	return w.with(watts, powerW).with(ttftP99, ttftS).with(interactivity, perUser)
}

func campaign() []config {
	return []config{
		named("small", measured(8, 500, 2, 1000, 0.2, 60), measured(32, 1000, 2, 1400, 0.9, 30), measured(64, 1200, 2, 1500, 3, 15)),
		named("big", measured(8, 640, 4, 1600, 0.1, 80), measured(32, 1800, 4, 1800, 0.5, 25)),
	}
}

func TestTheBestPointByEachMeasure(t *testing.T) {
	within := []string{"ttft_p99<1s"}
	for _, c := range []struct {
		by     string
		limits []string
		prices Prices
		winner string
	}{
		{"throughput", nil, Prices{}, "small c=64"},    // 600 per GPU
		{"throughput", within, Prices{}, "small c=32"}, // 500 against 450
		{"throughput", []string{"ttft_p99<1s", "interactivity_tokens_per_s>30"}, Prices{}, "small c=8"},
		{"throughput", []string{"ttft_p99<=900ms,interactivity_tokens_per_s>=30"}, Prices{}, "small c=32"},
		{"energy", nil, Prices{}, "big c=32"},                               // 1 J against 1.25
		{"cost", within, Prices{GPUHour: 2}, "small c=32"},                  // 1.11 against 1.23
		{"cost", within, Prices{KWh: 0.1}, "big c=32"},                      // 0.028 against 0.039
		{"cost", within, Prices{GPUHour: 2, KWh: 2}, "big c=32"},            // 1.79 against 1.89
		{"energy", []string{cost + "<1"}, Prices{GPUHour: 2}, "small c=64"}, // 0.93, and alone
	} {
		ranking := best(t, c.by, c.limits, c.prices, campaign()...)
		assert.Equal(t, []string{c.winner}, where(ranking, isBest), "%+v", c)
		assert.True(t, ranking.Points[0].Best)
	}
}

func TestCostIsTheMeanOfEachRepeats(t *testing.T) {
	// An hour costs 2×2.5 + 1.4×0.2 = 5.28, and gives 3.6 million tokens, and then 7.2.
	twice := named("a", measured(8, 1000, 2, 1400, 1, 1), measured(8, 2000, 2, 1400, 1, 1))
	figure := best(t, "cost", nil, Prices{GPUHour: 2.5, KWh: 0.2}, twice).Points[0].Figures[cost]

	assert.InEpsilon(t, (5.28/3.6+5.28/7.2)/2, *figure.Mean, 1e-12)
	assert.Equal(t, new("measured"), figure.Grade)
}

func TestCostNeedsOnlyWhatHasAPriceAndHasItsDoubts(t *testing.T) {
	costOf := func(w window, prices Prices) schema.PointFigure {
		return best(t, "", nil, prices, named("a", w)).Points[0].Figures[cost]
	}
	counted := at(8, 1000).on(2)
	both := Prices{GPUHour: 1.8, KWh: 3.6}

	assert.Equal(t, "1", shown(costOf(counted, Prices{GPUHour: 1.8}).Mean))
	assert.Equal(t, "2", shown(costOf(at(8, 1000).with(watts, 2000), Prices{KWh: 3.6}).Mean))
	assert.Nil(t, costOf(counted, both).Mean, "unknown power is not free")

	assert.Contains(t, best(t, "", nil, both, named("a", counted)).Warnings[0], "no point has a cost")

	estimate := costOf(counted.estimating(watts, 2000, 1000, 2500), both)
	assert.Equal(t, "3 2 3.5", shown(estimate.Mean, estimate.Low, estimate.High))
	assert.Equal(t, new("estimated"), estimate.Grade)

	assert.Equal(t, "invalid: power_zero", costOf(counted.withInvalid(watts, 1, "power_zero"), both).Problem)
}

func TestTheFrontierIgnoresTheLimits(t *testing.T) {
	onFrontier := func(p schema.RankedPoint) bool { return p.Frontier }
	// Per GPU and per user, small at 32 has 500 and 30, and big at 32 has 450 and 25.
	assert.ElementsMatch(t, []string{"small c=8", "small c=32", "small c=64", "big c=8"}, where(fastest(t, "ttft_p99<1s", campaign()...), onFrontier))
	assert.Empty(t, where(fastest(t, "", named("a", at(8, 100))), onFrontier), "its interactivity is unknown")
}

func TestTheFrontierEqualsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		var windows []window
		for i := range int64(20) { // few values, so that many are equal
			windows = append(windows, at(i+1, float64(1+random.IntN(6))).with(interactivity, float64(1+random.IntN(6))))
		}

		points := fastest(t, "", named("a", windows...)).Points
		for _, p := range points {
			isBeaten := false
			for _, other := range points {
				beats := func(figure string) bool { return *other.Figures[figure].Mean > *p.Figures[figure].Mean }
				isBeaten = isBeaten || (beats(throughput) && beats(interactivity))
			}
			require.Equal(t, !isBeaten, p.Frontier)
		}
	}
}

func TestEachShapeHasItsOwnBest(t *testing.T) {
	long := func(w window) window { return w.shape(1000, 50) }
	ranking := fastest(t, "", named("a", at(8, 100), long(at(8, 30))), named("b", at(8, 90).shape(110, 55), long(at(8, 40))))

	assert.Equal(t, []string{"a c=8", "b c=8"}, where(ranking, isBest))
	require.Len(t, ranking.Choices, 2)
	assert.Contains(t, ranking.Choices[1].Answer, "For in=1000 out=50, choose b at c=8")
}

func TestShapesDoNotDependOnTheOrderOfTheArguments(t *testing.T) {
	short := named("short", at(8, 500).shape(100, 100))
	middle := named("middle", at(8, 600).shape(100, 125))
	long := named("long", at(8, 700).shape(100, 160))

	for _, ranking := range []*schema.Ranking{fastest(t, "", short, middle, long), fastest(t, "", middle, long, short)} {
		assert.Equal(t, []string{"middle c=8", "long c=8"}, where(ranking, isBest))
		assert.Equal(t, []string{"other lengths than in=100 out=100 may explain the rank of middle at c=8 (in=100 out=125)"}, ranking.Warnings)
	}
}

func TestWhatIsInvalidOrLackingNeverWins(t *testing.T) {
	slow := named("slow", at(8, 100).with(ttftP99, 0.5).joules(9))
	for name, rival := range map[string]window{
		"an invalid window": at(8, 900).with(ttftP99, 0.1).failing(),
		"an invalid figure": at(8, 900).withInvalid(ttftP99, 0.1, "invalid_token_counts"),
		"a lacking figure":  at(8, 900),
	} {
		for _, limit := range []string{"ttft_p99<1s", "ttft_p99>=0s"} {
			ranking := fastest(t, limit, slow, named("rival", rival))
			assert.Equal(t, []string{"slow c=8"}, where(ranking, func(p schema.RankedPoint) bool { return p.MeetsSLO }), name)
			assert.Len(t, ranking.Warnings, 1, name)
		}
	}

	assert.Equal(t, []string{"slow c=8"}, where(best(t, "energy", nil, Prices{}, named("unmeasured", at(8, 900)), slow), isBest))
}

func TestThroughputIsTakenInAllUnlessEveryCountOfGPUsIsKnown(t *testing.T) {
	counted := []config{named("small", at(8, 100).on(1)), named("big", at(8, 300).on(4))}
	assert.Equal(t, []string{"small c=8"}, where(fastest(t, "", counted...), isBest))

	ranking := fastest(t, "", append(counted, named("uncounted", at(8, 200)))...)
	assert.Equal(t, []string{"big c=8"}, where(ranking, isBest))
	assert.Equal(t, throughput, ranking.Choices[0].RankedBy)
	assert.Contains(t, ranking.Warnings[0], "the count of GPUs is unknown in uncounted")
}

func TestTheAnswerSaysHowSureItIs(t *testing.T) {
	timed := func(tokensPerS float64, ttftS ...float64) (windows []window) {
		for i, seconds := range ttftS {
			windows = append(windows, at(8, tokensPerS+float64(i)).with(ttftP99, seconds))
		}
		return windows
	}
	steady := timed(99, 0.5, 0.51, 0.52) // 100 ±2.48
	few := at(8, 100).with(ttftP99, 0.5).requests(50, 100, 50)
	scattered := append(timed(60, 0.1), timed(120, 0.1)...)

	for ending, c := range map[string]struct{ winner, other []window }{
		": it is clearly ahead of b at c=8.":                    {steady, timed(80, 0.1, 0.1)},
		": it is ahead of the one repeat of b at c=8.":          {steady, timed(80, 0.1)},
		": no other point qualifies.":                           {steady, timed(200, 2, 2)},
		", but b at c=8 lies within its interval.":              {steady, timed(98, 0.1)},
		", but the limit ttft_p99<1s lies within its interval.": {timed(99, 0.8, 0.9, 0.99), timed(80, 0.1, 0.1)},
		", but noise may explain its lead over b at c=8.":       {steady, scattered},
		", but one repeat cannot show how sure that is.":        {timed(100, 0.5), timed(80, 0.1, 0.1)},
		", but it has only 3 valid repeats of 4.":               {append(steady, few.failing()), timed(80, 0.1, 0.1)},
		", but it has only 3 valid repeats of 5.":               {append(steady, at(8, 100), at(8, 100)), timed(80, 0.1, 0.1)},
		", but that rests on few requests.":                     {[]window{few, few}, timed(80, 0.1, 0.1)},
	} {
		answer := fastest(t, "ttft_p99<1s", named("a", c.winner...), named("b", c.other...)).Choices[0].Answer
		assert.Equal(t, "Choose a at c=8, for 100 output tokens/s"+ending, answer)
	}

	choice := fastest(t, "ttft_p99<1s", named("a", timed(99, 0.8, 0.9, 0.99)...), named("b", timed(98, 0.1)...)).Choices[0]
	assert.Equal(t, "Choose a at c=8, but the runner-up and the limit ttft_p99<1s lie within its interval.", choice.Answer)
	assert.Equal(t, []string{
		"The runner-up, b at c=8, has 98 output tokens/s, within the winner's interval of 97.5 to 102.",
		"The winner's TTFT p99 may be 661 ms to 1.13 s, so it may in truth miss ttft_p99<1s.",
	}, choice.Notes)
}

func TestAWinnerWhoseRateWasNotSustainedIsDoubted(t *testing.T) {
	overloaded := at(8, 100).rate(4).changed(func(row *schema.WindowRow) { row.WindowID = new("late") })
	a := named("a", at(8, 100).rate(4), overloaded)
	a.runs[0].Summary.Findings = []schema.Finding{{Code: "rate_not_sustained", WindowID: new("late")}}

	choice := fastest(t, "", a).Choices[0]
	assert.Equal(t, "Choose a at c=8 rate=4, for 100 output tokens/s, but the servers did not sustain that rate.", choice.Answer)
	assert.Contains(t, choice.Notes[0], "rate_not_sustained")
}

func TestNumbersThatDifferNeverLookAlike(t *testing.T) {
	assert.Contains(t, fastest(t, "ttft_p99<1.5s", named("a", at(8, 1).with(ttftP99, 1.502))).Choices[0].Answer, "with 1.502 s.")
	assert.Contains(t, fastest(t, "kv_usage_max<90%", named("a", at(8, 1).with("kv_usage_max", 0.95))).Choices[0].Answer, "with 95%.")

	// With 2 degrees of freedom, t is 4.302653, so the interval is 512 ±0.248414.
	notes := fastest(t, "", named("a", repeats(511.9, 512, 512.1)...), named("b", at(8, 511.6))).Choices[0].Notes
	assert.Equal(t, "The runner-up, b at c=8, has 511.6 output tokens/s, outside the winner's interval of 511.752 to 512.248.", notes[0])
}

func TestTheNotesTellOfOtherConfigurationsAndNearMisses(t *testing.T) {
	quick := func(concurrency int64, tokensPerS, ttftS float64) window {
		return at(concurrency, tokensPerS).with(ttftP99, ttftS)
	}
	a := named("a", quick(4, 90, 0.1), quick(8, 100, 0.1), quick(16, 200, 0.95), quick(16, 200, 1.1), quick(32, 300, 9))

	assert.Equal(t, []string{
		"The runner-up, a at c=4, has 90 output tokens/s.",
		"The best of another configuration, b at c=8, has 50 output tokens/s.",
		"These rank higher, and miss the limits by less than their intervals: a at c=16.",
	}, fastest(t, "ttft_p99<1s", a, named("b", quick(8, 50, 0.1))).Choices[0].Notes)
}

func TestWithoutAWinnerTheNearestPointAndItsLimitAreNamed(t *testing.T) {
	for limits, answer := range map[string]string{
		"ttft_p99<50ms": "the nearest, big at c=8, misses ttft_p99<50ms with 100 ms.",
		"ttft_p99<450ms output_tokens_per_s>1700":      "the nearest, big at c=32, misses ttft_p99<450ms with 500 ms.",
		"ttft_p99<90ms interactivity_tokens_per_s>=85": "the nearest, big at c=8, misses ttft_p99<90ms with 100 ms, and 1 more.",
		"client_total_tokens_per_s>1":                  "the nearest, small at c=64, lacks the figure of client_total_tokens_per_s>1.",
		"ttft_p99<=0s":                                 "the nearest, big at c=8, misses ttft_p99<=0s with 100 ms.",
		"e2e_p99<1s":                                   "the nearest, small at c=64, misses e2e_p99<1s, since it lacks that figure.",
	} {
		ranking := fastest(t, limits, campaign()...)
		assert.Equal(t, "No point qualifies: "+answer, ranking.Choices[0].Answer)
		assert.False(t, ranking.Choices[0].Found)
		assert.Empty(t, where(ranking, isBest))
	}

	assert.Equal(t, "No point qualifies: none has a valid J/output token, which --by energy needs.",
		best(t, "energy", nil, Prices{}, named("a", at(8, 1))).Choices[0].Answer)
	assert.Contains(t, best(t, "energy", nil, Prices{}, named("a", at(8, 1))).Choices[0].Notes[0], "--power-log")
	assert.Equal(t, "No point qualifies: no run has a valid window.", fastest(t, "", named("a", at(8, 1).failing())).Choices[0].Answer)
}

func TestAQueryThatCannotBeAnsweredIsNamed(t *testing.T) {
	for says, c := range map[string]struct {
		by, limit string
		prices    Prices
	}{
		"--by speed: expected throughput, energy or cost":   {"speed", "e2e_p50<1s", Prices{}},
		"--slo e2e_p50<1,5s: a comma stands between limits": {"", "e2e_p50<1,5s", Prices{}},
		"--by cost needs a price":                           {"cost", "e2e_p50<1s", Prices{}},
		"--slo " + cost + "<1 needs a price":                {"", cost + "<1", Prices{}},
		"--gpu-hour -1: a price":                            {"", "e2e_p50<1s", Prices{GPUHour: -1}},
		"--kwh NaN: a price":                                {"", "e2e_p50<1s", Prices{KWh: math.NaN()}},
	} {
		_, err := NewQuery(c.by, []string{c.limit}, c.prices)
		require.ErrorContains(t, err, says)
	}

	query, err := NewQuery("cost", nil, Prices{GPUHour: 1})
	require.NoError(t, err)
	_, err = Best(configurations([]config{named("a", at(8, 1))}, query.Figures()), query)
	assert.ErrorContains(t, err, "needs a count of GPUs")
}

func TestAWarningNamesItsShapeUnlessItHoldsForAll(t *testing.T) {
	const noCost = "no point has a cost: --gpu-hour needs a count of GPUs, and --kwh their power"
	short, long := at(8, 1000), at(8, 900).shape(4000, 50)
	warnings := func(limits []string, windows ...window) []string {
		return best(t, "", limits, Prices{KWh: 0.2}, named("a", windows...)).Warnings
	}

	assert.Equal(t, []string{noCost}, warnings(nil, short, long))
	assert.Equal(t, []string{"for in=4000 out=50, " + noCost}, warnings(nil, short.with(watts, 500), long))

	timed := func(w window) window { return w.with(watts, 500).with(ttftP99, 0.5) }
	assert.Equal(t,
		[]string{"for in=4000 out=50, without a valid TTFT p99, these cannot qualify: a at c=8"},
		warnings([]string{"ttft_p99<1s"}, timed(short), long.with(watts, 500), timed(at(4, 500).shape(4000, 50))))
}
