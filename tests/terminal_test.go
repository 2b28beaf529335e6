package tests

import (
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// controls would reset the terminal, forge a column and a line, and turn the text around.
const controls = "\x1bc\a\r\tx\nFORGED\x7f\u009b\u202e\u2028"

// hostileLogs has controls in the name of the directory, and in every text of its files.
func hostileLogs(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "logs"+controls+"\xff")
	quoted := `"` + strings.ReplaceAll(controls, "\n", `\n`) + `"`

	var scrapes string
	for second := range int64(6) {
		scrapes += testkit.JSON(t, map[string]any{
			"timestamp_ns": (1790000000 + second) * 1e9, "endpoint_url": "http://h:1/" + controls, "role": "decode", "worker": controls,
			"text": "# HELP a " + quoted + "\n# TYPE a gauge\na{x=" + quoted + "} 1\n{" + quoted + "} 1\n",
		})
	}
	testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), scrapes+"torn")
	testkit.Write(t, filepath.Join(dir, "scrape_errors.jsonl"), testkit.JSON(t, map[string]any{
		"timestamp_ns": int64(1790000000e9), "endpoint_url": "http://h:2/", "role": "decode", "worker": "w" + controls, "error": controls,
	}))

	result := testkit.Write(t, filepath.Join(dir, "results", controls+".json"), testkit.JSON(t, map[string]any{
		"benchmark_start_time_unix": 1790000001, "benchmark_end_time_unix": 1790000004, "duration": 3,
		"max_concurrency": 4, "completed": 1, "total_output_tokens": 9, "model_id": controls,
	}))
	run(t, windowCall(dir, result, "--label", "k"+controls+"="+controls)...)
	testkit.Write(t, filepath.Join(dir, "results", "bad"+controls+".json"), controls)
	testkit.Write(t, filepath.Join(dir, "power", "windows", "stray"+controls), "")
	return dir
}

func TestNamesFromOutsideStayTextInTheTerminal(t *testing.T) {
	t.Parallel()
	dir := hostileLogs(t)
	missing := dir + "/missing"
	out := filepath.Join(t.TempDir(), controls)

	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{dir, "--result", "results/*", "--result", controls}},
		{0, []string{dir, "--json"}},
		{3, []string{dir, "--out", out, "--require-power"}},
		{3, []string{dir, "--strict"}},
		{1, []string{dir, missing}},
		{1, []string{dir, "--power-dir", controls}},
		{2, []string{dir, "--" + controls}},
		{2, []string{dir, "--timezone", controls}},
		{3, []string{"power", dir, "--result", "results/*"}},
		{3, []string{"power", dir, "--json"}},
		{1, []string{"power", "--smi-csv", missing, "--result", missing}},
		{0, []string{"metric", dir, "*", "--by", "x,worker"}},
		{0, []string{"metric", controls + "=" + out, "*", "--by", "x", "--json"}},
		{1, []string{"metric", dir, "b" + controls}},
		{3, []string{"status", dir}},
		{3, []string{"status", dir, "--json", "--watch"}},
		{1, []string{"status", missing}},
		{0, []string{"compare", dir, out}},
		{0, []string{"compare", dir, out, "--json"}},
		{1, []string{"compare", dir, missing}},
		{0, []string{"export", dir, "--format", "arrow", "-o", out + "/export"}},
		{1, []string{"export", dir, "--format", "arrow", "-o", out + "/summary.json"}},
		{1, []string{"export", dir, "--format", "arrow", "--concurrency", "9"}},
	} {
		p := start(t, append([]string{"srt-process"}, c.args...)...).exits(c.status)
		assertPlain(t, p)
	}

	url := serveText(t, vllmBody) + "?\u009b\u202e"
	assertPlain(t, start(t, capture(url, out+"/logs", "--api-key-file", missing, "--job", missing, "--", missing)...).exits(127))
	assertPlain(t, start(t, "srt-capture", "targets", "--probe", "--target", "agg="+url).exits(0))
	assertPlain(t, start(t, "srt-capture", "window", "--log-dir", out+"/logs", "--result", missing).exits(1))
	assertPlain(t, start(t, "srt-dcgm", "--"+controls).exits(2))
	assertPlain(t, start(t, "srt-dcgm", "check", "--duration", controls).exits(2))

	summary := testkit.Decode[schema.Summary](t, run(t, "srt-process", dir, "--json"))
	assert.Equal(t, "logs"+controls+"\ufffd", summary.Name)
}

func TestAnExportToATerminalStaysText(t *testing.T) {
	t.Parallel()
	dir := hostileLogs(t)
	for _, format := range []string{"openmetrics", "server-metrics", "arrow"} {
		screen, terminal := openTerminal(t)
		export := exec.CommandContext(t.Context(), "srt-process", "export", dir, "--format", format)
		export.Stdout = terminal
		require.NoError(t, export.Start())
		terminal.Close()

		shown, _ := io.ReadAll(screen) // it ends with EIO
		require.NoError(t, export.Wait())
		assert.Contains(t, string(shown), `\u009b\u202e`, format)
		assert.NotRegexp(t, `[\x1b\x{9b}\x{202e}]`, string(shown), format)
	}
}

func assertPlain(t *testing.T, p *program) {
	t.Helper()
	printed := p.stdout.String() + p.stderr.String()
	assert.NotEmpty(t, printed, "%q", p.Args)
	assert.True(t, utf8.ValidString(printed), "%q", p.Args)
	assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}\x{2028}]|\nFORGED`, printed, "%q", p.Args)
}
