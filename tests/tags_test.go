package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestTagsComeFromTheCaptureAndFromAfterwards(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	run(t, capture(serveText(t, vllmBody), dir, "--tag", "name=first", "--tag", "flags=--tp=2,--pp=2", "--tag", "tp=2", "--tag", "tp=2", "--", "true")...)
	assert.Equal(t, "first", process(t, dir).Name)

	process(t, dir, "--tag", "name=second", "--tag", "note=")
	row := table[schema.RunRow](t, dir, "runs")[0]
	assert.Equal(t, "second", row.Name)
	assert.Equal(t, map[string]string{"name": "second", "flags": "--tp=2,--pp=2", "tp": "2", "note": ""}, row.Tags)
	assert.Equal(t, "first", state(t, dir).Tags["name"], "the input is never changed")
}

func TestABadTagIsRefusedAfterwardsAndOnlyAWarningUnderRun(t *testing.T) {
	t.Parallel()
	for bad, why := range map[string]string{"seqs": "expected KEY=VALUE", "=8": "expected KEY=VALUE", "tp=4": "already", "a=\xff": "UTF-8"} {
		dir := t.TempDir()
		sidecar := start(t, capture(serveText(t, vllmBody), dir, "--tag", "tp=2", "--tag", bad, "--", "sh", "-c", "exit 7")...).exits(7)
		assert.Contains(t, sidecar.stderr.String(), why)
		assert.Equal(t, map[string]string{"tp": "2"}, state(t, dir).Tags)

		assert.Contains(t, start(t, "srt-process", dir, "--tag", "tp=2", "--tag", bad).exits(2).stderr.String(), why)
		assert.NoDirExists(t, filepath.Join(dir, "processed"))
	}
}

func TestARunThatIsNamedTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	dirs := campaign(t)
	latest := filepath.Join(t.TempDir(), "latest")
	require.NoError(t, os.Symlink(dirs[1], latest))
	named := []string{latest, dirs[0], dirs[1], dirs[0] + "/"}

	out := t.TempDir()
	printed := run(t, append([]string{"srt-process", "--json", "--out", out}, named...)...)
	assert.Equal(t, 2, strings.Count(printed, `"srtscope.summary"`))
	assert.Equal(t, []string{"1-logs", "2-logs"}, runFolders(t, out))

	out = t.TempDir()
	run(t, "srt-process", "--out", out, "--list", testkit.Write(t, filepath.Join(t.TempDir(), "list"), strings.Join(named, "\n")))
	assert.Equal(t, []string{"run-1", "run-2"}, runFolders(t, out))
	assert.Equal(t, "2", testkit.Rows[schema.RunRow](t, out, "run-1", "runs.parquet")[0].Name)
}

func TestARunKeepsItsFolderWhenALinkMovesOn(t *testing.T) {
	t.Parallel()
	dirs := campaign(t)
	latest := filepath.Join(t.TempDir(), "latest")
	require.NoError(t, os.Symlink(filepath.Dir(dirs[0]), latest))

	out := t.TempDir()
	run(t, "srt-process", "--out", out, dirs[0], filepath.Join(latest, "logs"))
	assert.Equal(t, []string{"1-logs"}, runFolders(t, out))

	run(t, "srt-process", "--out", out, dirs[0], dirs[1])
	assert.Equal(t, []string{"1-logs", "2-logs"}, runFolders(t, out))
}

func TestATagIsShownAndSoIsARunThatContradictsIt(t *testing.T) {
	t.Parallel()
	dirs := []string{filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")}
	for i, blockSize := range []string{"16", "64"} {
		server := serveText(t, vllmBody+`vllm:cache_config_info{block_size="`+blockSize+`"} 1`+"\n")
		run(t, capture(server, dirs[i], "--", "true")...)
	}

	assert.Contains(t, run(t, "srt-process", dirs[1], "--tag", "block_size=64", "--tag", "a=1,b=2"), `Tags: a="1,b=2" block_size="64"`)
	assert.Contains(t, run(t, "srt-process", dirs[0], dirs[1], "--tag", "block_size=64", "--out", t.TempDir()),
		"- a: the tag block_size is not what the run itself reports")
}

func TestAScenarioIsRecordedWithOneCommand(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my logs")
	run(t, "srt-sim", "scenario", "short-run", dir)

	summary := process(t, dir)
	assert.Equal(t, "short-run", summary.Name)
	assert.Equal(t, new("Simulated GPU"), summary.GPUModel)
	assert.Contains(t, testkit.JSON(t, summary.Findings), "64 requests, too few for a steady load of 32")
}
