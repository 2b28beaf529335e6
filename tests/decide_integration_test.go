//go:build integration

package tests

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// sciPy takes pairs of samples, and prints for each both means with their intervals, and then the p-value.
const sciPy = `
import json, sys
from scipy import stats
def described(x): return [stats.tmean(x), *stats.t.interval(0.95, len(x) - 1, stats.tmean(x), stats.sem(x))]
print(json.dumps([described(a) + described(b) + [stats.ttest_ind(a, b, equal_var=False).pvalue] for a, b in json.loads(sys.argv[1])]))
`

func TestIntegrationMeansIntervalsAndPValuesEqualSciPys(t *testing.T) {
	t.Parallel()
	const points = 40
	random := rand.New(rand.NewPCG(5, 6))
	dirs := []string{t.TempDir(), t.TempDir()}

	samples := make([][2][]float64, points)
	for point := range samples {
		for side, dir := range dirs {
			spread := 0.1 + 100*random.Float64()*random.Float64()
			for repeat := range 2 + random.IntN(9) {
				tokensPerS := 1000 + float64(side*point) + spread*random.NormFloat64()
				samples[point][side] = append(samples[point][side], tokensPerS)

				const result = `{"max_concurrency":%d,"duration":%v,"completed":100,"total_input_tokens":100,"total_output_tokens":10000}`
				testkit.Write(t, filepath.Join(dir, fmt.Sprintf("%d-%d.json", point, repeat)), fmt.Sprintf(result, point+1, 10000/tokensPerS))
			}
		}
	}

	want := testkit.Decode[[][]float64](t, run(t, "python", "-c", sciPy, testkit.JSON(t, samples)))
	changes := testkit.Decode[schema.Comparison](t, run(t, "srt-process", "compare", dirs[0], dirs[1], "--json")).Changes
	require.Len(t, changes, points)
	for i, c := range changes {
		got := []float64{*c.Base.Mean, *c.Base.Low, *c.Base.High, *c.Other.Mean, *c.Other.Low, *c.Other.High, *c.PValue}
		assert.InEpsilonSlice(t, want[i], got, 1e-9, c.Name)
		assert.Equal(t, want[i][6] >= 0.05, c.Verdict == "within_noise", c.Name)
	}
}

func TestIntegrationNamesStayTextInMarkdown(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	makeRun(t, dir, 1, 100, madeWindow{4, 200, 1, 1})
	const name = "a|b <i>c</i> *d* _e_ `f` ~~g~~ [h](i) http://j &amp; \\"

	markdown := testkit.Write(t, filepath.Join(t.TempDir(), "best.md"), run(t, "srt-process", "best", name+"="+dir, "--markdown"))
	page := run(t, "pandoc", "--from", "gfm", "--to", "html", "--wrap", "none", markdown)

	escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(name)
	assert.Contains(t, page, "<td>"+escaped+" at c=4</td>")
	assert.Contains(t, page, "<strong>Choose "+escaped+" at c=4")
}
