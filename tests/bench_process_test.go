//go:build bench

package tests

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func processing(dir, out string) []string { return []string{"srt-process", dir, "--out", out} }

func BenchmarkProcessing(b *testing.B) {
	dir := reference(b, false)
	capture := filepath.Join(dir, rawName)
	out := b.TempDir()
	released := filepath.Join(buildRelease(b, "511a7d8"), "srt-process")
	oneFrame := packedByZstd(b, dir)

	costs := inTurns(b,
		[]string{"md5sum", capture},
		[]string{"wc", "-l", capture},
		processing(dir, out),
		processing(oneFrame, b.TempDir()),
		processing(packedAsTheSidecar(b, dir), b.TempDir()),
		[]string{released, dir, "--out", b.TempDir()},
		[]string{released, oneFrame, "--out", b.TempDir()},
	)
	md5, wc := costs[0], costs[1]
	plain, fromZstd, fromSidecar := costs[2], costs[3], costs[4]
	plainThen, fromZstdThen := costs[5], costs[6]

	summary := testkit.Decode[schema.Summary](b, testkit.Read(b, out, "summary.json"))
	require.Len(b, summary.Windows, 10)
	heading(fmt.Sprintf("Processing %.0f MB with ten windows; md5sum takes %.2f s, and wc -l %.2f s", megabytes(b, capture), md5.wallS, wc.wallS))

	const beside = "%.2f s, with %.2f s of CPU; the first release %.2f"
	row(b, "Wall time against md5sum", "<= 0.6", plain.wallS/md5.wallS, beside, plain.wallS, plain.cpuS, plainThen.wallS/md5.wallS)
	row(b, "The same from zstd", "<= 0.8", fromZstd.wallS/md5.wallS, beside, fromZstd.wallS, fromZstd.cpuS, fromZstdThen.wallS/md5.wallS)
	row(b, "The same from --compress", "<= 0.8", fromSidecar.wallS/md5.wallS, "%.2f s", fromSidecar.wallS)
	row(b, "Wall time against the first release", "<= 1", plain.wallS/plainThen.wallS, "%.2f s", plainThen.wallS)

	importS := victoriaImport(b, dir, summary.Samples)
	row(b, "Times faster than VictoriaMetrics' import", ">= 6", importS/plain.wallS,
		"%.1f s for %d samples; the first release %.1f", importS, summary.Samples, importS/plainThen.wallS)
	row(b, "Peak memory, MB", "<= 150", plain.peakMB, "from zstd %.0f; the first release %.0f", fromZstd.peakMB, plainThen.peakMB)

	samples := filepath.Join(out, schema.SamplesTable)
	row(b, "Times smaller than the capture", ">= 100", megabytes(b, capture)/megabytes(b, samples), "%.1f MB", megabytes(b, samples))
	query := testkit.Decode[[]float64](b, run(b, "python", "testdata/query_time.py", samples, b.TempDir()))
	row(b, "One metric in DuckDB, against its own file", "<= 2", query[0]/query[1], "%.1f ms, %.1f ms", 1000*query[0], 1000*query[1])
}

func BenchmarkRestless(b *testing.B) {
	dir := reference(b, true)
	costs := inTurns(b, processing(dir, b.TempDir()), []string{"md5sum", filepath.Join(dir, rawName)})
	ours, md5 := costs[0], costs[1]

	heading("Processing when every value changes in every scrape")
	row(b, "Wall time against md5sum", "<= 1", ours.wallS/md5.wallS, "%.2f s and %.0f MB; %.2f s", ours.wallS, ours.peakMB, md5.wallS)
}

func BenchmarkLength(b *testing.B) {
	dir := reference(b, false)
	costs := inTurns(b, processing(tenTimes(b, dir), b.TempDir()), processing(dir, b.TempDir()))
	long, short := costs[0], costs[1]

	heading("Processing ten times the length")
	row(b, "Time", "<= 11", long.wallS/short.wallS, "%.1f s, %.2f s", long.wallS, short.wallS)
	row(b, "Peak memory", "<= 1.2", long.peakMB/short.peakMB, "%.0f MB, %.0f MB", long.peakMB, short.peakMB)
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
