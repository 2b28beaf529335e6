package tests

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// wordsOfAJSONLibrary are those of Go's decoders.
const wordsOfAJSONLibrary = `jsontext|json: |EOF|[uU]nmarshal|invalid character|unexpected end|looking for|Go (value|struct)|offset \d`

// unusableTexts are results that give no run, by what we say of them.
var unusableTexts = map[string]string{
	"cut short":       `{"model_id": "tiny", "duration": 2.5, "completed": 10, "ttfts": [0.25, 0.1`,
	"has no duration": `{"accuracy": 0.91, "questions": 200}`,
	"is not JSON":     "requests,seconds\n10,2.5\n",
	"is empty":        "",
}

// assertOnlyOneWindowIsSpoilt expects a sound window of concurrency 1, and one whose result was bad.json.
func assertOnlyOneWindowIsSpoilt(t *testing.T, summary schema.Summary, says string) {
	t.Helper()
	var valid []string
	for _, w := range summary.Windows {
		if w.Valid {
			valid = append(valid, w.Name)
		}
	}
	assert.Len(t, summary.Windows, 2)
	assert.Equal(t, []string{"c=1"}, valid)

	require.Len(t, summary.Warnings, 1)
	assertExplainsBadResult(t, summary.Warnings[0], says)
}

func assertExplainsBadResult(t *testing.T, message, says string) {
	t.Helper()
	assert.Contains(t, message, "bad.json")
	assert.Contains(t, message, says)
	assert.NotRegexp(t, wordsOfAJSONLibrary, strings.ReplaceAll(message, "bad.json", "the file"))
}

// withSoundWindow returns a log directory that has a window of concurrency 1.
func withSoundWindow(t *testing.T) (dir string) {
	dir = t.TempDir()
	run(t, windowCall(dir, vllmResult(1).between(2, 12).write(t, dir, "good.json"))...)
	return dir
}

func TestAnUnusableResultSpoilsOnlyItsOwnWindow(t *testing.T) {
	t.Parallel()
	for says, text := range unusableTexts {
		dir := withSoundWindow(t)
		p := start(t, windowAroundCopy(t, dir, filepath.Join(dir, "bad.json"), text)...).exits(0)

		assertExplainsBadResult(t, p.stderr.String(), says)
		assertOnlyOneWindowIsSpoilt(t, process(t, dir), says)
	}
}

func TestAnUnusableResultThatAGlobMatchesSpoilsOnlyItsOwnWindow(t *testing.T) {
	t.Parallel()
	for says, text := range unusableTexts {
		dir := t.TempDir()
		vllmResult(1).between(2, 12).write(t, dir, "good.json")
		testkit.Write(t, filepath.Join(dir, "bad.json"), text)

		assertOnlyOneWindowIsSpoilt(t, process(t, dir, "--result", "*.json"), says)
	}
}

func TestAMissingResultSpoilsOnlyItsOwnWindow(t *testing.T) {
	t.Parallel()
	dir := withSoundWindow(t)
	p := start(t, windowCall(dir, filepath.Join(dir, "bad.json"), "--", "true")...).exits(0)

	assertExplainsBadResult(t, p.stderr.String(), "does not exist")
	assertOnlyOneWindowIsSpoilt(t, process(t, dir), "does not exist")
}

func TestAStaleResultIsNotTakenForTheClients(t *testing.T) {
	t.Parallel()
	dir := withSoundWindow(t)
	p := start(t, windowCall(dir, vllmResult(2).write(t, dir, "bad.json"), "--", "true")...).exits(0)

	assertExplainsBadResult(t, p.stderr.String(), "from an earlier run")
	assertOnlyOneWindowIsSpoilt(t, process(t, dir), "from an earlier run")
}

func TestWindowKeepsItsCommandsStatusWhateverTheResult(t *testing.T) {
	t.Parallel()
	const status = 42
	for _, text := range []string{testkit.JSON(t, vllmResult(2)), unusableTexts["cut short"]} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out.json")
		client := fmt.Sprintf(`printf %%s "$0" >"$1"; exit %d`, status)
		start(t, windowCall(dir, path, "--", "sh", "-c", client, text, path)...).exits(status)

		summary := process(t, dir)
		assert.False(t, onlyWindow(t, summary).Valid)
		assert.Contains(t, strings.Join(summary.Warnings, "\n"), fmt.Sprint("exited with status ", status))
	}
}
