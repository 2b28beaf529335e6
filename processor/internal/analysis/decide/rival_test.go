package decide

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// served gives a repeat for each throughput, all with one TTFT p99.
func served(concurrency int64, ttftS float64, tokensPerS ...float64) (windows []window) {
	for _, value := range tokensPerS {
		windows = append(windows, at(concurrency, value).with(ttftP99, ttftS))
	}
	return windows
}

func TestTheAnswerHoldsTheWinnerAgainstAnotherConfiguration(t *testing.T) {
	const scored = "Choose a at c=8, for 100 output tokens/s"
	steady := served(8, 0.5, 99, 100, 101) // ±2.48
	behind, tied := served(4, 0.1, 90, 91), served(4, 0.1, 99, 99)
	far := served(2, 0.1, 50, 51)
	nearLimit := slices.Concat(served(8, 0.8, 99), served(8, 0.9, 100), served(8, 0.99, 101))

	for answer, c := range map[string]struct{ winner, runnerUp, rival []window }{
		scored + ": it is clearly ahead of b at c=2.":              {steady, behind, far},
		scored + ": it is ahead of the one repeat of b at c=2.":    {steady, behind, served(2, 0.1, 50)},
		scored + ": no other configuration qualifies.":             {steady, behind, served(2, 3, 500, 501)},
		scored + ", but noise may explain its lead over b at c=2.": {steady, behind, served(2, 0.1, 50, 120)},

		"Choose a at c=8: it is clearly ahead of b at c=2, but a at c=4 lies within its interval.":       {steady, tied, far},
		"Choose a at c=8, but b at c=2 lies within its interval, and a at c=4 lies within its interval.": {steady, tied, served(2, 0.1, 98, 98)},
		"Choose a at c=8: it is clearly ahead of b, but the limit ttft_p99<1s lies within its interval.": {nearLimit, behind, far},
		"Choose a at c=8: it is ahead of b at c=2, but one repeat cannot show how sure that is.":         {served(8, 0.5, 100), behind, far},
	} {
		a := named("a", slices.Concat(c.winner, c.runnerUp)...)
		assert.Equal(t, answer, fastest(t, "ttft_p99<1s", a, named("b", c.rival...)).Choices[0].Answer)
	}

	a := named("a", slices.Concat(steady, behind)...)
	assert.Equal(t, scored+": it is clearly ahead of a at c=4.", fastest(t, "", a).Choices[0].Answer, "there is no other configuration")
	assert.Equal(t, scored+": it is clearly ahead of the next configuration.",
		fastest(t, "", a, named(strings.Repeat("b", 70), far...)).Choices[0].Answer)
}

func TestAMissIsDoubtedIfThePointMayBeAsGoodAsTheWinner(t *testing.T) {
	const note = "These may be as good as the winner, and miss the limits by less than their intervals: b at c=8."
	winner := named("a", served(8, 0.5, 99, 100, 101)...)
	notes := func(rival ...[]window) []string {
		return fastest(t, "ttft_p99<1s", winner, named("b", slices.Concat(rival...)...)).Choices[0].Notes
	}

	// With 2 degrees of freedom, the interval is 2.484 standard deviations: here 80 ±49.7 tokens/s and 2 ±2.98 s.
	assert.Equal(t, []string{note}, notes(served(8, 0.8, 100), served(8, 2, 80), served(8, 3.2, 60)))
	assert.Empty(t, notes(served(8, 0.8, 81), served(8, 2, 80), served(8, 3.2, 79)), "it is clearly behind")
	assert.Empty(t, notes(served(8, 1.9, 100), served(8, 2, 80), served(8, 2.1, 60)), "it clearly misses")
}

func TestWithoutAWinnerANearMissIsNamed(t *testing.T) {
	// The interval of 0.9, 1 and 1.1 s reaches 0.248 s to either side.
	a := named("a", slices.Concat(served(8, 0.9, 100), served(8, 1, 100), served(8, 1.1, 100))...)

	assert.Equal(t, []string{"These may in truth qualify, and miss the limits by less than their intervals: a at c=8."},
		fastest(t, "ttft_p99<760ms", a).Choices[0].Notes)
	assert.Empty(t, fastest(t, "ttft_p99<750ms", a).Choices[0].Notes)
}
