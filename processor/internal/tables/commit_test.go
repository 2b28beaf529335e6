package tables

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var committed = []string{"a.parquet", "summary.json", "b.parquet"}

// stage prepares a commit in which every file holds the name of its run.
func stage(t *testing.T, dir, run string) *Output {
	out, err := NewOutput(dir, run)
	require.NoError(t, err)
	out.check = func(string) error { return nil }
	for _, name := range committed {
		require.NoError(t, out.Write(name, func(w io.Writer) error {
			_, err := io.WriteString(w, "srtscope "+run)
			return err
		}))
	}
	return out
}

func withEarlierRun(t *testing.T) string {
	dir := t.TempDir()
	out := stage(t, dir, "old")
	defer out.Discard()
	require.NoError(t, out.Commit())
	return dir
}

// filesByRun is what a reader of the directory sees.
func filesByRun(dir string) map[string][]string {
	runs := map[string][]string{}
	for _, name := range committed {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			runs[string(data)] = append(runs[string(data)], name)
		}
	}
	return runs
}

func TestAKillDuringACommitNeverMixesTwoRuns(t *testing.T) {
	dir := withEarlierRun(t)
	out := stage(t, dir, "new")
	defer out.Discard()

	var afterEachStep []map[string][]string
	out.rename = func(from, to string) error {
		err := os.Rename(from, to)
		afterEachStep = append(afterEachStep, filesByRun(dir))
		return err
	}
	require.NoError(t, out.Commit())

	assert.Equal(t, []map[string][]string{
		{"srtscope old": {"a.parquet", "b.parquet"}},
		{"srtscope old": {"b.parquet"}},
		{},
		{"srtscope new": {"b.parquet"}},
		{"srtscope new": {"a.parquet", "b.parquet"}},
		{"srtscope new": committed},
	}, afterEachStep)
}

func TestACommitThatFailsPutsTheEarlierRunBack(t *testing.T) {
	refused := errors.New("refused")
	for failing := range 2 * len(committed) {
		dir := withEarlierRun(t)
		out := stage(t, dir, "new")

		step := -1
		out.rename = func(from, to string) error {
			step++
			if step == failing {
				return refused
			}
			return os.Rename(from, to)
		}
		require.ErrorIs(t, out.Commit(), refused)
		out.Discard()

		assert.Equal(t, map[string][]string{"srtscope old": committed}, filesByRun(dir), "step %d", failing)
	}
}
