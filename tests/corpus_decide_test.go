//go:build corpus

package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestCorpusTheGateSeesLatencyWhereThroughputIsEqual(t *testing.T) {
	a, b := testkit.Corpus(t, "runs", "latency-a"), testkit.Corpus(t, "runs", "latency-b")
	run(t, "srt-process", "compare", a, b, "--max-regression", "5")

	p := start(t, "srt-process", "compare", a, b, "--gate", "ttft_p99", "--max-regression", "50").exits(3)
	assert.Contains(t, p.stdout.String(), "enable_prefix_caching: True in latency-a; False in latency-b")
	assert.Contains(t, p.stderr.String(), "TTFT p99 changed by +337.8% in latency-b") // from 648.6 ms to 2839.4 ms
}

func TestCorpusThreeRepeatsAreOnePointAndTheFourthIsAnotherShape(t *testing.T) {
	ranking := testkit.Decode[schema.Ranking](t, run(t, "srt-process", "best", testkit.Corpus(t, "runs", "repeats"), "--json"))

	require.Len(t, ranking.Points, 2)
	assert.Equal(t, 3, ranking.Points[0].Figures["output_tokens_per_s"].N)
	assert.Equal(t, 1, ranking.Points[1].Figures["output_tokens_per_s"].N)
	assert.Equal(t, "in=512 out=128", ranking.Choices[1].Shape)
}
