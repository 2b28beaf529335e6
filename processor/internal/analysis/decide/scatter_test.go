package decide

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

const disagree = "Where ± is over 100%, the repeats disagree too much to tell the figure: run more of them."

// runsWith has a run for each TTFT p99, named as in a-1.
func runsWith(name string, ttftS ...float64) config {
	c := config{name: name}
	for i, seconds := range ttftS {
		c.runs = append(c.runs, runOf(fmt.Sprint(name, "-", i+1), at(8, 100).with(ttftP99, seconds)))
	}
	return c
}

func TestRepeatsThatDisagreeAreToldWithTheRunThatStandsOut(t *testing.T) {
	for sentence, ttftS := range map[string][]float64{
		"In a at c=8, TTFT p99 ranges from 10 ms to 5 s, and a-2 stands out.": {0.02, 5, 0.01},
		"In a at c=8, TTFT p99 ranges from 10 ms to 5 s, and a-3 stands out.": {5, 4.9, 0.01},
		"In a at c=8, TTFT p99 ranges from 1 s (a-2) to 2 s (a-1).":           {2, 1},
	} {
		a, want := runsWith("a", ttftS...), []string{disagree, sentence}
		assert.Equal(t, want, fastest(t, "ttft_p99<9s", a).Notes)
		assert.Equal(t, want, compare(runsWith("b", 1, 1), a).Notes)
		assert.Equal(t, want, compare(a, runsWith("b", 1, 1), runsWith("c", 1, 1)).Notes, "the first is told of once")
		assert.Empty(t, fastest(t, "", a).Notes, "the figure does not decide")
	}
}

func TestOnlyAnIntervalWiderThanItsMeanIsTold(t *testing.T) {
	// With 2 degrees of freedom, the interval is 2.484 standard deviations: ±99.4% for 0.4, and ±101.9% for 0.41.
	narrow := fastest(t, "ttft_p99<9s", runsWith("a", 0.6, 1, 1.4))
	assert.Empty(t, narrow.Notes)
	assert.Nil(t, narrow.Points[0].Figures[ttftP99].Scatter)

	scatter := fastest(t, "ttft_p99<9s", runsWith("a", 0.59, 1, 1.41)).Points[0].Figures[ttftP99].Scatter
	require.NotNil(t, scatter)
	assert.Equal(t, schema.Repeat{Value: 0.59, Run: "a-1"}, scatter.Lowest)
	assert.Equal(t, schema.Repeat{Value: 1.41, Run: "a-3"}, scatter.Highest)
}

func TestOfManyPointsThatDisagreeOnlyTheWidestAreTold(t *testing.T) {
	var windows []window
	for concurrency := range int64(10) {
		for i, seconds := range []float64{1, 1, float64(10 + concurrency)} {
			name := fmt.Sprint("repeat ", i+1)
			w := at(concurrency+1, 100).with(ttftP99, seconds).with("client_tpot_p99_s", seconds+1)
			windows = append(windows, w.changed(func(row *schema.WindowRow) { row.Name = name }))
		}
	}

	assert.Equal(t, []string{
		disagree,
		"In a at c=10, TTFT p99 ranges from 1 s to 19 s, and repeat 3 of a stands out.",
		"In a at c=9, TTFT p99 ranges from 1 s to 18 s, and repeat 3 of a stands out.",
		"In a at c=8, TTFT p99 ranges from 1 s to 17 s, and repeat 3 of a stands out.",
		"They also disagree at 7 other points, which --json has.",
	}, fastest(t, "ttft_p99<9s tpot_p99<9s", named("a", windows...)).Notes)
}
