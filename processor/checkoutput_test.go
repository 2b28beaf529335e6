package processor

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/processor/internal/tables"
)

// snapshot has the content of each regular file below dir, and the type of anything else.
func snapshot(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		found[path] = entry.Type().String()
		if entry.Type().IsRegular() {
			found[path] = testkit.Read(t, path)
		}
		return err
	}))
	return found
}

func copyOfTestdata(t *testing.T, name string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(testkit.Root("testdata", name))))
	return dir
}

func TestWhatIsNotOursInTheOutputStays(t *testing.T) {
	t.Parallel()
	logs := raw(scrape(0, "agg-0", "srtscope 1\n")).write(t)
	segment := filepath.Join(logs, "raw_prometheus.jsonl")
	text := func(content string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(content), 0o666) }
	}
	linkTo := func(target string) func(string) error {
		return func(path string) error { return os.Symlink(target, path) }
	}

	for _, c := range []struct {
		name string
		make func(path string) error
	}{
		{"summary.json", text(`{"run": {"schema_version": 1, "format": "srtscope.summary", "program": {}}}`)},
		{"srtscope-evidence.json", text("")},
		{"report.html", text(`<p>Its head has <meta name="generator" content="srtscope">`)},
		{"power.parquet", text(testkit.Read(t, testkit.Root("testdata", "derived", "power.parquet")))},
		{"stats.parquet", linkTo(segment)},
		{"gpus.parquet", linkTo("nowhere")},
		{"series.parquet", func(path string) error { return os.Link(segment, path) }},
		{"windows.parquet", func(path string) error { return syscall.Mkfifo(path, 0o666) }},
		{".srtscope-staging", text("mine")},
		{".srtscope-staging", linkTo(t.TempDir())},
		{".srtscope-staging/notes.tmp", text("mine")},
		{".srtscope-staging/stats.tmp/notes", text("mine")},
	} {
		out := t.TempDir()
		path := filepath.Join(out, c.name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, c.make(path))
		before := snapshot(t, out)

		_, err := Process(t.Context(), Input{Dir: logs}, out)
		require.ErrorContains(t, err, "was not written by srt-process", c.name)
		assert.Equal(t, before, snapshot(t, out), c.name)
	}
}

func TestAFileThatAppearsInTheOutputDuringTheRunStays(t *testing.T) {
	t.Parallel()
	out := t.TempDir()
	in := Input{Dir: raw(scrape(0, "agg-0", "a 1\n")).write(t)}
	in.Progress = func(_, _ int64) { testkit.Write(t, filepath.Join(out, "report.html"), "mine") }

	_, err := Process(t.Context(), in, out)
	require.ErrorContains(t, err, "report.html was not written by srt-process")
	assert.Equal(t, "mine", testkit.Read(t, out, "report.html"))
}

func TestOurOwnOutputIsReplaced(t *testing.T) {
	t.Parallel()
	out := copyOfTestdata(t, "511a7d8/processed/healthy")
	for _, name := range []string{"spool.tmp", "samples.parquet.tmp", "earlier.summary.json.tmp"} {
		testkit.Write(t, filepath.Join(out, ".srtscope-staging", name), "left by a kill")
	}
	testkit.Write(t, filepath.Join(out, "raw_prometheus.jsonl"), scrape(0, "agg-0", "a 1\n"))

	for range 2 {
		summary, err := Process(t.Context(), Input{Dir: out, Results: []string{"*.json"}}, out)
		require.NoError(t, err)
		assert.Empty(t, summary.Windows, "our files are no results")
	}
	assert.Len(t, testkit.Glob(t, out, "*"), len(tables.Names)+1)
}

func TestWhatAKillWouldLeaveIsRecognised(t *testing.T) {
	t.Parallel()
	out, killed := t.TempDir(), t.TempDir()
	in := Input{Dir: raw(scrape(0, "agg-0", "a 1\n")).write(t)}
	in.Progress = func(_, _ int64) { _ = os.CopyFS(killed, os.DirFS(out)) } // the first call makes the copy
	_, err := Process(t.Context(), in, out)
	require.NoError(t, err)
	testkit.Glob(t, killed, ".srtscope-staging", "*")

	_, err = Process(t.Context(), Input{Dir: in.Dir}, killed)
	require.NoError(t, err)
}

func TestTheOutputDirectorySpoilsNoInput(t *testing.T) {
	t.Parallel()
	logs, elsewhere := copyOfTestdata(t, "v1"), t.TempDir()
	require.NoError(t, os.Symlink(logs+"/power/windows", elsewhere+"/link"))
	testkit.Write(t, logs+"/power/windows/c8.json", `{"result_path": "pending/summary.json"}`)
	before := snapshot(t, logs)

	for _, out := range []string{
		logs + "/power", logs + "/power/windows/new", logs + "/windows", logs + "/raw_dcgm.2.jsonl/new", logs + "/pending",
		elsewhere + "/link", elsewhere + "/link/..", elsewhere + "/power.2/windows",
	} {
		_, err := Process(t.Context(), Input{Dir: logs}, out)
		require.ErrorContains(t, err, "use another --out", out)
	}
	assert.Equal(t, before, snapshot(t, logs))
}

func TestAnOutputFileIsNoInputByAnyName(t *testing.T) {
	t.Parallel()
	logs, other, links := copyOfTestdata(t, "v1"), copyOfTestdata(t, "sweep"), t.TempDir()
	in := Input{Dir: logs, PowerDir: other + "/power", Results: []string{other + "/*.result"}}
	testkit.Write(t, other+"/a.result", "{}")
	require.NoError(t, os.Link(logs+"/raw_dcgm.jsonl", links+"/hard"))
	require.NoError(t, os.Symlink(logs+"/capture.2.json", links+"/dangling"))
	require.NoError(t, os.Symlink(logs+"/results", links+"/folder"))

	for _, path := range []string{
		links + "/hard", links + "/dangling", links + "/folder/c4.json", links + "/folder/../capture.json",
		logs + "/power/samples.csv", logs + "/power/windows/new.om", logs + "/windows", logs + "/windows/new.json",
		logs + "/processed/samples.parquet", logs + "/processed/report.html", other + "/power/manifest.json", other + "/a.result",
	} {
		require.Error(t, in.CheckOutput(path), path)
	}
	for _, path := range []string{logs + "/run.om", logs + "/results/run.om", logs + "/processed/run.om", logs + "/summary.json", os.DevNull} {
		require.NoError(t, in.CheckOutput(path))
	}
}

func TestAnExportIsKnownByItsContent(t *testing.T) {
	t.Parallel()
	isExport := func(text string) bool {
		return IsExport(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
	}
	in := Input{Dir: raw(scrape(0, "agg-0", `a{x="\"}\n"} NaN`+"\nb 1\n")).write(t)}

	for _, format := range ExportFormats() {
		exports := []string{testkit.Read(t, testkit.Root("testdata", "511a7d8", "exports", format))}
		for _, metric := range []string{"*", "none"} {
			var text strings.Builder
			_, err := Export(t.Context(), in, Selection{Format: format, Metrics: []string{metric}}, &text)
			require.NoError(t, err)
			exports = append(exports, text.String())
		}

		for _, text := range slices.DeleteFunc(exports, func(text string) bool { return text == "" }) {
			assert.True(t, isExport(text), "%s: %.100q", format, text)
			assert.False(t, isExport(text+"the job goes on\n"), format)
			assert.False(t, isExport("the job starts\n"+text), format)
		}
	}

	for _, text := range []string{
		testkit.Read(t, testkit.Root("testdata", "derived", "samples.arrow")),
		`srtscope_up{run_id="mine"} 1 1790000000.000` + "\n# EOF\n",
		`{"timestamp_ns":1,"metrics":{"a":[{"labels":{},"value":1.0}]}}` + "\n",
		scrape(0, "agg-0", "a 1\n"),
	} {
		assert.False(t, isExport(text), "%.100q", text)
	}
}
