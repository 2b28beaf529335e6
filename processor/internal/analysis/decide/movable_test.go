package decide

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

func decided(t *testing.T, by string, limits []string, configs ...config) *Decision {
	query, err := NewQuery(by, limits, Prices{})
	require.NoError(t, err)
	decision, err := Decide(configurations(configs, query.Figures()), query)
	require.NoError(t, err)
	return decision
}

func outcomeAt(outcomes []Outcome, limitS float64) (found Outcome) {
	for _, outcome := range outcomes {
		if outcome.FromS <= limitS {
			found = outcome
		}
	}
	return found
}

func winnerOf(d *Decision, outcome Outcome) string {
	if outcome.Winner == NoWinner {
		return "none"
	}
	return d.Points[outcome.Winner].Config + " " + d.Points[outcome.Winner].Name
}

func TestTheChoiceChangesAsTheLimitPassesEachMean(t *testing.T) {
	d := decided(t, "", nil, campaign()...)
	require.Len(t, d.Movable, 1, "no point has another latency")
	movable := d.Movable[0]
	assert.Equal(t, "ttft_p99<=", movable.Prefix)

	// Per GPU, big has 160 and 450 at 0.1 and 0.5 s, and small 250, 500 and 600 at 0.2, 0.9 and 3 s.
	for limitS, want := range map[float64]string{
		0.09: "none", 0.1: "big c=8", 0.2: "small c=8", 0.49: "small c=8", 0.5: "big c=32", 0.9: "small c=32", 100: "small c=64",
	} {
		assert.Equal(t, want, winnerOf(d, outcomeAt(movable.Outcomes[0], limitS)), limitS)
	}
	assert.Equal(t, "No point qualifies: the nearest, big at c=8, misses ttft_p99<="+ValueMark+" with 100 ms.", movable.Outcomes[0][0].Answer)
}

func TestAMovedLimitKeepsItsRelationAndTheOtherLimits(t *testing.T) {
	d := decided(t, "", []string{"ttft_p99<=2s", "interactivity_tokens_per_s>=30", "ttft_p99<1s"}, campaign()...)
	movable := d.Movable[0]
	assert.Equal(t, "ttft_p99<", movable.Prefix)
	assert.Equal(t, 1.0, movable.GivenS)
	assert.Equal(t, []string{"interactivity_tokens_per_s>=30"}, movable.Fixed)

	for limitS, want := range map[float64]string{0.1: "none", 0.5: "small c=8", 0.9: "small c=8", 0.91: "small c=32", 100: "small c=32"} {
		assert.Equal(t, want, winnerOf(d, outcomeAt(movable.Outcomes[0], limitS)), limitS)
	}
}

// randomCampaign has few distinct values, so that there are ties and limits that equal a mean.
func randomCampaign(random *rand.Rand) (configs []config) {
	for _, name := range []string{"a", "b", "c"} {
		var windows []window
		for _, concurrency := range []int64{4, 8, 16} {
			length := float64(100 + 900*random.IntN(2))
			for range 1 + random.IntN(3) {
				tokensPerS := float64(100 * (1 + random.IntN(4)))
				ttftS := float64(1+random.IntN(8)) / 10
				windows = append(windows, measured(concurrency, tokensPerS, 2, 1000, ttftS, float64(random.IntN(50))).shape(length, 50))
			}
		}
		configs = append(configs, named(name, windows...))
	}
	return configs
}

func TestEveryOutcomeEqualsTheBestUnderThatLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		configs := randomCampaign(random)
		by := []string{schema.ByThroughput, schema.ByEnergy}[round%2]
		given := [][]string{nil, {"ttft_p99<300ms", "interactivity_tokens_per_s>10"}}[round/2%2]
		d := decided(t, by, given, configs...)

		for limitMS := 50; limitMS <= 3000; limitMS += 50 {
			requireOutcomesEqualBest(t, d, configs, limitMS)
		}
	}
}

func requireOutcomesEqualBest(t *testing.T, d *Decision, configs []config, limitMS int) {
	movable := d.Movable[0]
	text := fmt.Sprintf("%s%dms", movable.Prefix, limitMS)
	limitS := float64(limitMS) / 1000
	ranking := best(t, d.By, append([]string{text}, movable.Fixed...), Prices{}, configs...)

	for i, choice := range ranking.Choices {
		outcome := outcomeAt(movable.Outcomes[i], limitS)
		winners := where(ranking, func(p schema.RankedPoint) bool { return p.Best && p.Choice == i })
		require.Equal(t, append(winners, "none")[0], winnerOf(d, outcome), text)
		requireSameNearMisses(t, choice.Notes, outcome.Notes, len(movable.Fixed) == 0)
		if !choice.Found {
			continue
		}

		// The mark is shorter than a value, which may let a longer wording fit where the answer names the limit. The notes have only one.
		value := fmt.Sprint(limitMS, "ms")
		if !strings.Contains(outcome.Answer, "limit") {
			require.Equal(t, choice.Answer, outcome.Answer, text)
		}
		require.Equal(t, standingIn(choice.Answer), standingIn(outcome.Answer), text)
		require.Equal(t, withoutNearMisses(choice.Notes), strings.ReplaceAll(withoutNearMisses(outcome.Notes), ValueMark, value), text)
	}

	meeting := 0
	for _, fromS := range movable.MetFromS {
		if fromS <= limitS {
			meeting++
		}
	}
	require.Len(t, where(ranking, func(p schema.RankedPoint) bool { return p.MeetsSLO }), meeting, text)
}

// standingIn returns what an answer says of a lead that is not in doubt, or "".
func standingIn(answer string) string {
	return regexp.MustCompile(`: (it is clearly ahead|it is ahead|no other configuration)`).FindString(answer)
}

// requireSameNearMisses lets an outcome name fewer points than best. If the moved limit is the only one, it must name one that may be as good.
func requireSameNearMisses(t *testing.T, ofBest, ofOutcome []string, isOnlyLimit bool) {
	for _, start := range []string{"These rank higher", "These may"} {
		hasStart := func(note string) bool { return strings.HasPrefix(note, start) }
		want, got := slices.IndexFunc(ofBest, hasStart), slices.IndexFunc(ofOutcome, hasStart)
		if isOnlyLimit && start == "These may" {
			require.Equal(t, want >= 0, got >= 0, "%q against %q", ofBest, ofOutcome)
		}
		if got < 0 {
			continue
		}

		require.GreaterOrEqual(t, want, 0, ofOutcome)
		if strings.HasSuffix(ofBest[want], " more.") {
			continue
		}
		_, names, _ := strings.Cut(strings.TrimSuffix(ofOutcome[got], "."), ": ")
		for name := range strings.SplitSeq(names, ", ") {
			require.Contains(t, ofBest[want], name)
		}
	}
}

func isOfNearMisses(note string) bool { return strings.HasPrefix(note, "These ") }

func withoutNearMisses(notes []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(notes), isOfNearMisses), "\n")
}

func TestThePointThatWouldWinNextIsNamedOnceTheLimitEntersItsInterval(t *testing.T) {
	// The interval of 0.9, 1 and 1.1 s reaches 0.248 s to either side.
	repeat := func(ttftS float64) window { return measured(32, 1000, 2, 1000, ttftS, 30) }
	d := decided(t, "", nil, named("a", measured(8, 500, 2, 1000, 0.2, 60), repeat(0.9), repeat(1), repeat(1.1)))

	const near = "These rank higher, and miss the limits by less than their intervals: a at c=32."
	assert.NotContains(t, outcomeAt(d.Movable[0].Outcomes[0], 0.75).Notes, near)
	assert.Contains(t, outcomeAt(d.Movable[0].Outcomes[0], 0.76).Notes, near)
}

func TestAPointThatLacksTheFigureWinsOnlyWithoutTheLimit(t *testing.T) {
	unmeasured := named("b", measured(8, 9000, 2, 1000, 0, 60).without(ttftP99))
	d := decided(t, "", []string{"ttft_p99<1s"}, campaign()[0], unmeasured)

	assert.Equal(t, "small c=64", winnerOf(d, outcomeAt(d.Movable[0].Outcomes[0], 1e6)))
	assert.Equal(t, fastest(t, "", campaign()[0], unmeasured).Choices[0].Answer, outcomeAt(d.Movable[0].Outcomes[0], Unlimited).Answer)
}

func TestAWinnerWhoseServersCountedOtherWorkIsDoubted(t *testing.T) {
	disputed := at(8, 5000).changed(func(w *schema.WindowRow) { w.MetricsValid = true }).with("client_output_tokens", 50_000).
		estimating("output_tokens_diff", -49_000, -49_000, -49_000).with("output_tokens_tolerance", 0)
	ranking := fastest(t, "", named("a", at(8, 100)), named("b", disputed))

	assert.Equal(t, "Choose b at c=8, for 5000 output tokens/s, but its servers' counts differ from the client's.", ranking.Choices[0].Answer)
	assert.Equal(t, []string{"the servers' counts differ from the client's (client_server_mismatch) in b at c=8"}, ranking.Warnings)
}
