//go:build integration

package tests

import (
	"encoding/csv"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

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

func parseCell(t *testing.T, text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return number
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
		assert.InDelta(t, want, parseCell(t, text), precision*math.Abs(want))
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
