package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// besideLogs returns a folder with a log directory, logs, and a way to run a script in that folder.
func besideLogs(t *testing.T) (dir string, shell func(script string) *program) {
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "logs"), os.DirFS(testkit.Root("testdata", "v1"))))
	return dir, func(script string) *program { return start(t, "sh", "-c", `cd "$0" && `+script, dir) }
}

const exportOfNothing = "srt-process export logs --format openmetrics --metric none "

func TestAnExportToADescriptorTakesItsPlaceInTheJobsLog(t *testing.T) {
	t.Parallel()
	dir, shell := besideLogs(t)
	require.NoError(t, os.Symlink("/dev/stdout", filepath.Join(dir, "link")))

	for _, output := range []string{"/dev/stdout", "/dev/fd/3", "/proc/self/fd/1", "/proc/$$/fd/1", "link"} {
		for _, redirect := range []string{">", ">>"} {
			shell("rm -f job; { echo before; " + exportOfNothing + "-o " + output + " 3>&1; echo after; } " + redirect + "job").exits(0)
			assert.Equal(t, "before\n# EOF\nafter\n", testkit.Read(t, dir, "job"), "%s %s", output, redirect)
		}
	}

	shell("{ " + exportOfNothing + "-o job; echo after; } >job").exits(0)
	assert.Equal(t, "# EOF\nafter\n", testkit.Read(t, dir, "job"))
}

func TestNoCommandWritesIntoAnInputThroughTheShell(t *testing.T) {
	t.Parallel()
	dir, shell := besideLogs(t)

	for command, input := range map[string]string{
		exportOfNothing + ">>$f":                                 "raw_dcgm.jsonl",
		exportOfNothing + ">>$f 2>&1":                            "scrape_errors.jsonl",
		exportOfNothing + "-o /dev/fd/5 5<>$f":                   "results/c4.json",
		exportOfNothing + "-o /dev/stderr 2>>$f":                 "capture.json",
		"srt-process logs >>$f":                                  "power/samples.csv",
		"srt-process power logs >>$f":                            "power/windows/c4.json",
		"srt-process metric logs '*' >>$f":                       "raw_dcgm.jsonl",
		"srt-process compare logs/processed logs/processed >>$f": "processed/summary.json",
	} {
		shell("f=logs/" + input + "; " + command).exits(1)
		assert.Equal(t, testkit.Read(t, testkit.Root("testdata", "v1", input)), testkit.Read(t, dir, "logs", input), command)
	}

	smi := shell("f=logs/power/samples.csv; srt-process power --smi-csv $f --result logs/results/c4.json >>$f").exits(1)
	assert.Contains(t, smi.stderr.String(), "belongs to the input")

	shell("srt-process power logs --json >logs/power/verdict.json 2>logs/job.err").exits(0)
	shell("{ echo '[12:00] start'; srt-process logs --result 'results/*'; } >logs/results/job.log 2>&1").exits(0)
}

func TestAResultOnStandardOutputIsNotThatOfALaterCommand(t *testing.T) {
	t.Parallel()
	_, shell := besideLogs(t)
	shell(`srt-capture window --log-dir logs --result /dev/stdout -- echo '{"duration": 0.001, "completed": 1}' >client.out`).exits(0)
	shell("srt-process logs >job.out").exits(0)
}

func TestAnExportReplacesOnlyAnExport(t *testing.T) {
	t.Parallel()
	dir, shell := besideLogs(t)
	shell("srt-process export logs --format arrow -o out && " + exportOfNothing + "-o out").exits(0)
	assert.Equal(t, "# EOF\n", testkit.Read(t, dir, "out"))

	refused := shell("echo mine >out; " + exportOfNothing + "-o out").exits(1)
	assert.Contains(t, refused.stderr.String(), "out is not an earlier export")
	assert.Equal(t, "mine\n", testkit.Read(t, dir, "out"))

	shell("ln -s raw_dcgm.jsonl link; " + exportOfNothing + "-o link").exits(2)
}
