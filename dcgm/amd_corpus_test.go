//go:build corpus

package dcgm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestCorpusOldAMDExporter(t *testing.T) {
	m, readings := collect(t, testkit.Read(t, testkit.Corpus(t, "samples", "power", "amd-exporter-old.prom")), 0)
	assert.Equal(t, "0,6699c0a8-4200-4242-037f-f97e6cae0f09,41", readings)
	assert.Equal(t, "gpu_average_package_power", m.SourceMetric)
	assert.Equal(t, schema.StatusComplete, m.Status)
}
