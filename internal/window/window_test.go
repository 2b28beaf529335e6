package window

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/client"
	"srtscope/schema"
)

func windowOf(t *testing.T, concurrency int, text string) *Window {
	results, err := client.Parse([]byte(text), time.UTC)
	require.NoError(t, err)
	w := New(concurrency)
	w.SetResult(&results[0])
	return w
}

// lived returns a lifetime in Unix seconds, on a host whose monotonic clock is 1000 s ahead.
func lived(from, to float64) *Lifetime {
	return &Lifetime{StartNS: int64(from * 1e9), EndNS: int64(to * 1e9), MonotonicStartNS: int64((from + 1000) * 1e9), MonotonicEndNS: int64((to + 1000) * 1e9)}
}

func codes(w *Window) []string { return schema.Codes(w.Problems()...) }

func TestHowAResultIsPlacedInTime(t *testing.T) {
	const (
		bounded   = `{"duration": 10, "benchmark_start_time_unix": 50.5, "benchmark_end_time_unix": 60.5}`
		inSeconds = `{"duration": 10, "benchmark_start_time_unix": 50, "benchmark_end_time_unix": 60}`
		plain     = `{"duration": 10}`
		dated     = `{"duration": 10, "date": "19700101-001000"}` // second 600
		// Its last request ends at 1060 on the monotonic clock.
		detailed = `{"duration": 10, "completed": 2, "start_times": [1050.25, 1057], "ttfts": [1, 1], "itls": [[1], [1, 1]], "errors": ["", ""]}`
	)
	written := time.Unix(1000, 0)
	stepped := lived(40, 70)
	stepped.EndNS -= 5e9

	for name, c := range map[string]struct {
		text   string
		clues  Clues
		bounds Span
		source string
		ends   []Span
		warns  bool
	}{
		"its own bounds win":          {text: bounded, clues: Clues{Lifetime: lived(40, 70)}, bounds: Span{50.5, 60.5}, source: "result"},
		"they need no command":        {text: bounded, bounds: Span{50.5, 60.5}, source: "result"},
		"they stick out a little":     {text: bounded, clues: Clues{Lifetime: lived(50.75, 60.25)}, bounds: Span{50.5, 60.5}, source: "result"},
		"they are cut to seconds":     {text: inSeconds, clues: Clues{Lifetime: lived(50.875, 70)}, bounds: Span{50, 60}, source: "result"},
		"they start too early":        {bounded, Clues{Lifetime: lived(51, 70)}, Span{51, 70}, "command_lifetime", []Span{{61, 70}}, true},
		"they end too late":           {bounded, Clues{Lifetime: lived(40, 60)}, Span{40, 60}, "command_lifetime", []Span{{50, 60}}, true},
		"monotonic times":             {text: detailed, clues: Clues{Lifetime: lived(40, 70)}, bounds: Span{50, 60}, source: "result"},
		"after a step of the clock":   {text: detailed, clues: Clues{Lifetime: stepped}, bounds: Span{45, 55}, source: "result"},
		"those of another host":       {detailed, Clues{Lifetime: lived(400, 430)}, Span{400, 430}, "command_lifetime", []Span{{410, 430}}, true},
		"those that nobody watched":   {detailed, Clues{Modified: written}, Span{990, 1000}, "result_file_time", []Span{{700, 1000}}, false},
		"the command's lifetime":      {dated, Clues{Lifetime: lived(40, 70)}, Span{40, 70}, "command_lifetime", []Span{{50, 70}}, false},
		"a lifetime that is short":    {text: plain, clues: Clues{Lifetime: lived(40, 49)}, bounds: Span{40, 49}, source: "command_lifetime"},
		"an earlier run of a command": {dated, Clues{Lifetime: lived(500, 700), Followed: true}, Span{500, 601}, "command_lifetime", []Span{{510, 601}}, false},
		"a file that was just saved":  {dated, Clues{Modified: written}, Span{990, 1000}, "result_file_time", []Span{{700, 1000}, {301, 601}}, false},
		"a copy goes by its date":     {dated, Clues{Modified: written, MayBeCopy: true}, Span{591, 601}, "result_file_time", []Span{{301, 601}, {700, 1000}}, false},
		"a date with a fraction": {
			`{"duration": 10, "date": "1970-01-01T00:10:00.5Z"}`, Clues{Followed: true}, Span{590.5, 600.5}, "result_file_time", []Span{{300.5, 600.5}}, false,
		},
	} {
		w := windowOf(t, 0, c.text)
		w.Place(c.clues)

		bounds := Span{w.Start, w.End}
		assert.Equal(t, c.bounds, bounds, name)
		assert.Equal(t, c.source, w.BoundsSource, name)
		assert.Equal(t, c.ends, w.Search.PossibleEnds, name)
		assert.Equal(t, c.source == "result", w.Exact(), name)
		assert.Equal(t, c.warns, slices.Contains(codes(w), "bounds_outside_command"), name)
	}
}

func TestARequestThatFailedSlowlyLeavesTheBoundsInDoubt(t *testing.T) {
	// The run lasted from 1050 to 1060, and its last request gave up after 4 s.
	w := windowOf(t, 0, `{"duration": 10, "start_times": [1050, 1056], "ttfts": [1, 0], "itls": [[1], []], "errors": ["", "Gateway Timeout"]}`)
	w.Place(Clues{Lifetime: lived(40, 61)})

	assert.Equal(t, []float64{48, 58, 2}, []float64{w.Start, w.End, w.UncertaintyS})
	assert.False(t, w.Exact())

	w.Place(Clues{Lifetime: lived(49, 61)})
	assert.Equal(t, []float64{49.5, 59.5, 0.5}, []float64{w.Start, w.End, w.UncertaintyS}, "it started after its command")

	w.Place(Clues{Lifetime: lived(40, 57)})
	assert.Equal(t, []float64{46.5, 56.5, 0.5}, []float64{w.Start, w.End, w.UncertaintyS}, "it ended before its command")
}

func TestTheLoadComesFromTheResult(t *testing.T) {
	for text, want := range map[string]struct {
		concurrency *int64
		rate        *float64
		disagrees   bool
	}{
		`{"max_concurrency": 8}`:                            {new(int64(8)), nil, false},
		`{"max_concurrency": 16, "request_rate": "inf"}`:    {new(int64(16)), nil, true},
		`{"max_concurrency": null, "request_rate": 8.0}`:    {nil, new(8.0), false},
		`{"max_concurrency": 8, "request_rate": 2.5}`:       {new(int64(8)), new(2.5), false},
		`{"max_concurrency": null, "request_rate": "inf"}`:  {new(int64(8)), nil, false},
		`{"max_concurrency": 0.5, "request_rate": "trace"}`: {new(int64(8)), nil, false},
	} {
		w := windowOf(t, 8, text)
		assert.Equal(t, want.concurrency, w.Concurrency, text)
		assert.Equal(t, want.rate, w.RequestRate, text)
		assert.Equal(t, 8, w.NamedConcurrency, text)
		assert.Equal(t, want.disagrees, slices.Contains(codes(w), "concurrency_disagrees"), text)
	}
}

func TestOverOnePercentOfFailuresIsAProblem(t *testing.T) {
	for text, want := range map[string]string{
		`{"completed": 99, "failed": 1}`:        "",
		`{"completed": 98, "failed": 1}`:        "1 of 99 requests failed",
		`{"completed": 24, "num_prompts": 64}`:  "40 of 64 requests failed",
		`{"completed": 5}`:                      "",
		`{"completed": 0, "failed": 40}`:        "every request failed, all 40 of them",
		`{"completed": 0, "duration": 1}`:       "every request failed, or none was sent",
		`{"completed": 10, "num_prompts": 5.0}`: "",
	} {
		assert.Equal(t, want, failures(windowOf(t, 0, text).Result), text)
	}
}

func between(id string, from, to, doubtS float64) *Window {
	w := New(1)
	w.WindowID = &id
	w.SetBounds(Span{from, to}, schema.BoundsResult, doubtS)
	return w
}

func TestTheWindowsOfATime(t *testing.T) {
	long, inner, next := between("long", 1, 10, 0), between("inner", 2, 3, 0), between("next", 10, 11, 0)
	index := NewIndex([]*Window{next, New(4), inner, long})

	for second, want := range map[int64]schema.InWindow{0: {}, 1: long.InWindow, 2: inner.InWindow, 3: long.InWindow, 10: next.InWindow, 11: {}} {
		assert.Equal(t, want, index.At(second*1e9), second)
	}
	assert.Equal(t, []*Window{next, long}, slices.Collect(index.Overlapping(5e9, 20e9)))
}

func TestWindowsOverlapOnlyBeyondTheirDoubt(t *testing.T) {
	windows := []*Window{
		between("long", 0, 100, 0), between("early", 10, 20, 0), between("late", 80, 90, 0),
		between("touching", 100, 110, 0),
		between("doubtful", 109.5, 120, 0.5), between("also doubtful", 119, 130, 0.5),
		between("unplaced", 0, 200, math.NaN()),
	}
	NoteOverlaps(windows, func(w *Window) string { return *w.WindowID })

	var overlapping []string
	for _, w := range windows {
		if len(w.Problems()) > 0 {
			overlapping = append(overlapping, *w.WindowID)
		}
	}
	assert.Equal(t, []string{"long", "early", "late"}, overlapping)
	assert.Contains(t, windows[2].Problems()[0].Message, "it overlaps long by 10.0 s")
}

func TestIDsDiffer(t *testing.T) {
	var ids IDs
	var taken []string
	for _, stem := range []string{"a", "a-2", "a", "a", "a-3"} {
		taken = append(taken, ids.Take(stem))
	}
	assert.Equal(t, []string{"a", "a-2", "a-3", "a-4", "a-3-2"}, taken)
	assert.Equal(t, []string{"r.v2", "hidden", "window"}, []string{Stem("x/r.v2.json"), Stem(".hidden.json"), Stem("x/.json")})
}
