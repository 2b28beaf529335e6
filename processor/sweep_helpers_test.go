package processor

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/powerwindow"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/internal/window"
	"srtscope/schema"
)

// result is what a client writes, by vLLM's keys.
type result map[string]any

// lasting is a run without bounds, of 10 requests with 100 input and 50 output tokens.
func lasting(seconds float64) result {
	return result{
		"model_id": "m", "duration": seconds, "request_rate": "inf",
		"completed": 10, "failed": 0, "total_input_tokens": 1000, "total_output_tokens": 500,
	}
}

// between is such a run with wall-clock bounds.
func between(from, to float64) result {
	return lasting(to - from).with(result{"benchmark_start_time_unix": epoch + from, "benchmark_end_time_unix": epoch + to})
}

func (r result) with(changes result) result {
	changed := maps.Clone(r)
	maps.Copy(changed, changes)
	return changed
}

func (r result) concurrency(n int) result { return r.with(result{"max_concurrency": n}) }

func (r result) rate(perS float64) result { return r.with(result{"request_rate": perS}) }

// call is one of `srt-capture window`, whose command lives from one second to another.
type call struct {
	from, to    float64
	concurrency int
	labels      map[string]string
	command     string
	result      result // nil if the client fails
}

// around is a call whose command outlives the bounds of its result by a tenth of a second each way.
func around(r result) call {
	return call{from: r["benchmark_start_time_unix"].(float64) - epoch - 0.1, to: r["benchmark_end_time_unix"].(float64) - epoch + 0.1, result: r}
}

func (c call) withCache(state string) call {
	c.labels = map[string]string{"cache": state}
	return c
}

// record makes the calls in a log directory. All write to the same result file.
func record(t *testing.T, logDir string, calls ...call) {
	path := filepath.Join(logDir, "results", "r.json")
	for _, c := range calls {
		synctest.Test(t, func(t *testing.T) {
			recorder := window.Recorder{LogDir: logDir, Concurrency: c.concurrency, Labels: c.labels, ResultFile: path, Zone: time.UTC}
			recorder.Package = &powerwindow.Writer{Dir: filepath.Join(logDir, "power", "windows"), ResultFile: path}
			recorder.CommandDigest = c.command

			sleepUntil(c.from)
			require.NoError(t, recorder.Begin())
			sleepUntil(c.to)

			var err error
			if c.result == nil {
				_, err = recorder.Fail("the client exited with status 1")
			} else {
				writeResult(t, path, c.result, c.to)
				_, err = recorder.Complete()
			}
			require.NoError(t, err)
		})
	}
}

// swept returns a log directory with a minute of readings at 200 W, and the windows of the calls.
func swept(t *testing.T, calls ...call) *powerkit.Package {
	return sweptWith(t, powerkit.Flickering(200), calls...)
}

func sweptWith(t *testing.T, gpu powerkit.GPU, calls ...call) *powerkit.Package {
	pkg := powerkit.New(t, 60, []powerkit.GPU{gpu})
	record(t, pkg.LogDir, calls...)

	// A sidecar that was given no list expects the windows that it finds.
	files, err := filepath.Glob(pkg.Path("power/windows/*.json"))
	require.NoError(t, err)
	for _, path := range files {
		pkg.Manifest.ExpectedWindows = append(pkg.Manifest.ExpectedWindows, readJSON[schema.Window](t, path).ExpectedWindow)
	}
	return pkg.Seal()
}

// byWindow lists something of each window, in their order.
func byWindow[T any](p processed, of func(schema.WindowRow) T) (list []T) {
	for _, w := range p.Windows {
		list = append(list, of(w))
	}
	return list
}

func (p processed) names() []string {
	return byWindow(p, func(w schema.WindowRow) string { return w.Name })
}

func (p processed) validity() []bool {
	return byWindow(p, func(w schema.WindowRow) bool { return w.Valid })
}

func (p processed) energyGrades() []string {
	return byWindow(p, func(w schema.WindowRow) string { return *w.EnergyGrade })
}

// figuresOf returns the deployment's figures in one window, by name.
func (p processed) figuresOf(w schema.WindowRow) map[string]schema.FigureRow {
	figures := map[string]schema.FigureRow{}
	for _, row := range testkit.Rows[schema.FigureRow](p.t, p.out, "figures.parquet") {
		if row.Worker == nil && *row.WindowID == *w.WindowID {
			figures[row.Figure] = row
		}
	}
	return figures
}

// writeResult gives the file the time at which its client ended.
func writeResult(t *testing.T, path string, r result, second float64) {
	testkit.Write(t, path, testkit.JSON(t, r))
	saved := time.Unix(0, ns(second))
	require.NoError(t, os.Chtimes(path, saved, saved))
}

func readJSON[T any](t *testing.T, path string) (value T) {
	require.NoError(t, json.Unmarshal([]byte(testkit.Read(t, path)), &value))
	return value
}
