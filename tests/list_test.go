package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// runFolders names the folders of out that hold a processed run.
func runFolders(t *testing.T, out string) (names []string) {
	for _, path := range testkit.Glob(t, out, "*", "summary.json") {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	return names
}

// campaignTask runs examples/campaign.sbatch as SLURM would, as one task of an array with these ids.
func campaignTask(t *testing.T, id int, ids []int, list, out string) *program {
	return start(t, "env", fmt.Sprint("SLURM_ARRAY_TASK_ID=", id), fmt.Sprint("SLURM_ARRAY_TASK_COUNT=", len(ids)),
		fmt.Sprint("SLURM_ARRAY_TASK_MIN=", slices.Min(ids)), fmt.Sprint("SLURM_ARRAY_TASK_MAX=", slices.Max(ids)),
		"bash", testkit.Root("examples", "campaign.sbatch"), list, out)
}

func TestAWholeArrayProcessesEachListedRunOnce(t *testing.T) {
	t.Parallel()
	list := testkit.Write(t, filepath.Join(t.TempDir(), "list"), strings.Join(campaign(t), "\n"))
	for _, ids := range [][]int{{1, 2, 3}, {0, 1}, {1}, {0, 1, 2, 3}} {
		out := t.TempDir()
		output := ""
		for _, id := range ids {
			output += campaignTask(t, id, ids, list, out).exits(0).stdout.String()
		}

		for n := 1; n <= 3; n++ {
			folder := filepath.Join(out, fmt.Sprint("run-", n))
			assert.Equal(t, 1, strings.Count(output, fmt.Sprintf("run-%d\n", n)), "%v\n%s", ids, output)
			assert.EqualValues(t, n, testkit.Rows[schema.SampleRow](t, folder, "samples.parquet")[0].Value)
		}
	}
}

func TestATaskThatIsSubmittedAgainKeepsItsShare(t *testing.T) {
	t.Parallel()
	runs, out := campaign(t), t.TempDir()
	list := testkit.Write(t, filepath.Join(t.TempDir(), "list"), strings.Join([]string{"bad", "bad2", "", runs[0], runs[1], "", runs[2]}, "\n"))
	campaignTask(t, 2, []int{0, 1, 2}, list, out).exits(0) // its lines, 3 and 6, are blank

	campaignTask(t, 0, []int{0, 2}, list, out).exits(1)
	assert.Equal(t, []string{"run-4", "run-7"}, runFolders(t, out))

	campaignTask(t, 1, []int{1}, list, out).exits(1)
	assert.Equal(t, "0-2\n", testkit.Read(t, out, ".array"), "one task alone leaves the others their shares")
	assert.Contains(t, campaignTask(t, 5, []int{5}, list, out).exits(0).stderr.String(), "takes only the line with its id")

	theirs := testkit.Write(t, filepath.Join(out, ".array"), "notes\n")
	assert.Contains(t, campaignTask(t, 1, []int{1, 2}, list, out).exits(1).stderr.String(), theirs+" does not hold the ids")
	assert.Equal(t, "notes\n", testkit.Read(t, theirs))
}

// The first release had one task for each line.
func TestWithoutAWholeArrayATaskTakesTheLineWithItsID(t *testing.T) {
	t.Parallel()
	list := testkit.Write(t, filepath.Join(t.TempDir(), "list"), strings.Join(campaign(t), "\n"))
	for _, ids := range [][]int{{2}, {2, 3}, {0, 2, 4}} {
		out := t.TempDir()
		assert.Contains(t, campaignTask(t, 2, ids, list, out).exits(0).stderr.String(), "takes only the line with its id")
		assert.Equal(t, []string{"run-2"}, runFolders(t, out))
	}

	byHand := t.TempDir()
	start(t, "env", "SLURM_ARRAY_TASK_ID=1", "SLURM_ARRAY_TASK_COUNT=", "bash", testkit.Root("examples", "campaign.sbatch"), list, byHand).exits(0)
	assert.Equal(t, []string{"run-1"}, runFolders(t, byHand))
}

func TestAListGoesOnPastABadRunAndUntidyLines(t *testing.T) {
	t.Parallel()
	runs, out := campaign(t), t.TempDir()
	spaced := filepath.Join(t.TempDir(), " a $run ")
	require.NoError(t, os.Rename(runs[1], spaced))
	lines := []string{"\ufeff" + runs[0], "", "--no-such-run", " \t", spaced, runs[0] + "/", runs[2] + " "}
	list := testkit.Write(t, filepath.Join(t.TempDir(), "a list"), strings.Join(lines, "\r\n"))

	p := start(t, "env", "-u", "SLURM_ARRAY_TASK_ID", "bash", testkit.Root("examples", "campaign.sbatch"), list, out).exits(1)
	assert.Contains(t, p.stderr.String(), "1 of 4 directories could not be processed: --no-such-run")
	assert.Equal(t, []string{"run-1", "run-5", "run-7"}, runFolders(t, out))
}

func TestListsThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	list := func(name, text string) string { return testkit.Write(t, filepath.Join(dir, name), text) }
	good := list("good", "logs\n")
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{2, "--list needs --out", []string{"srt-process", "--list", good}},
		{2, "takes the place of DIR", []string{"srt-process", dir, "--list", good, "--out", dir}},
		{2, "--array goes with --list", []string{"srt-process", dir, "--array"}},
		{1, "no such file", []string{"srt-process", "--list", filepath.Join(dir, "missing"), "--out", dir}},
		{1, "names no run", []string{"srt-process", "--list", list("blank", "\n\r\n"), "--out", dir}},
		{1, "is not text", []string{"srt-process", "--list", list("binary", "a\x00"), "--out", dir}},
		{1, "a number in SLURM_ARRAY_TASK_ID", []string{"env", "SLURM_ARRAY_TASK_ID=x", "srt-process", "--list", good, "--array", "--out", dir}},
	} {
		assert.Contains(t, start(t, c.args...).exits(c.status).stderr.String(), c.says)
	}
}
