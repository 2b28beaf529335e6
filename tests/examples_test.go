//go:build integration || corpus

package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// exampleRows are the rows of a query of examples/queries.md, or of a table or a chart of the notebook.
type exampleRows [][]any

// of returns the rows that start with one of the runs.
func (rows exampleRows) of(runs ...string) exampleRows {
	return slices.DeleteFunc(slices.Clone(rows), func(cells []any) bool {
		name, _ := cells[0].(string)
		return !slices.Contains(runs, name)
	})
}

// text gives a line for each row, with the cells at the given places, or else all.
func (rows exampleRows) text(places ...int) (texts []string) {
	for _, cells := range rows {
		var chosen []any
		for place, cell := range cells {
			if len(places) == 0 || slices.Contains(places, place) {
				chosen = append(chosen, cell)
			}
		}
		texts = append(texts, exampleLine(chosen...))
	}
	return texts
}

// exampleLine rounds numbers to four digits, and writes null as a dash.
func exampleLine(cells ...any) string {
	var texts []string
	for _, cell := range cells {
		switch cell := cell.(type) {
		case nil:
			texts = append(texts, "-")
		case float64:
			texts = append(texts, fmt.Sprintf("%.4g", cell))
		default:
			texts = append(texts, fmt.Sprint(cell))
		}
	}
	return strings.Join(texts, " | ")
}

// runQueries runs every query on the runs in dir, and returns the rows by the query's heading.
func runQueries(t *testing.T, dir string) map[string]exampleRows {
	script := testkit.Root("tests", "testdata", "run_queries.py")
	printed := run(t, "env", "-C", dir, "python", script, testkit.Root("examples"))
	return testkit.Decode[map[string]exampleRows](t, printed)
}

// runNotebook executes the notebook on each directory of runs, and returns what testdata/notebook_probe.py finds after each.
// One kernel serves them all, since its start takes most of the time.
func runNotebook(t *testing.T, dirs ...string) (answers []map[string]exampleRows) {
	notebook := testkit.Decode[map[string]any](t, testkit.Read(t, testkit.Root("examples", "analysis.ipynb")))
	probe := testkit.Read(t, testkit.Root("tests", "testdata", "notebook_probe.py"))

	var cells []any
	for _, dir := range dirs {
		cells = append(cells, codeCell(fmt.Sprintf("%%reset -f\n%%env SRT_PROCESSED=%s", dir)))
		cells = append(cells, notebook["cells"].([]any)...)
		cells = append(cells, codeCell(probe))
	}
	notebook["cells"] = cells

	work := t.TempDir()
	path := testkit.Write(t, filepath.Join(work, "probed.ipynb"), testkit.JSON(t, notebook))
	found := filepath.Join(work, "found.jsonl")
	executed := run(t, "env", "SRT_PROBE="+found, "jupyter", "nbconvert", "--execute", "--to", "notebook", "--stdout", path)
	require.Contains(t, executed, `"image/png"`)
	require.NotContains(t, executed, `"stderr"`, "a cell gave a warning")

	for line := range strings.Lines(testkit.Read(t, found)) {
		answers = append(answers, testkit.Decode[map[string]exampleRows](t, line))
	}
	require.Len(t, answers, len(dirs))
	return answers
}

func codeCell(source string) map[string]any {
	return map[string]any{"cell_type": "code", "id": "added", "metadata": map[string]any{}, "source": source, "execution_count": nil, "outputs": []any{}}
}
