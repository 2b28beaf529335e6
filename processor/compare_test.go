package processor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCompareTakesTheMeanOfValidRepeatsAndNamesWhatItLeavesOut(t *testing.T) {
	a := swept(t,
		around(between(2, 12).concurrency(4)),
		around(between(20, 30).concurrency(8)).withCache("cold"),
	)
	b := swept(t,
		around(between(2, 12).concurrency(4)),
		around(between(14, 19).concurrency(4)),
		around(between(21, 23).concurrency(4).with(result{"failed": 5})),
		around(between(25, 26).concurrency(2)),
		around(between(27, 28).concurrency(2)).withCache("warm"),
		around(between(30, 40).concurrency(8)).withCache("warm"),
		around(between(42, 52).rate(2)),
	)

	comparison, err := Compare(t.Context(), a.LogDir, b.LogDir)
	require.NoError(t, err)
	require.Len(t, comparison.Points, 2)

	// 500 tokens took 10 s in A, and 10 s and 5 s in B.
	throughput := comparison.Points[0].OutputTokensPerS
	assert.Equal(t, "50 75 50", shown(throughput.A, throughput.B, throughput.ChangePercent))
	assert.Equal(t, "missing", *comparison.Points[1].OutputTokensPerS.BProblem, "its labels differ")
	assert.Equal(t, []string{"c=2", "c=2 cache=warm", "c=8 cache=warm", "rate=2"}, comparison.LeftOut)
}
