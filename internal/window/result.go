package window

import (
	"cmp"
	"errors"
	"math"
	"os"
	"slices"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/maybe"
	"srtscope/schema"
)

// ErrNoDuration is why a result gives no window.
var ErrNoDuration = errors.New("it has no duration that is a number above 0: expected the result of a benchmark client")

// ResultFile is a client's file, with the runs that it holds.
type ResultFile struct {
	Path    string
	Info    os.FileInfo
	Results []client.Result // at least one

	plainUTF8 bool
}

// ReadResultFile reads a client's file. zone is that of times written without one.
// An error in the content does not name the file.
func ReadResultFile(path string, zone *time.Location) (*ResultFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	text, err := schema.ReadText(path)
	if err != nil {
		return nil, err
	}

	results, err := client.Parse(text, zone)
	if err != nil {
		return nil, &contentError{err}
	}
	return &ResultFile{Path: path, Info: info, Results: results, plainUTF8: int64(len(text)) == info.Size()}, nil
}

// contentError is an error in what a file holds, as against one in reading it.
type contentError struct{ error }

func (e *contentError) Unwrap() error { return e.error }

// Last returns the index of the run that was written last.
func (f *ResultFile) Last() int { return len(f.Results) - 1 }

// Clues is what is known of when a client ran, beside its result.
type Clues struct {
	// Lifetime is that of the client's command, if it was watched.
	Lifetime *Span
	// Written lists the times at which the result may have been written, the likeliest first.
	Written []time.Time
}

// CluesAfterwards returns the clues to the file's last run, where the file may be a copy.
// Copying changes its time, and the date inside it has no zone: either may be the right one.
func (f *ResultFile) CluesAfterwards() Clues {
	date := f.Results[f.Last()].SavedAt
	if date == nil {
		return Clues{Written: []time.Time{f.Info.ModTime()}}
	}
	endOfItsSecond := date.Add(time.Second)
	return Clues{Written: []time.Time{endOfItsSecond, f.Info.ModTime()}}
}

// Window returns the window of one of the file's runs, without an id. This is the one
// rule by which a result becomes a window: its own bounds, else the command's lifetime,
// else its duration up to when it was written.
func (f *ResultFile) Window(index int, clues Clues) (*Window, error) {
	result := &f.Results[index]
	if result.DurationS == nil || *result.DurationS <= 0 {
		return nil, ErrNoDuration
	}

	w := &Window{
		Status:     schema.WindowCompleted,
		Result:     result,
		ResultFile: f.Path,
		ResultAsIs: len(f.Results) == 1 && f.plainUTF8 && !result.Converted,
	}
	concurrency := maybe.Of(cmp.Or(result.Concurrency, result.ConfiguredConcurrency))
	if concurrency >= 1 && concurrency == math.Trunc(concurrency) {
		w.Concurrency = new(int64(concurrency))
	}

	switch {
	case result.HasBounds():
		w.SetBounds(Span{*result.StartUnix, *result.EndUnix}, schema.BoundsResult, 0)
	case clues.Lifetime != nil:
		w.Infer(*clues.Lifetime, schema.BoundsLifetime)
	default:
		for _, written := range slices.Backward(clues.Written) {
			end := schema.Unix(written.UnixNano())
			w.Infer(Span{end - *result.DurationS, end}, schema.BoundsFileTime)
		}
	}
	return w, nil
}
