//go:build integration

package tests

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// reported is a processed directory.
type reported struct {
	schema.Summary
	dir string
}

func (r reported) page() string { return filepath.Join(r.dir, "report.html") }

func reportOn(t *testing.T, logs string, flags ...string) reported {
	out := t.TempDir()
	return reported{process(t, logs, append(flags, "--out", out)...), out}
}

// chartState is what probes.chart gives.
type chartState struct {
	ID       string
	InSight  bool
	Ink      float64
	From, To float64
	Front    []string
	Points   [][3]float64 // each one's place in the data, and on the plot's area
	Window   int
	Readout  string
}

func (b *browser) chart(selector string) chartState { return probe[chartState](b, "chart", selector) }

// printed shows the page as on A4, within its margins.
func (b *browser) printed() {
	b.resize(screen{width: 703, height: 1030})
	b.call("Emulation.setEmulatedMedia", params{"media": "print", "features": []params{{"name": "prefers-color-scheme", "value": "dark"}}})
}

func TestIntegrationAPrintLosesNothing(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(reportOn(t, testkit.Root("testdata", "sweep")).page(), phone)
	assert.Equal(t, "rgb(20, 24, 31)", probe[string](b, "paper"))
	assert.Regexp(t, `^\d+ more columns →$`, probe[[]string](b, "texts", ".hidden-columns")[0])

	whole := b.chart("#decode-running")
	b.click(".evidence[href='#decode-running']", 0)
	require.NotEqual(t, whole.To-whole.From, b.chart("#decode-running").To-b.chart("#decode-running").From)

	b.printed()
	assert.Equal(t, []float64{whole.From, whole.To}, []float64{b.chart("#decode-running").From, b.chart("#decode-running").To})
	assert.Equal(t, "rgb(255, 255, 255)", probe[string](b, "paper"))
	assert.Zero(t, probe[int](b, "count", "details:not([open])"))
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationNamesAndErrorsStayText(t *testing.T) {
	t.Parallel()
	const markup = `</script><img src=x onerror="console.error(1)">`
	const formula = `=HYPERLINK("x"),` + markup
	dir := campaign(t)[0]
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.2.jsonl"), record(1, formula, vllmBody)+record(2, formula, vllmBody))
	result := testkit.Write(t, filepath.Join(dir, "failed.json"), testkit.JSON(t, params{
		"duration": 1, "completed": 0, "total_input_tokens": 0, "total_output_tokens": 0,
		"input_lens": []int{1}, "output_lens": []int{0}, "ttfts": []int{0}, "itls": [][]int{{}}, "errors": []string{markup},
	}))

	b := newBrowser(t)
	b.open(reportOn(t, dir, "--tag", "name="+markup, "--result", result).page(), phone)
	assert.Zero(t, probe[int](b, "count", "img"))
	assert.Equal(t, []string{markup}, probe[[]string](b, "texts", "h1"))
	assert.Contains(t, probe[[]string](b, "texts", "#legend-agg button"), "━"+formula)
	assert.Contains(t, probe[[]string](b, "texts", "#requests-note")[0], "the 1 that failed", "of an error, only its kind is stored")
	assert.Empty(t, probe[[]string](b, "spilled"))

	b.click("details:has(#targets) summary", 0)
	targets := parseTable(t, b.download(".table:has(#targets) button:last-of-type", ".csv"), ',')
	assert.True(t, slices.ContainsFunc(targets, func(row map[string]string) bool { return row["Worker"] == "'"+formula }), targets)
}

func TestIntegrationARunThatLacksSomethingHasAPageThatSaysSo(t *testing.T) {
	t.Parallel()
	onlyPower := filepath.Join(t.TempDir(), "logs")
	makeRun(t, onlyPower, 1, 100, madeWindow{8, 490, 200, 16})
	onlyResult := t.TempDir()
	testkit.Write(t, filepath.Join(onlyResult, "c4.json"), `{"duration":10,`+madeWindow{4, 100, 200, 16}.result()+`}`)

	b := newBrowser(t)
	for missing, r := range map[string]reported{
		"No windows were marked":   reportOn(t, campaign(t)[2]),
		"No metrics were captured": reportOn(t, onlyPower),
		"No power was measured":    reportOn(t, onlyResult, "--result", "*.json"),
	} {
		b.open(r.page(), phone)
		assert.Contains(t, probe[[]string](b, "texts", "#answers")[0], missing)
		assert.Empty(t, probe[[]string](b, "spilled"))
	}
}
