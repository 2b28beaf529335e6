// Package powerkit writes synthetic power packages for tests.
package powerkit

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/dcgm/audit"
	"srtscope/internal/testkit"
	"srtscope/schema"
)

// Epoch is the Unix time from which a package counts its seconds.
const Epoch = 1_800_000_000

// GPU is a GPU of host "n", with a reading each second.
type GPU struct {
	Roles []string
	Watts func(second int) float64 // negative for no reading
}

// Steady returns a GPU of constant power.
func Steady(role string, watts float64) GPU {
	return GPU{[]string{role}, func(int) float64 { return watts }}
}

// Flickering is a GPU of the role agg whose readings are not stale, and whose mean between any two of them is watts.
func Flickering(watts float64) GPU {
	return GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return watts - 1 + float64(second%2*2) }}
}

// Window is a completed window, whose client served 10 requests of 100 input and 50 output tokens.
type Window struct {
	Concurrency int
	From, To    float64
}

// Package is a package being built.
type Package struct {
	t        testing.TB
	LogDir   string
	Manifest schema.Manifest
}

// New writes a package with readings from second 0 to seconds. Its manifest is not final yet.
func New(t testing.TB, seconds int, gpus []GPU, windows ...Window) *Package {
	p := &Package{t: t, LogDir: t.TempDir(), Manifest: schema.Manifest{
		Version:         1,
		Producer:        schema.Producer,
		ProducerVersion: "test",
		SourceMetric:    schema.PowerMetric,
		Unit:            "W",
		PowerScope:      schema.PowerScope,
		TimestampSource: schema.ClockSource,
		JobID:           "1",
		RunName:         "synthetic",
		IntervalS:       1,
		TimeoutS:        1,
		StartedUnix:     Epoch,
		Status:          schema.StatusRunning,
		ScrapeCount:     int64(seconds + 1),
		Exporter:        schema.Exporter{Image: "none", Port: 9401, Command: "none"},
		ReasonCodes:     []string{},
	}}

	for index, g := range gpus {
		d := schema.ExpectedDevice{Host: "n", Index: index}
		for _, role := range g.Roles {
			d.Assignments = append(d.Assignments, schema.Assignment{Role: role})
		}
		p.Manifest.ExpectedDevices = append(p.Manifest.ExpectedDevices, d)
	}
	for _, w := range windows {
		expected := schema.ExpectedWindow{BenchmarkType: "custom", Concurrency: w.Concurrency}
		p.Manifest.ExpectedWindows = append(p.Manifest.ExpectedWindows, expected)
		w.Write(t, p.LogDir)
	}

	testkit.Write(t, p.Path("power/manifest.json"), testkit.JSON(t, p.Manifest))
	writeSamples(t, p.Path("power/samples.csv"), seconds, gpus)
	return p
}

func writeSamples(t testing.TB, path string, seconds int, gpus []GPU) {
	file, err := os.Create(path)
	require.NoError(t, err)

	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "schema_version,timestamp_unix,scrape_seq,hostname,gpu_index,gpu_uuid,power_w")
	for second := range seconds + 1 {
		for index, g := range gpus {
			if watts := g.Watts(second); watts >= 0 {
				fmt.Fprintf(out, "1,%d,%d,n,%d,GPU-%[3]d,%v\n", Epoch+second, second, index, watts)
			}
		}
	}

	require.NoError(t, out.Flush())
	require.NoError(t, file.Close())
}

// Write writes the window and its result into a log directory.
func (w Window) Write(t testing.TB, logDir string) {
	name := fmt.Sprintf("c%d.json", w.Concurrency)
	bounds := fmt.Sprintf(`"benchmark_start_time_unix":%f,"benchmark_end_time_unix":%f,"duration":%v`, Epoch+w.From, Epoch+w.To, w.To-w.From)
	testkit.Write(t, filepath.Join(logDir, "results", name),
		fmt.Sprintf(`{"max_concurrency":%d,%s,"completed":10,"total_input_tokens":1000,"total_output_tokens":500}`, w.Concurrency, bounds))
	testkit.Write(t, filepath.Join(logDir, "power", "windows", name), fmt.Sprintf(
		`{"schema_version":1,"benchmark_type":"custom","result_path":"results/%s","concurrency":%d,%s,`+
			`"clock_source":"head_node_unix_clock","status":"completed","reason":null}`,
		name, w.Concurrency, bounds))
}

// Path returns a path in the log directory.
func (p *Package) Path(name string) string { return filepath.Join(p.LogDir, name) }

// Edit replaces the first old in a file.
func (p *Package) Edit(name, old, replacement string) *Package {
	text := testkit.Read(p.t, p.Path(name))
	require.Contains(p.t, text, old)
	testkit.Write(p.t, p.Path(name), strings.Replace(text, old, replacement, 1))
	return p
}

// Seal makes the manifest final, with the status complete unless another was set.
func (p *Package) Seal() *Package {
	m := &p.Manifest
	m.StoppedUnix = new(float64(Epoch + m.ScrapeCount))
	if !m.Final() {
		m.Status = schema.StatusComplete
	}
	audit.Seal(p.Path("power"), p.LogDir, m)
	testkit.Write(p.t, p.Path("power/manifest.json"), testkit.JSON(p.t, m))
	return p
}
