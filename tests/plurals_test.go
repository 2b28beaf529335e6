package tests

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oneOfAPlural matches "1 targets" and "1 prefill workers", but not "0.1 tokens" or "c=1 requests".
var oneOfAPlural = regexp.MustCompile(`(?:^|[\s("])1 (?:(?:more|prefill|decode|agg|GPU|sound|running|corrupt) )?` +
	`(?:GPUs|assignments|columns|figures|lines|nodes|processes|records|requests|rows|samples|scrapes|targets|times|windows|workers)\b`)

func TestNoCountOfOneHasAPlural(t *testing.T) {
	t.Parallel()
	planned := run(t, "srt-capture", "targets", "--target", "agg=http://127.0.0.1:1", "--gpus", "agg=127.0.0.1:0")
	assert.Contains(t, planned, "1 target, 1 GPU assignment,")

	golden := os.DirFS("../testdata/golden")
	transcripts := 0
	require.NoError(t, fs.WalkDir(golden, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".txt" || path.Base(name) == "tables.txt" { // that one is in the tests' own words
			return err
		}

		transcripts++
		text, err := fs.ReadFile(golden, name)
		assert.Empty(t, oneOfAPlural.FindAllString(string(text), -1), name)
		return err
	}))
	assert.Positive(t, transcripts)
}
