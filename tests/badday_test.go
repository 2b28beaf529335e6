package tests

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// wholeRecords counts the lines of a segment that are JSON, with none of our code.
func wholeRecords(t *testing.T, path string) (count int64) {
	data := []byte(testkit.Read(t, path))
	if strings.HasSuffix(path, ".zst") {
		decoder, err := zstd.NewReader(bytes.NewReader(data))
		require.NoError(t, err)
		defer decoder.Close()
		data, _ = io.ReadAll(decoder) // a killed stream has no end
	}
	for line := range bytes.Lines(data) {
		if json.Valid(line) {
			count++
		}
	}
	return count
}

func manySeries(count int) string {
	var body strings.Builder
	for i := range count {
		fmt.Fprintf(&body, "vllm:many{id=\"%d\"} %d\n", i, i)
	}
	return body.String()
}

func TestKilledAtFiftyMoments(t *testing.T) {
	t.Parallel()
	for _, compress := range []string{"--compress=false", "--compress=true"} {
		t.Run(compress, func(t *testing.T) {
			t.Parallel()
			dir, url, random := t.TempDir(), serveText(t, manySeries(6000)), rand.New(rand.NewPCG(5, 0))
			args := capture(url, dir, compress, "--interval", "500ms", "--target", "agg="+url+"?second")
			written := map[string]int64{}
			for range 50 {
				// Most kills fall into the start and the first writes; some come after a later tick.
				p := start(t, args...)
				time.Sleep(time.Duration(random.ExpFloat64() * float64(100*time.Millisecond)))
				require.NoError(t, p.Process.Kill())
				p.exits(-1)
				paths, _ := filepath.Glob(filepath.Join(dir, "raw_prometheus*"))
				for _, path := range paths {
					if _, seen := written[path]; !seen {
						written[path] = wholeRecords(t, path)
					}
				}
			}
			run(t, append(args, "--", "true")...)

			total := int64(0)
			for _, path := range testkit.Glob(t, dir, "raw_prometheus*") {
				count := wholeRecords(t, path)
				if before, killed := written[path]; killed {
					require.Equal(t, before, count, "a restart leaves %s alone", path)
				}
				total += count
			}
			summary := process(t, dir)
			assert.Greater(t, total, int64(4))
			assert.Equal(t, []int64{total, 6000 * total}, []int64{summary.Scrapes, summary.Samples})
		})
	}
}

func TestTwoSidecarsInOneDirectory(t *testing.T) {
	t.Parallel()
	var tokens atomic.Int64
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "vllm:generation_tokens_total", tokens.Add(10))
	})
	dir, power := t.TempDir(), append(twoNodes(t, 0), "--power")
	first := start(t, capture(url, dir, power...)...)
	awaitText(t, filepath.Join(dir, "power", "manifest.json"), `"running"`)
	second := start(t, capture(url, dir, append(power, sweep(t, dir, "1:2")...)...)...).exits(0)
	assert.Contains(t, second.stderr.String(), "another collector is writing the power package")
	require.NoError(t, first.Process.Signal(syscall.SIGTERM))
	first.exits(0)

	assert.True(t, process(t, dir).Power.PublicationValid)
	counted := 0.0
	for _, row := range table[schema.SignalRow](t, dir, "signals") {
		if row.InTotal && row.OutputTokens != nil {
			counted += *row.OutputTokens
		}
	}
	assert.EqualValues(t, tokens.Load()-10, counted, "each token counts once")
}

// capped runs a command with at most 1 GB of memory, in which the race detector cannot start.
func capped(args ...string) []string { return underLimit("-d 1000000", args...) }

func TestBadServersCostOnlyTheirOwnScrapes(t *testing.T) {
	t.Parallel()
	chunk := bytes.Repeat([]byte("#"), 1<<20)
	var bomb bytes.Buffer
	zipper := gzip.NewWriter(&bomb)
	_, _ = zipper.Write(chunk)
	require.NoError(t, zipper.Close())
	repeat := func(encoding string, data []byte, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			for i, err := 0, error(nil); i < 2000 && err == nil; i++ {
				_, err = w.Write(data)
				w.(http.Flusher).Flush()
				time.Sleep(pause)
			}
		}
	}
	var requests atomic.Int64
	servers := []struct {
		handler http.HandlerFunc
		error   string
	}{
		{repeat("", []byte("#"), 50*time.Millisecond), "--timeout"},
		{repeat("", chunk, 0), "--max-body"},
		{repeat("gzip", bomb.Bytes(), 0), "--max-body"},
		{func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a{x=\"\xff\xfe\"} 1\n\x00\xc3\n") }, ""},
		{func(w http.ResponseWriter, _ *http.Request) { // it restarts, and drops its connection
			w.Header().Set("Connection", "close")
			fmt.Fprintln(w, "vllm:generation_tokens_total", 1000/requests.Add(1))
		}, ""},
	}
	dir := t.TempDir()
	args := capture(serveText(t, vllmBody), dir, "--interval", "1h", "--timeout", "10s")
	for _, s := range servers {
		args = append(args, "--target", "agg="+serve(t, s.handler))
	}
	start(t, capped(append(args, "--duration", "9s", "--", "sh", "-c", "sleep 8; exit 4")...)...).exits(4)

	summary := process(t, dir)
	assert.EqualValues(t, 2, summary.Targets[0].Samples)
	failures := map[string]string{}
	for line := range strings.Lines(testkit.Read(t, dir, "scrape_errors.jsonl")) {
		r := testkit.Decode[schema.Record](t, line)
		failures[r.Worker] += r.Error + "\n"
	}
	for i, s := range servers {
		target := summary.Targets[i+1]
		if s.error == "" {
			assert.Empty(t, target.LastError, i)
			assert.EqualValues(t, 2, target.Samples, i)
		} else {
			assert.Contains(t, failures[target.Worker], s.error, i)
			assert.Zero(t, target.Samples, i)
		}
	}
	assert.Equal(t, "restart", summary.Findings[0].Code)
}

func TestLimitsAreRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	recipe := testkit.Root("examples", "recipes", "three-nodes.yaml")
	p := start(t, capped("srt-capture", "targets", "--recipe", recipe, "--nodelist", "n[1-999999999999]x[1-999999]")...).exits(2)
	assert.Contains(t, p.stderr.String(), "--max-nodes")

	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), record(0, "agg-0", manySeries(20_000)))
	assert.Regexp(t, `"vllm:many".*--max-series`, start(t, capped("srt-process", dir, "--max-series", "10000")...).exits(1).stderr.String())

	for flag, value := range map[string]string{"--min-free": "1PiB", "--max-bytes": "1", "--max-queue": "1"} {
		dir := t.TempDir()
		p := start(t, capped(powerRun(t, dir, required, twoNodes(t, 0), []string{flag, value}, sweep(t, dir, "1:0.2"))...)...).exits(0)
		assert.Regexp(t, "(?s)not being stored.*"+flag+".*Power is valid.*NOTHING WAS CAPTURED", p.stderr.String())
	}
}

func TestCredentialsAreUsedAndNeverWritten(t *testing.T) {
	t.Parallel()
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metrics" {
			http.Redirect(w, r, "http://"+r.Host+"/metrics/?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
			return
		}
		if user, password, _ := r.BasicAuth(); user+password+r.URL.Query().Get("token") != "someonehunter2hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, vllmBody)
	})
	secret := func(url string) string { return strings.Replace(url, "//", "//someone:hunter2@", 1) + "?token=hunter2" }
	broken := secret(serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	dir := t.TempDir()
	args := capture(secret(url), dir, "--target", "agg="+broken)
	waited := start(t, append(args, "--wait-ready", "1s")...).exits(1)
	p := start(t, append(args, "--", "true")...).exits(0)
	assert.EqualValues(t, 2, process(t, dir).Samples)

	probe := start(t, "srt-capture", "targets", "--probe", "--target", "agg="+broken).exits(3)
	written := p.stderr.String() + probe.stdout.String() + probe.stderr.String() + testkit.Read(t, dir, "processed", "report.html")
	written += waited.stderr.String()
	for _, path := range testkit.Glob(t, dir, "*.json*") {
		written += testkit.Read(t, path)
	}
	assert.NotRegexp(t, "someone|hunter2", written)
}

func TestAnUnusableLogDirectoryStopsNoBenchmark(t *testing.T) {
	t.Parallel()
	url, file := serveText(t, vllmBody), testkit.Write(t, filepath.Join(t.TempDir(), "file"), "")
	p := start(t, capture(url, file, "--", "srt-capture", "window", "--concurrency", "1", "--result", "r.json", "--", "sh", "-c", "exit 6")...).exits(6)
	assert.Contains(t, p.stderr.String(), "NOTHING WAS CAPTURED")
	start(t, capture(url, file, "--duration", "1s")...).exits(1)

	dir := t.TempDir()
	p = start(t, capture(url, dir, "--", "sh", "-c", `rm -r "$0"; sleep 3; exit 6`, dir)...).exits(6)
	assert.Contains(t, p.stderr.String(), "was removed")
	assert.Positive(t, process(t, dir).Samples)
}

func outputs(t *testing.T, dir string) map[string]string {
	contents := map[string]string{}
	for _, path := range testkit.Glob(t, dir, "[a-z]*") {
		contents[filepath.Base(path)] = fmt.Sprintf("%x", sha256.Sum256([]byte(testkit.Read(t, path))))
	}
	return contents
}

func TestAKilledProcessorLeavesThePreviousOutput(t *testing.T) {
	t.Parallel()
	out, long := t.TempDir(), t.TempDir()
	testkit.Write(t, filepath.Join(out, "notes.txt"), "mine")
	process(t, campaign(t)[0], "--out", out)
	before := outputs(t, out)
	// A second or so of work, and then half a record, as in a capture that is still growing.
	whole := strings.Repeat(record(0, "agg-0", manySeries(20_000)), 150)
	testkit.Write(t, filepath.Join(long, "raw_prometheus.jsonl"), whole+whole[:1000])

	p := start(t, "srt-process", long, "--out", out)
	eventually(t, "it has begun to write", func() bool {
		_, err := os.Stat(filepath.Join(out, ".srtscope-staging", "samples.parquet.tmp"))
		return err == nil
	})
	require.NoError(t, p.Process.Kill())
	p.exits(-1)
	assert.Equal(t, before, outputs(t, out))

	summary := process(t, long, "--out", out)
	assert.Equal(t, []int64{150, 1}, []int64{summary.Scrapes, summary.CorruptRecords})
	assert.Equal(t, "mine", testkit.Read(t, out, "notes.txt"))
}

func TestALiveCaptureGivesWhatIsThere(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	start(t, capture(serveText(t, vllmBody), dir, "--compress")...)
	eventually(t, "a record is written", func() bool {
		info, err := os.Stat(filepath.Join(dir, "raw_prometheus.jsonl.zst"))
		return err == nil && info.Size() > 100
	})
	summary := process(t, dir)
	assert.Positive(t, summary.Samples)
	assert.Contains(t, summary.Warnings[0], "is still running")
}
