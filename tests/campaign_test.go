package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

const campaignSamples = 3 * 16 * 2

func record(second int, worker, body string) string {
	r := schema.NewRecord(schema.Target{URL: "http://simulated:1/metrics", Role: "agg", Worker: worker})
	r.TimestampNS = int64(powerkit.Epoch+second) * 1e9
	return string(r.AppendLine(nil, []byte(body)))
}

// campaign returns three log directories, all named logs. In run n, a worker makes 10n tokens
// a second for 15 s. The first two have a window of 10 s, on a GPU of 100 W.
func campaign(t testing.TB) (dirs []string) {
	root := t.TempDir()
	for n := 1; n <= 3; n++ {
		dir := filepath.Join(root, fmt.Sprint(n), "logs")
		require.NoError(t, os.Mkdir(filepath.Dir(dir), 0o777))
		if n < 3 {
			require.NoError(t, os.Rename(powerkit.New(t, 15, []powerkit.GPU{powerkit.Steady("agg", 100)}, powerkit.Window{Concurrency: 4, From: 2, To: 12}).Seal().LogDir, dir))
		}
		var records strings.Builder
		for second := range 16 {
			records.WriteString(record(second, "agg-0", fmt.Sprintf("vllm:generation_tokens_total{engine=\"0\"} %d\nrun %d\n", 10*n*second, n)))
		}
		testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), records.String())
		dirs = append(dirs, dir)
	}
	return dirs
}

func TestManyRunsGoOnPastABadOneAndNeverShareAFolder(t *testing.T) {
	t.Parallel()
	dirs, bad, out := campaign(t), t.TempDir(), t.TempDir()
	p := start(t, "srt-process", dirs[0], bad, dirs[1], dirs[2], "--out", out, "--require-power").exits(1)
	assert.Contains(t, p.stderr.String(), "1 of 4 directories could not be processed: "+bad)
	for n, name := range []string{"1-logs", "2-logs", "3-logs"} {
		assert.EqualValues(t, n+1, testkit.Rows[schema.SampleRow](t, out, name, "samples.parquet")[0].Value)
	}

	out = t.TempDir()
	for _, dir := range []string{dirs[0], dirs[1], dirs[1]} {
		start(t, "srt-process", dir, bad, "--out", out).exits(1)
	}
	assert.Equal(t, []string{filepath.Join(out, "logs"), filepath.Join(out, "logs-2")}, testkit.Glob(t, out, "*"))
}

// testdata/v1 was written by the first release, and must never change.
func TestFilesOfTheFirstVersionStillOpen(t *testing.T) {
	t.Parallel()
	dir, out := testkit.Root("testdata", "v1"), t.TempDir()
	then, now := testkit.Decode[schema.Summary](t, testkit.Read(t, dir, "processed", "summary.json")), process(t, dir, "--out", out, "--require-power")
	assert.Equal(t, []any{then.RunID, then.ScrapeTotals, then.Power}, []any{now.RunID, now.ScrapeTotals, now.Power})
	assert.Equal(t, table[schema.SampleRow](t, dir, "samples"), testkit.Rows[schema.SampleRow](t, out, "samples.parquet"))
	assert.Contains(t, run(t, "srt-process", "compare", dir, out, "--max-regression", "0"), "+0.0%")

	// Every column stays, with its type.
	for _, path := range testkit.Glob(t, dir, "processed", "*.parquet") {
		assert.Subset(t, columns(t, filepath.Join(out, filepath.Base(path))), columns(t, path))
	}
	newer := filepath.Dir(testkit.Write(t, filepath.Join(t.TempDir(), "summary.json"), `{"schema_version": 2, "format": "srtscope.summary"}`))
	assert.Regexp(t, "summary.json.*format version 2", start(t, "srt-process", "compare", dir, newer).exits(1).stderr.String())
}
