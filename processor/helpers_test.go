package processor

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// epoch is the time from which tests count their seconds.
const epoch = powerkit.Epoch

func ns(seconds float64) int64 { return epoch*1e9 + int64(seconds*1e9) }

// scrape is a record of ours. The worker's name, such as decode-1, gives its role and host.
func scrape(seconds float64, worker, body string) string {
	role, _, _ := strings.Cut(worker, "-")
	r := schema.NewRecord(schema.Target{URL: "http://" + worker + ":1/metrics", Role: role, Worker: worker, Host: worker})
	r.TimestampNS = ns(seconds)
	return string(r.AppendLine(nil, []byte(body)))
}

// foreignScrape is a record as srt-slurm writes it.
func foreignScrape(t *testing.T, seconds float64, url, role, body string) string {
	return testkit.JSON(t, map[string]any{"timestamp_ns": ns(seconds), "endpoint_url": url, "role": role, "worker_id": nil, "text": body})
}

func failure(seconds float64, worker, message string) string {
	line := scrape(seconds, worker, "")
	return strings.Replace(line, `"text":""`, `"error":"`+message+`"`, 1)
}

// files is the content of a log directory, by path.
type files map[string]string

func (fs files) write(t *testing.T) string { return fs.writeInto(t, t.TempDir()) }

func (fs files) writeInto(t *testing.T, dir string) string {
	for name, content := range fs {
		testkit.Write(t, filepath.Join(dir, name), content)
	}
	return dir
}

func raw(records ...string) files { return files{"raw_prometheus.jsonl": strings.Join(records, "")} }

// processed is the outcome of Process.
type processed struct {
	*schema.Summary
	t   *testing.T
	out string
}

func process(t *testing.T, dir string) processed { return processInput(t, Input{Dir: dir}) }

func processInput(t *testing.T, in Input) processed {
	t.Helper()
	out := t.TempDir()
	summary, err := Process(t.Context(), in, out)
	require.NoError(t, err)
	return processed{summary, t, out}
}

func (p processed) samples() []schema.SampleRow {
	return testkit.Rows[schema.SampleRow](p.t, p.out, "samples.parquet")
}

func (p processed) series() []schema.SeriesRow {
	return testkit.Rows[schema.SeriesRow](p.t, p.out, "series.parquet")
}

func (p processed) scrapes() []schema.ScrapeRow {
	return testkit.Rows[schema.ScrapeRow](p.t, p.out, "scrapes.parquet")
}

func (p processed) warnings() string { return strings.Join(p.Warnings, "\n") }

func values(rows []schema.SampleRow) (list []float64) {
	for _, r := range rows {
		list = append(list, r.Value)
	}
	return list
}

func (p processed) signals() []schema.SignalRow {
	return testkit.Rows[schema.SignalRow](p.t, p.out, "signals.parquet")
}

func (p processed) workers() map[string]schema.WorkerRow {
	rows := map[string]schema.WorkerRow{}
	for _, row := range testkit.Rows[schema.WorkerRow](p.t, p.out, "workers.parquet") {
		rows[row.Worker] = row
	}
	return rows
}

// found lists the findings as "code worker". It leaves out few_requests, which most tests' windows have.
func (p processed) found() (list []string) {
	for _, f := range p.Findings {
		if f.Code != "few_requests" {
			list = append(list, strings.TrimSpace(f.Code+" "+*cmp.Or(f.Worker, new(""))))
		}
	}
	return list
}

// shown prints figures to six digits, with - for null.
func shown(figures ...*float64) string {
	texts := make([]string, len(figures))
	for i, f := range figures {
		if texts[i] = "-"; f != nil {
			texts[i] = strconv.FormatFloat(*f, 'g', 6, 64)
		}
	}
	return strings.Join(texts, " ")
}

// every returns a record of each worker for each second up to last. An empty body is no record.
func every(last int, bodies map[string]func(second int) string) string {
	var records strings.Builder
	for second := range last + 1 {
		for _, worker := range slices.Sorted(maps.Keys(bodies)) {
			if body := bodies[worker](second); body != "" {
				records.WriteString(scrape(float64(second), worker, body))
			}
		}
	}
	return records.String()
}

// rising returns bodies in which each metric grows by its rate each second.
func rising(rates map[string]float64) func(int) string {
	return func(second int) (body string) {
		for _, name := range slices.Sorted(maps.Keys(rates)) {
			body += fmt.Sprintln(name, rates[name]*float64(second))
		}
		return body
	}
}

// inWindow processes a log directory with one window of concurrency 4, from 2.5 s to 12.5 s, and no power.
func inWindow(t *testing.T, fs files) (processed, schema.WindowRow) {
	dir := fs.write(t)
	powerkit.Window{Concurrency: 4, From: 2.5, To: 12.5}.Write(t, dir)
	p := process(t, dir)
	return p, p.Windows[0]
}

// withGPU gives a worker one GPU, whose exporter sends the same readings each second up to last.
func (fs files) withGPU(t *testing.T, worker string, last int, readings map[string]float64) files {
	role, _, _ := strings.Cut(worker, "-")
	plan := schema.Plan{GPUs: []schema.GPU{{Host: "gpu-n", Role: role, Worker: worker}}}
	fs["capture.json"] = testkit.JSON(t, schema.Capture{Plan: plan, StoppedNS: new(ns(float64(last)))})

	body := ""
	for name, value := range readings {
		body += fmt.Sprintf("%s{gpu=\"0\",UUID=\"GPU-0\"} %v\n", name, value)
	}
	fs["raw_dcgm.jsonl"] = every(last, bodies{"gpu-n": func(int) string { return body }})
	return fs
}
