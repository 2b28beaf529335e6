package tests

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func openTable(t *testing.T, path string) *parquet.File {
	data := strings.NewReader(testkit.Read(t, path))
	file, err := parquet.OpenFile(data, data.Size())
	require.NoError(t, err)

	version, _ := file.Lookup(schema.TablesVersionKey)
	require.NotEmpty(t, version, path)
	return file
}

// columns lists a table's columns as "name type", and says which may be null.
func columns(t *testing.T, path string) (list []string) {
	for _, field := range openTable(t, path).Schema().Fields() {
		column := field.Name() + " " + field.Type().String()
		if field.Optional() {
			column += " or null"
		}
		list = append(list, column)
	}
	return list
}

// textColumn is a column of a table, with each cell as text. A map gives two: its keys and its values.
type textColumn struct {
	name  string
	cells []string
}

// readColumns reads a table by its own schema, and with none of our types.
func readColumns(t *testing.T, path string) []textColumn {
	file := openTable(t, path)
	var table []textColumn
	for _, leaf := range file.Schema().Columns() {
		table = append(table, textColumn{name: strings.TrimSuffix(strings.Join(leaf, "."), ".list.element")})
	}

	reader := parquet.NewGenericReader[any](file)
	defer reader.Close()
	for rows := make([]parquet.Row, 1); ; {
		count, err := reader.ReadRows(rows)
		if count == 0 && errors.Is(err, io.EOF) {
			return table
		}
		require.Equal(t, 1, count, err)
		rows[0].Range(func(index int, values []parquet.Value) bool {
			table[index].cells = append(table[index].cells, cellText(values))
			return true
		})
	}
}

func cellText(values []parquet.Value) string {
	var texts []string
	for _, value := range values {
		switch {
		case value.IsNull():
			texts = append(texts, "-")
		case value.Kind() == parquet.Double:
			texts = append(texts, strconv.FormatFloat(value.Double(), 'g', -1, 64))
		default:
			texts = append(texts, value.String())
		}
	}
	return strings.Join(texts, ",")
}

// tableText shows a table. Columns that the first release lacked stand apart,
// so that a new column only adds lines to a golden file.
func tableText(t *testing.T, path string) string {
	name := filepath.Base(path)
	table := readColumns(t, path)
	released, added := table, []textColumn(nil)
	if then := release("processed", "healthy", name); fileExists(then) {
		count := len(openTable(t, then).Schema().Columns())
		released, added = table[:count], table[count:]
	}

	layout := byRow
	switch name {
	case "windows.parquet", "workers.parquet":
		layout = byColumn
	case "samples.parquet", "series.parquet", "stats.parquet":
		layout = digested
	}
	text := fmt.Sprintf("## %s, %d rows\n\n%s\n", name, len(table[0].cells), layout(released))
	if len(added) > 0 {
		text += fmt.Sprintf("## %s, added columns\n\n%s\n", name, layout(added))
	}
	return text
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// byColumn gives a line to each column of a wide table.
func byColumn(table []textColumn) (text string) {
	for _, column := range table {
		text += fmt.Sprintf("%-40s %s\n", column.name, strings.Join(column.cells, " | "))
	}
	return text
}

// byRow gives a line to each row. A column with one value throughout stands once, above them.
func byRow(table []textColumn) string {
	var text strings.Builder
	lines := make([][]string, 1+len(table[0].cells))
	for _, column := range table {
		if len(slices.Compact(slices.Clone(column.cells))) == 1 {
			fmt.Fprintf(&text, "%s: %s in every row\n", column.name, column.cells[0])
			continue
		}
		for i, cell := range append([]string{column.name}, column.cells...) {
			lines[i] = append(lines[i], cell)
		}
	}

	for _, cells := range lines {
		if len(cells) > 0 {
			text.WriteString(strings.Join(cells, "\t") + "\n")
		}
	}
	return text.String()
}

// digested shows a long table's first cells, and a digest of all, for each column.
func digested(table []textColumn) (text string) {
	const shown = 3
	for _, column := range table {
		digest := sha256.Sum256([]byte(strings.Join(column.cells, "\n")))
		first := column.cells[:min(shown, len(column.cells))]
		text += fmt.Sprintf("%-24s sha256:%x %s | …\n", column.name, digest[:8], strings.Join(first, " | "))
	}
	return text
}
