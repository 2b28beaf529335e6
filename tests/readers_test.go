//go:build integration

package tests

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func requireSameTotals(t *testing.T, readers ...string) {
	out := t.TempDir()
	run(t, append([]string{"srt-process", "--out", out}, campaign(t)...)...)
	totals := testkit.Decode[map[string]map[string][]float64](t, run(t, append([]string{"python", "testdata/totals.py", out}, readers...)...))
	figures := totalOfFigures(t, out)
	for _, reader := range readers {
		assert.InEpsilonSlice(t, figures, totals[reader]["figures"], 1e-12, reader)
		delete(totals[reader], "figures")
		assert.Equal(t, map[string][]float64{
			"samples": {96, 96, (10+20+30)*120 + (1+2+3)*16}, "series": {6, 6, 3}, "scrapes": {48, 48, 96}, "signals": {48, 45, (10 + 20 + 30) * 15},
			"power": {32, 32, 3200}, "workers": {2, 2, 2000}, "windows": {2, 2, 2000}, "gpus": {0, 0, 0},
			"stats": {4, 2, (10 + 20) * 10},
		}, totals[reader], reader)
	}
}

// totalOfFigures is what parquet-go finds in figures.parquet, whose rows grow with the table of figures.
func totalOfFigures(t *testing.T, out string) []float64 {
	var rows, values, sum float64
	for _, path := range testkit.Glob(t, out, "*", "figures.parquet") {
		for _, row := range testkit.Rows[schema.FigureRow](t, path) {
			rows++
			if row.Value != nil {
				values++
				sum += *row.Value
			}
		}
	}
	return []float64{rows, values, sum}
}

func TestIntegrationReadersSeeManyRunsAsOneDataSet(t *testing.T) {
	t.Parallel()
	requireSameTotals(t, "pyarrow", "pandas", "polars", "duckdb")
}

var fixture = testkit.Root("testdata", "v1")

func TestIntegrationArrowExportEqualsTheTables(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	process(t, fixture, "--out", dir)
	run(t, "sh", "-c", `srt-process export "$0" --format arrow | cat >"$1/all.arrow"`, fixture, dir)
	run(t, "env", "-C", dir, "python", "-c", `
import duckdb, polars, pyarrow.ipc
exported = pyarrow.ipc.open_file("all.arrow").read_all()
tables = duckdb.sql("select s.*, labels, endpoint_url from 'samples.parquet' s join 'series.parquet' using (series_id)").select(*exported.column_names)
assert sorted(map(repr, tables.to_arrow_table().to_pylist())) == sorted(map(repr, exported.to_pylist())) != []
assert polars.read_ipc("all.arrow")["value"].to_list() == exported["value"].to_pylist()`)
}

func TestIntegrationPrometheusReturnsTheValuesInOurParquet(t *testing.T) {
	t.Parallel()
	dir, address := t.TempDir(), freeAddress(t)
	summary, text, data := process(t, fixture, "--out", dir), filepath.Join(dir, "run.om"), filepath.Join(dir, "data")
	run(t, "srt-process", "export", fixture, "--format", "openmetrics", "-o", text)
	run(t, "promtool", "tsdb", "create-blocks-from", "openmetrics", text, data)
	start(t, "prometheus", "--config.file", testkit.Write(t, filepath.Join(dir, "empty.yaml"), ""), "--storage.tsdb.path", data,
		"--storage.tsdb.retention.time", "100y", "--web.listen-address", address)
	awaitOK(t, "http://"+address+"/-/ready")

	var want, got []string
	for _, row := range testkit.Rows[schema.SampleRow](t, dir, "samples.parquet") {
		want = append(want, fmt.Sprint(row.Metric, " ", row.Worker, " ", float64(row.TimestampNS/1e6)/1000, " ", row.Value))
	}
	answer := get(t, fmt.Sprintf("http://%s/api/v1/query?time=%d&query=%s", address, *summary.EndNS/1e9+1, url.QueryEscape(`{run_id!=""}[1h]`)))
	for _, series := range testkit.Decode[struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Values [][2]any
			}
		}
	}](t, answer).Data.Result {
		for _, v := range series.Values {
			got = append(got, fmt.Sprint(series.Metric["__name__"], " ", series.Metric["worker"], " ", v[0], " ", testkit.Decode[float64](t, v[1].(string))))
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	assert.Equal(t, want, got)
}
