//go:build integration

package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// exampleWindows are those of every made-up run, so their ids repeat. Each has 10 requests and 500 output tokens,
// which makes 50 and 100 tokens a second. Their bounds fall between two scrapes.
var exampleWindows = []powerkit.Window{{Concurrency: 4, From: 2.5, To: 12.5}, {Concurrency: 8, From: 27.5, To: 32.5}}

const exampleSeconds = 34

// The made-up runs that share a name are told apart by their folders.
const (
	estimatedRun = "twin (estimated)"
	powerlessRun = "twin (powerless)"
)

var madeUpRuns = []string{"measured", estimatedRun, powerlessRun}

// exampleCampaign returns a directory with these folders:
//
//	base            the run "measured", whose GPU draws 100 W
//	copy/deeper     the same run again
//	estimated       a run whose GPU draws 200 W, and whose power package is unfinished
//	powerless       a run without power
//	outage          a valid window whose metrics are not
//	first-release   tables that the first release wrote
//	sweep           testdata/sweep: a rate, repeats, a label, requests, and two windows that are not valid
func exampleCampaign(t *testing.T) string {
	out := t.TempDir()

	measured := powerkit.New(t, exampleSeconds, []powerkit.GPU{powerkit.Flickering(100)}, exampleWindows...).Seal().LogDir
	writeExampleCapture(t, measured, 1)
	writeExampleExporter(t, measured)
	for _, folder := range []string{"base", "copy/deeper"} {
		process(t, measured, "--tag", "name=measured", "--tag", "max_num_seqs=8", "--out", filepath.Join(out, folder))
	}

	estimated := powerkit.New(t, exampleSeconds, []powerkit.GPU{powerkit.Flickering(200)}, exampleWindows...).LogDir
	writeExampleCapture(t, estimated, 2)
	process(t, estimated, "--tag", "name=twin", "--out", filepath.Join(out, "estimated"))

	powerless := t.TempDir()
	for _, w := range exampleWindows {
		w.Write(t, powerless)
	}
	writeExampleCapture(t, powerless, 3)
	process(t, powerless, "--tag", "name=twin", "--out", filepath.Join(out, "powerless"))

	require.NoError(t, os.CopyFS(filepath.Join(out, "first-release"), os.DirFS(testkit.Root("testdata", "v1", "processed"))))
	process(t, testkit.Root("testdata", "511a7d8", "logs", "outage"), "--out", filepath.Join(out, "outage"))
	process(t, testkit.Root("testdata", "sweep"), "--out", filepath.Join(out, "sweep"))
	return out
}

// sparseExamples returns two directories of one run each, in which most tables are empty. One has only a client's result, and one only a capture.
// The first has its tables in a folder whose name a reader could take for a column.
func sparseExamples(t *testing.T) (onlyResult, onlyCapture string) {
	onlyResult = t.TempDir()
	exampleWindows[0].Write(t, onlyResult)
	process(t, onlyResult, "--tag", "name=result", "--out", filepath.Join(onlyResult, "point_id=wrong"))

	onlyCapture = t.TempDir()
	writeExampleCapture(t, onlyCapture, 1)
	process(t, onlyCapture, "--tag", "name=capture")
	return onlyResult, filepath.Join(onlyCapture, "processed")
}

// passedOverStages are the folders of stagesOfARun that are not read, each with the one that is.
var passedOverStages = []string{"1-one-window | 4-whole", "2-fewer-scrapes | 4-whole", "3-no-power | 4-whole", "5-copy | 4-whole"}

// stagesOfARun returns a directory with five folders of one run. Each of the first three falls short of the whole in one way.
func stagesOfARun(t *testing.T) string {
	out := t.TempDir()
	processInto := func(folder, logs string) {
		process(t, logs, "--tag", "name=staged", "--out", filepath.Join(out, folder))
	}
	withPower := func(windows ...powerkit.Window) string {
		logs := powerkit.New(t, exampleSeconds, []powerkit.GPU{powerkit.Flickering(100)}, windows...).Seal().LogDir
		writeExampleCapture(t, logs, 1)
		return logs
	}

	oneWindow := withPower(exampleWindows[0])
	writeExampleExporter(t, oneWindow) // more scrapes do not make up for a window
	processInto("1-one-window", oneWindow)

	logs := withPower(exampleWindows...)
	processInto("4-whole", logs)
	processInto("5-copy", logs)

	raw := filepath.Join(logs, "raw_prometheus.jsonl")
	records := slices.Collect(strings.Lines(testkit.Read(t, raw)))
	testkit.Write(t, raw, strings.Join(records[:len(records)-2], ""))
	processInto("2-fewer-scrapes", logs)

	powerless := t.TempDir()
	for _, w := range exampleWindows {
		w.Write(t, powerless)
	}
	writeExampleCapture(t, powerless, 1)
	processInto("3-no-power", powerless)
	return out
}

// writeExampleCapture writes the scrapes of two workers, which do a fifth and four fifths of each window's work at a steady pace.
// In run n, each holds n requests, and its cache is n tenths full. In run 3, a counter vanishes during the second window.
func writeExampleCapture(t *testing.T, dir string, n float64) {
	var records strings.Builder
	for second := range exampleSeconds + 1 {
		windowsDone := 0.0
		for _, w := range exampleWindows {
			windowsDone += min(max((float64(second)-w.From)/(w.To-w.From), 0), 1)
		}

		for index, share := range []float64{0.2, 0.8} {
			body := fmt.Sprintf(`vllm:request_success_total %v
vllm:generation_tokens_total %v
vllm:num_requests_running %v
vllm:kv_cache_usage_perc{engine="0"} %v
`, 10*share*windowsDone, 500*share*windowsDone, n, n/10)
			if n == 3 && second < 30 {
				body += "vllm:request_success_total{finished_reason=\"stop\"} 0\n"
			}

			worker := fmt.Sprint("agg-", index)
			r := schema.NewRecord(schema.Target{URL: "http://" + worker + "/metrics", Role: "agg", Worker: worker})
			r.TimestampNS = int64(powerkit.Epoch+second) * 1e9
			records.Write(r.AppendLine(nil, []byte(body)))
		}
	}
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), records.String())
}

// writeExampleExporter writes the scrapes of a GPU that warms from 40 °C by a degree a second, and loses 10 MHz of 1000 in each.
func writeExampleExporter(t *testing.T, dir string) {
	var records strings.Builder
	for second := range exampleSeconds + 1 {
		body := fmt.Sprintf(`DCGM_FI_DEV_GPU_TEMP{gpu="0",UUID="GPU-0"} %d
DCGM_FI_DEV_SM_CLOCK{gpu="0",UUID="GPU-0"} %d
`, 40+second, 1000-10*second)

		r := schema.NewRecord(schema.Target{URL: "http://n:9401/metrics", Role: "gpu", Worker: "gpu-n"})
		r.TimestampNS = int64(powerkit.Epoch+second) * 1e9
		records.Write(r.AppendLine(nil, []byte(body)))
	}
	testkit.Write(t, filepath.Join(dir, "raw_dcgm.jsonl"), records.String())
}

// sweepResult is what the client of testdata/sweep wrote for one window.
type sweepResult struct {
	DurationS    float64            `json:"duration_s"`
	OutputTokens float64            `json:"output_tokens"`
	LatencyMS    map[string]float64 `json:"latency_ms"`
}

func (r sweepResult) tokensPerS() float64 { return r.OutputTokens / r.DurationS }

func (r sweepResult) seconds(latency string) float64 { return r.LatencyMS[latency+"_ms"] / 1000 }

// sweepResults returns those of the valid windows: rate=5, c=2 twice, and c=2 cache=warm.
func sweepResults(t *testing.T) (rate, first, second, warm sweepResult) {
	read := func(id string) sweepResult {
		text := testkit.Read(t, testkit.Root("testdata", "sweep", "windows", id+".json"))
		return testkit.Decode[struct{ Result sweepResult }](t, text).Result
	}
	return read("result"), read("result-2"), read("result-3"), read("result-4")
}

// sweepWaitsS returns the times to the first token that the client recorded in those windows, from the shortest.
func sweepWaitsS(t *testing.T, ids ...string) (waitsS []float64) {
	for _, id := range ids {
		rows := strings.Fields(testkit.Read(t, testkit.Root("testdata", "sweep", "windows", id+".requests.csv")))
		for _, row := range rows[1:] {
			waitS, err := strconv.ParseFloat(strings.Split(row, ",")[1], 64)
			require.NoError(t, err)
			waitsS = append(waitsS, waitS)
		}
	}
	slices.Sort(waitsS)
	return waitsS
}
