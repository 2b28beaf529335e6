//go:build corpus

package processor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestCorpusSrtSlurmRun(t *testing.T) {
	dir := testkit.Corpus(t, "real", "srt-slurm-run")
	p := process(t, dir)
	assert.EqualValues(t, 27, p.Scrapes)
	assert.EqualValues(t, 4572, p.Samples)
	assert.Equal(t, plainSamples(t, testkit.Read(t, dir, "raw_prometheus.jsonl")), p.described())
}
