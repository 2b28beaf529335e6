//go:build bench

package tests

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const rawName = "raw_prometheus.jsonl"

func writeFile(b *testing.B, path string, fill func(*bufio.Writer)) {
	file, err := os.Create(path)
	require.NoError(b, err)
	out := bufio.NewWriterSize(file, 1<<20)
	fill(out)
	require.NoError(b, errors.Join(out.Flush(), file.Sync(), file.Close()))
}

// generate returns the directory that the variable names, else a generated one.
func generate(b *testing.B, variable string, s shape) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	dir, workers := b.TempDir(), make([]*synthetic, s.workers)
	var body, line []byte
	writeFile(b, filepath.Join(dir, rawName), func(out *bufio.Writer) {
		for i := range s.seconds * s.workers {
			n := i % s.workers
			if workers[n] == nil {
				workers[n] = newSynthetic(s, n)
			}
			r := schema.NewRecord(schema.Target{URL: fmt.Sprintf("http://simulated:%d/metrics", n), Role: "decode", Worker: fmt.Sprint("decode-", n)})
			r.TimestampNS, body = int64(powerkit.Epoch+i/s.workers)*1e9+workers[n].random.Int64N(3e7), workers[n].next(body[:0])
			line = r.AppendLine(line[:0], body)
			_, _ = out.Write(line)
		}
	})
	for _, w := range evenWindows(s.windows, s.seconds) {
		w.Write(b, dir)
	}
	return dir
}

func evenWindows(count, seconds int) (windows []powerkit.Window) {
	for i := range count {
		length := float64(seconds-2) / float64(count)
		windows = append(windows, powerkit.Window{Concurrency: i + 1, From: 1 + float64(i)*length, To: 1 + float64(i+1)*length})
	}
	return windows
}

func lines(b *testing.B, dir string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, err := os.Open(filepath.Join(dir, rawName))
		require.NoError(b, err)
		defer file.Close()
		scanner := bufio.NewScanner(file)
		scanner.Buffer(make([]byte, 1<<20), 1<<28)
		for scanner.Scan() && yield(scanner.Bytes()) { //nolint:revive // the condition does the work
		}
		require.NoError(b, scanner.Err())
	}
}

// tenTimes returns a capture that repeats the one in dir, later each time.
func tenTimes(b *testing.B, dir string, spanNS int64) string {
	long, stamp := b.TempDir(), regexp.MustCompile(`"timestamp_ns": ?(\d+)`)
	writeFile(b, filepath.Join(long, rawName), func(out *bufio.Writer) {
		for repeat := range int64(10) {
			for line := range lines(b, dir) {
				at := stamp.FindSubmatchIndex(line)
				fmt.Fprintf(out, "%s%d%s\n", line[:at[2]], testkit.Decode[int64](b, string(line[at[2]:at[3]]))+repeat*spanNS, line[at[3]:])
			}
		}
	})
	return long
}

func processing(dir, out string) []string { return []string{"srt-process", dir, "--out", out} }

func BenchmarkProcessing(b *testing.B) {
	reference := shape{workers: 8, engines: 4, seconds: 720}
	dir, out := generate(b, "SRT_BENCH_CAPTURE", reference), b.TempDir()
	heading(fmt.Sprintf("Processing %.0f MB", megabytes(b, dir, rawName)))
	costs := inTurns(b, processing(dir, out), []string{"md5sum", filepath.Join(dir, rawName)})
	ours := costs[0]
	row(b, "Wall time against md5sum", "<= 1.25", ours.wallS/costs[1].wallS, "%.2f s, %.2f s", ours.wallS, costs[1].wallS)

	reference.restless = true
	restless := generate(b, "SRT_BENCH_RESTLESS", reference)
	costs = inTurns(b, processing(restless, b.TempDir()), []string{"md5sum", filepath.Join(restless, rawName)})
	row(b, "The same when every value changes", "<= 2.5", costs[0].wallS/costs[1].wallS, "%.2f s, %.2f s", costs[0].wallS, costs[1].wallS)

	summary := testkit.Decode[schema.Summary](b, testkit.Read(b, out, "summary.json"))
	importS := victoriaImport(b, dir, summary.Samples)
	row(b, "Times faster than VictoriaMetrics' import", ">= 4", importS/ours.wallS, "%.1f s for %d samples", importS, summary.Samples)
	row(b, "Peak memory, MB", "<= 300", ours.peakMB, "")
	size := megabytes(b, out, "samples.parquet")
	row(b, "Times smaller than the capture", ">= 100", megabytes(b, dir, rawName)/size, "%.1f MB", size)
	query := testkit.Decode[[]float64](b, run(b, "python", "testdata/query_time.py", filepath.Join(out, "samples.parquet"), b.TempDir()))
	row(b, "One metric in DuckDB, against its own file", "<= 2", query[0]/query[1], "%.1f ms, %.1f ms", 1000*query[0], 1000*query[1])

	longDir := tenTimes(b, dir, *summary.EndNS-*summary.StartNS+1e9)
	run(b, "sync") // or writing it out competes with the runs
	costs = inTurns(b, processing(longDir, b.TempDir()), processing(dir, b.TempDir()))
	long, short := costs[0], costs[1]
	row(b, "At ten times the length: memory", "<= 1.2", long.peakMB/short.peakMB, "%.0f MB, %.0f MB", long.peakMB, short.peakMB)
	row(b, "At ten times the length: time", "<= 11", long.wallS/short.wallS, "%.1f s, %.2f s", long.wallS, short.wallS)
}

func BenchmarkAgainstTheRelease(b *testing.B) {
	dir := generate(b, "SRT_BENCH_CAPTURE", shape{workers: 8, engines: 4, seconds: 720, windows: 10})
	out := b.TempDir()
	released := []string{filepath.Join(buildRelease(b, "511a7d8"), "srt-process"), dir, "--out", b.TempDir()}
	costs := inTurns(b, processing(dir, out), released)
	now, then := costs[0], costs[1]

	windows := testkit.Decode[schema.Summary](b, testkit.Read(b, out, "summary.json")).Windows
	require.Len(b, windows, 10, "the capture needs ten windows")
	heading("Processing with ten windows")
	row(b, "Wall time against the first release", "<= 1.25", now.wallS/then.wallS,
		"%.2f s and %.0f MB; %.2f s and %.0f MB", now.wallS, now.peakMB, then.wallS, then.peakMB)
}

// buildRelease returns the folder of the programs as they were at a commit.
func buildRelease(b *testing.B, commit string) string {
	source, archive := b.TempDir(), filepath.Join(b.TempDir(), "source.tar")
	run(b, "git", "-C", testkit.Root(), "archive", "--output", archive, commit)
	run(b, "tar", "-C", source, "-xf", archive)
	run(b, "make", "-C", source, "static", "BIN=bin", "VERSION="+commit, "COMMIT="+commit)
	return filepath.Join(source, "bin")
}

// victoriaImport returns the seconds that VictoriaMetrics takes for the capture's samples, given as its own text format.
func victoriaImport(b *testing.B, dir string, samples int64) float64 {
	path, first, startMS := filepath.Join(b.TempDir(), "import.txt"), int64(0), time.Now().Add(-48*time.Hour).UnixMilli()
	writeFile(b, path, func(out *bufio.Writer) {
		for line := range lines(b, dir) {
			var r schema.Record
			require.NoError(b, json.Unmarshal(line, &r))
			first = cmp.Or(first, r.TimestampNS)
			instance, stamp := fmt.Sprintf("{instance=%q", r.EndpointURL), fmt.Sprintln("", startMS+(r.TimestampNS-first)/1e6)
			for sample := range strings.SplitSeq(*r.Text, "\n") {
				if at := strings.IndexAny(sample, "{ "); at > 0 && sample[0] != '#' {
					_, _ = out.WriteString(sample[:at] + instance + map[byte]string{'{': ",", ' ': "} "}[sample[at]] + sample[at+1:] + stamp)
				}
			}
		}
	})
	url := "http://" + freeAddress(b)
	server := start(b, "victoria-metrics", "-httpListenAddr", strings.TrimPrefix(url, "http://"), "-storageDataPath", b.TempDir())
	awaitOK(b, url+"/health")
	file, err := os.Open(path)
	require.NoError(b, err)
	began := time.Now()
	response, err := http.Post(url+"/api/v1/import/prometheus", "text/plain", file)
	require.NoError(b, err)
	require.NoError(b, response.Body.Close())
	seconds := time.Since(began).Seconds()
	eventually(b, "every sample is in", func() bool {
		return strings.Contains(get(b, url+"/metrics"), fmt.Sprintf(`vm_rows_inserted_total{type="prometheus"} %d`, samples))
	})
	require.NoError(b, server.Process.Kill())
	return seconds
}

func BenchmarkShapes(b *testing.B) {
	heading("Time for ten times as much, in awkward shapes")
	for _, c := range []struct {
		name         string
		small, large shape
	}{
		{"Series", shape{workers: 4, engines: 4, seconds: 100}, shape{workers: 4, engines: 40, seconds: 100}},
		{"Targets", shape{workers: 8, engines: 4, seconds: 50}, shape{workers: 80, engines: 4, seconds: 50}},
		{"Length, when a tenth of the series churn", shape{workers: 4, engines: 4, seconds: 50, churn: true}, shape{workers: 4, engines: 4, seconds: 500, churn: true}},
		{"Length, when lines change order", shape{workers: 4, engines: 4, seconds: 50, shuffle: true}, shape{workers: 4, engines: 4, seconds: 500, shuffle: true}},
		{"Length and windows, to 1000", shape{workers: 4, engines: 1, seconds: 300, windows: 100}, shape{workers: 4, engines: 1, seconds: 3000, windows: 1000}},
	} {
		costs := inTurns(b, processing(generate(b, "", c.small), b.TempDir()), processing(generate(b, "", c.large), b.TempDir()))
		row(b, c.name, "<= 11", costs[1].wallS/costs[0].wallS, "%.2f s, %.2f s and %.0f MB", costs[0].wallS, costs[1].wallS, costs[1].peakMB)
	}
}

func BenchmarkPower(b *testing.B) {
	heading("Auditing and integrating 96 GPUs")
	audit := func(seconds, windows int) []string {
		gpus := slices.Repeat([]powerkit.GPU{{Roles: []string{"agg"}, Watts: func(second int) float64 { return 400 + float64(second*7919%1000)/8 }}}, 96)
		return []string{"srt-process", "power", powerkit.New(b, seconds, gpus, evenWindows(windows, seconds)...).Seal().LogDir}
	}
	costs := inTurns(b, audit(3600, 1), audit(36000, 1), audit(36000, 1000))
	row(b, "Peak memory for ten hours, MB", "<= 300", max(costs[1].peakMB, costs[2].peakMB), "")
	row(b, "Time for ten hours against one", "<= 11", costs[1].wallS/costs[0].wallS, "%.2f s, %.2f s", costs[1].wallS, costs[0].wallS)
	row(b, "Time for 1000 windows against one", "<= 1.5", costs[2].wallS/costs[1].wallS, "%.2f s", costs[2].wallS)
}
