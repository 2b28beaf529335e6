//go:build corpus

package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

// The sample is one scrape. Its package is made to rise by 100 J a second, and its core by 70.
func TestCorpusNodeExportersRAPL(t *testing.T) {
	sample := testkit.Read(t, testkit.Corpus(t, "samples", "power", "node-exporter-rapl.prom"))
	p := oneHost(func(second int) string {
		rising := strings.NewReplacer(" 240422.", fmt.Sprintf(" %d.", 240422+100*second), " 118821.", fmt.Sprintf(" %d.", 118821+70*second))
		return rising.Replace(sample)
	}).process(t)

	assert.Equal(t, "2000 measured", p.graded("cpu_energy_j"))
	assert.Subset(t, values(p.samples()), []float64{118821.284256, 240422.366267})
	assert.Empty(t, p.Warnings)
}
