package window

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// resultFile holds text, and was written at Unix time 1000.
func resultFile(t *testing.T, text string) *ResultFile {
	path := testkit.Write(t, filepath.Join(t.TempDir(), "result.json"), text)
	require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(1000, 0)))
	file, err := ReadResultFile(path, time.UTC)
	require.NoError(t, err)
	return file
}

func TestHowAResultIsPlacedInTime(t *testing.T) {
	const (
		bounded = `{"duration": 10, "benchmark_start_time_unix": 50, "benchmark_end_time_unix": 60}`
		plain   = `{"duration": 10}`
		dated   = `{"duration": 10, "date": "19700101-001000"}` // second 600
	)
	for name, c := range map[string]struct {
		text     string
		lifetime *Span
		bounds   Span
		source   string
		ends     []Span
	}{
		"its own bounds win":         {bounded, &Span{40, 70}, Span{50, 60}, "result", nil},
		"the command's lifetime":     {dated, &Span{40, 70}, Span{40, 70}, "command_lifetime", []Span{{50, 70}}},
		"a lifetime that is short":   {plain, &Span{40, 49}, Span{40, 49}, "command_lifetime", nil},
		"the file's time":            {plain, nil, Span{990, 1000}, "result_file_time", []Span{{700, 1000}}},
		"its date, and then its own": {dated, nil, Span{591, 601}, "result_file_time", []Span{{301, 601}, {700, 1000}}},
	} {
		file := resultFile(t, c.text)
		clues := file.CluesAfterwards()
		clues.Lifetime = c.lifetime

		w, err := file.Window(0, clues)
		require.NoError(t, err, name)
		assert.Equal(t, c.bounds.From, w.Start, name)
		assert.Equal(t, c.bounds.To, w.End, name)
		assert.Equal(t, c.source, w.BoundsSource, name)
		assert.Equal(t, c.ends, w.PossibleEnds, name)
		assert.Equal(t, c.source == "result", w.Placed(), name)
	}
}

func TestAResultNeedsADuration(t *testing.T) {
	for _, text := range []string{`{}`, `{"duration": 0}`, `{"duration": "10"}`} {
		file := resultFile(t, text)
		_, err := file.Window(0, file.CluesAfterwards())
		require.ErrorIs(t, err, ErrNoDuration, text)
	}
}

func between(id string, from, to float64) *Window {
	w := New(1)
	w.WindowID = &id
	w.SetBounds(Span{from, to}, schema.BoundsResult, 0)
	return w
}

func TestTheWindowsOfATime(t *testing.T) {
	long, inner, next := between("long", 1, 10), between("inner", 2, 3), between("next", 10, 11)
	index := NewIndex([]*Window{next, New(4), inner, long})

	for second, want := range map[int64]schema.InWindow{0: {}, 1: long.InWindow, 2: inner.InWindow, 3: long.InWindow, 10: next.InWindow, 11: {}} {
		assert.Equal(t, want, index.At(second*1e9), second)
	}
	assert.Equal(t, []*Window{next, long}, slices.Collect(index.Overlapping(5e9, 20e9)))
	assert.Equal(t, []string{"the windows long and inner overlap by 1.0 s: the figures of each include the other's load"}, index.OverlapWarnings())
}
