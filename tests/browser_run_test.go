//go:build integration

package tests

import (
	"encoding/csv"
	"fmt"
	"image/png"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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

type evidenceLink struct {
	Window  int
	Subject string
}

func TestIntegrationEveryLinkOfAFindingLandsOnItsChart(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	screens := []screen{laptop, phone}

	landings := map[string]int{} // by the kind of chart
	for i, logs := range append(testkit.Glob(t, release("logs"), "*"), testkit.Root("testdata", "sweep")) {
		r := reportOn(t, logs)
		b.open(r.page(), screens[i%2])
		assert.Empty(t, probe[[]string](b, "spilled"), logs)

		links := probe[[]evidenceLink](b, "links")
		assertFindingsHaveLinks(t, r, links)
		for nth, link := range links {
			b.click(".claims .evidence", nth)
			landings[assertLanded(b, r, link)]++
		}
	}
	assert.ElementsMatch(t, []string{"timeline", "curve", "bars", "requests", "window"}, slices.Collect(maps.Keys(landings)))
	t.Log(landings)
}

func assertFindingsHaveLinks(t *testing.T, r reported, links []evidenceLink) {
	for _, finding := range r.Findings {
		leadsThere := func(link evidenceLink) bool {
			inWindow := finding.WindowID == nil || (link.Window >= 0 && assert.ObjectsAreEqual(finding.WindowID, r.Windows[link.Window].WindowID))
			namesIt := link.Subject != "" && strings.Contains(finding.Message, link.Subject)
			return inWindow && (finding.Worker == nil || namesIt)
		}
		assert.True(t, slices.ContainsFunc(links, leadsThere), "%s: %s", r.Name, finding.Message)
	}
}

// assertLanded returns the kind of what the link led to.
func assertLanded(b *browser, r reported, link evidenceLink) string {
	t := b.t
	target := b.chart(":target")
	where := fmt.Sprintf("%s: %s, %+v", r.Name, target.ID, link)
	require.True(t, target.InSight, where)

	kind, _, _ := strings.Cut(target.ID, "-")
	if kind == "window" {
		assert.Nil(t, r.Windows[link.Window].StartNS, "only a window that never ran has no chart: %s", where)
		return kind
	}

	assert.Greater(t, target.Ink, 20.0, where)
	switch kind {
	case "curve":
		assert.True(t, strings.HasPrefix(target.Readout, *r.Windows[link.Window].PointID+" ("), "%s: %s", where, target.Readout)
	case "bars", "requests":
		assert.Equal(t, link.Window, target.Window, where)
	default:
		assertTimelineShows(b, r, link, target, where)
		return "timeline"
	}
	return kind
}

func assertTimelineShows(b *browser, r reported, link evidenceLink, target chartState, where string) {
	t := b.t
	for _, label := range target.Front {
		assert.Contains(t, label, link.Subject, where)
	}
	if link.Window < 0 || r.Windows[link.Window].EndNS == nil {
		return
	}

	// It has the window, and to either side at most a tenth of it or a scrape, which the run's ends may shift to the other.
	w := r.Windows[link.Window]
	startUnix := probe[float64](b, "startUnix")
	fromS, toS := float64(*w.StartNS)/1e9-startUnix, float64(*w.EndNS)/1e9-startUnix
	const roundingS = 0.003
	assert.LessOrEqual(t, target.From, fromS+roundingS, where)
	assert.GreaterOrEqual(t, target.To, toS-roundingS, where)
	assert.LessOrEqual(t, target.To-target.From, toS-fromS+2*max(1, (toS-fromS)/10)+roundingS, where)
}

// cellFigures gives the figure of each column of numbers, and the factor from its unit.
var cellFigures = map[string]struct {
	name  string
	scale float64
}{
	"Succeeded": {"client_requests", 1}, "Failed": {"client_failed_requests", 1},
	"Output tokens/s": {"output_tokens_per_s", 1}, "Tokens/s per GPU": {"output_tokens_per_s_per_gpu", 1},
	"Tokens/s per user": {"interactivity_tokens_per_s", 1}, "E2E p50 (ms)": {"client_e2e_p50_s", 1000},
	"TTFT p50 (ms)": {"client_ttft_p50_s", 1000}, "TTFT p99 (ms)": {"client_ttft_p99_s", 1000},
	"TPOT p50 (ms)": {"client_tpot_p50_s", 1000}, "TPOT p99 (ms)": {"client_tpot_p99_s", 1000},
	"GPU power (W)": {"avg_total_gpu_power_w", 1}, "J per output token": {"joules_per_output_token", 1},
}

func parseTable(t *testing.T, text string, separator rune) (rows []map[string]string) {
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")))
	reader.Comma = separator
	records, err := reader.ReadAll() // it refuses a row with another count of fields than the header
	require.NoError(t, err)

	for _, record := range records[1:] {
		row := map[string]string{}
		for column, title := range records[0] {
			row[title] = record[column]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestIntegrationTheCellsEqualTheTables(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)

	grades := map[string]int{}
	for _, logs := range []string{testkit.Root("testdata", "sweep"), release("logs", "rough-sweep"), release("logs", "stray-traffic")} {
		r := reportOn(t, logs)
		b.open(r.page(), laptop)
		const buttons = ".table:has(#windows) button:not(.hidden-columns)"
		saved := parseTable(t, b.download(buttons+":last-of-type", ".csv"), ',')
		selected := parseTable(t, probe[string](b, "selectedText", "#windows"), '\t')
		b.click(buttons, 0)
		assert.Equal(t, saved, parseTable(t, probe[string](b, "clipboard"), '\t'))

		figures := testkit.Rows[schema.FigureRow](t, r.dir, "figures.parquet")
		require.Len(t, saved, len(r.Windows))
		for i, w := range r.Windows {
			assert.Equal(t, w.Name, saved[i]["Window"])
			assert.Equal(t, w.Valid, selected[i]["Status"] == "valid")
			assertRowEqualsFigures(t, saved[i], selected[i], figuresOf(w, figures))
			grades[saved[i]["J per output token, grade"]]++
		}
	}
	assert.ElementsMatch(t, []string{"", "measured", "estimated", "invalid"}, slices.Collect(maps.Keys(grades)))
}

// figuresOf returns the deployment's, by name.
func figuresOf(w schema.WindowRow, all []schema.FigureRow) map[string]schema.FigureRow {
	figures := map[string]schema.FigureRow{}
	for _, row := range all {
		if w.WindowID != nil && *row.WindowID == *w.WindowID && row.Worker == nil {
			figures[row.Figure] = row
		}
	}
	return figures
}

func assertRowEqualsFigures(t *testing.T, saved, shown map[string]string, figures map[string]schema.FigureRow) {
	assertNumber := func(want float64, text string, precision float64) {
		got, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		assert.InDelta(t, want, got, precision*math.Abs(want))
	}

	for title, column := range cellFigures {
		figure, isKnown := figures[column.name]
		if !isKnown {
			assert.Empty(t, saved[title], title)
			continue
		}
		assertNumber(column.scale**figure.Value, saved[title], 1e-11)
		assertNumber(column.scale**figure.Value, shown[title], 0.005)
	}

	energy := figures["joules_per_output_token"]
	assert.Equal(t, energy.Grade, saved["J per output token, grade"])
	if energy.Low != nil {
		assertNumber(*energy.Low, saved["J per output token, low"], 1e-6)
		assertNumber(*energy.High, saved["J per output token, high"], 1e-6)
	}
}

func TestIntegrationATimelineZoomsByMouseKeysAndTouch(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	page := reportOn(t, release("logs", "outage")).page()
	const chart, other = "#decode-running", "#gpu-power"
	length := func() float64 {
		own, others := b.chart(chart), b.chart(other)
		assert.Equal(t, []float64{own.From, own.To}, []float64{others.From, others.To}, "all show the same time")
		return own.To - own.From
	}

	b.open(page, laptop)
	whole := length()
	area := b.reveal(chart+" .u-over", 0)
	x, y := area.middle()
	b.drag(x, x+5, y)
	assert.Equal(t, whole, length(), "a click that slips is no drag")
	b.drag(x, x+area.Width/4, y)
	assert.InEpsilon(t, whole/4, length(), 0.02)

	b.press("0", "+")
	assert.InEpsilon(t, whole/2, length(), 1e-6)
	b.press("-")
	assert.InEpsilon(t, whole, length(), 1e-6)

	b.open(page, phone)
	area = b.reveal(chart+" .u-over", 0)
	x, y = area.middle()
	b.touch(y, []float64{x - 30, x + 30}, []float64{x - 60, x + 60})
	assert.InEpsilon(t, whole/2, length(), 0.05)
	b.touch(y, []float64{x}, []float64{x - area.Width/2 + 1})
	assert.InEpsilon(t, whole/4, length(), 0.05)
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationReadoutsAreWholeAndOfOneWorker(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	b.open(reportOn(t, release("logs", "outage")).page(), phone)

	probe[any](b, "focus", "#decode-kv .u-over")
	b.press("ArrowRight")
	assert.Regexp(t, `^\d\d:\d\d:\d\d\.\d UTC, [\d.]+ s into c=32\ndecode-0: [\d.]+ · decode-1: unknown$`, b.chart("#decode-kv").Readout)
	assert.Contains(t, b.chart("#gpu-power").Readout, "(decode-0): ")
	b.press("ArrowDown")
	assert.Contains(t, b.chart("#gpu-power").Readout, "(decode-1): ")
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationEveryPointOfACurveCanBeReadAndSaved(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	r := reportOn(t, release("logs", "healthy"))
	b.open(r.page(), laptop)

	var want []string
	for _, w := range r.Windows {
		want = append(want, fmt.Sprintf("%s (1 repeat): %.6g output tokens/s; %.6g J per output token", w.Name, *w.OutputTokensPerS, *w.JoulesPerOutputToken))
	}

	const curve = "#curve-energy"
	area := b.reveal(curve+" .u-over", 0)
	var byKeys []string
	probe[any](b, "focus", curve+" .u-over")
	for range want {
		b.press("ArrowRight")
		first, _, _ := strings.Cut(b.chart(curve).Readout, "\n")
		byKeys = append(byKeys, first)
	}
	assert.ElementsMatch(t, want, byKeys)

	for i, point := range b.chart(curve).Points {
		b.mouse("mouseMoved", area.X+point[1], area.Y+point[2])
		assert.Contains(t, b.chart(curve).Readout, byKeys[i])
	}

	picture, err := png.DecodeConfig(strings.NewReader(b.download(curve+" .save", ".png")))
	require.NoError(t, err)
	assert.Greater(t, float64(picture.Width), area.Width)
	assert.Greater(t, float64(picture.Height), area.Height)
}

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
