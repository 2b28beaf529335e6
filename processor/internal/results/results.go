// Package results reads the files of load generators for the windows that windows/ does not hold whole:
// it makes windows of the runs that have none, and gives those of a power package their full results.
package results

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"srtscope/internal/client"
	"srtscope/internal/window"
	"srtscope/schema"
)

// resultFile is a client's file with its runs, but without their requests.
type resultFile struct {
	path string
	info os.FileInfo
	runs []resultRun
	// err is nil if the whole file could be read, and has a run. The runs before the damage are there all the same.
	err error
}

type resultRun struct {
	*client.Result
	requests *window.RequestSource // nil if there are none
}

func readResultFile(path string, opts client.Options) *resultFile {
	f := &resultFile{path: path}
	place := 0
	file, err := client.ReadFile(path, opts, func(result *client.Result) error {
		run := resultRun{Result: result}
		if len(result.Requests) > 0 {
			run.requests = &window.RequestSource{Count: len(result.Requests), File: path, Run: place}
		}
		result.Requests = nil
		place++

		if result.HasDuration() {
			f.runs = append(f.runs, run)
		}
		return nil
	})

	f.info, f.err = file.Info, err
	if err == nil && len(f.runs) == 0 {
		f.err = window.NoDuration(path)
	}
	return f
}

// window returns that of one of the file's runs, which no sidecar watched being written. It has no id yet.
func (f *resultFile) window(place int) *window.Window {
	w := window.New(0)
	w.Status = schema.WindowCompleted
	w.Afterwards = true
	w.ResultFile = f.path
	w.Requests = f.runs[place].requests

	w.SetResult(f.runs[place].Result)
	w.Place(window.Clues{Modified: f.info.ModTime(), MayBeCopy: true, Followed: place < len(f.runs)-1 || f.err != nil})
	return w
}

// LastWindowIn returns the window of the last run in a file.
func LastWindowIn(resultPath string, zone *time.Location) (*window.Window, error) {
	file := readResultFile(resultPath, client.Options{Zone: zone, SummaryOnly: true})
	if file.err != nil {
		return nil, file.err
	}

	w := file.window(len(file.runs) - 1)
	w.WindowID = new(window.Stem(resultPath))
	return w, nil
}

// Files reads each result file once, by whatever path or link it is named.
type Files struct {
	optionsFor func(path string) client.Options
	known      map[fileKey]*resultFile
}

type fileKey struct {
	device, inode uint64
	path          string // of a file that is not there
}

// NewFiles takes a function that says how each file is to be read.
func NewFiles(optionsFor func(path string) client.Options) *Files {
	return &Files{optionsFor: optionsFor, known: map[fileKey]*resultFile{}}
}

func (files *Files) read(path string) *resultFile {
	key := fileKey{path: filepath.Clean(path)}
	if info, err := os.Stat(path); err == nil {
		stat := info.Sys().(*syscall.Stat_t)
		key = fileKey{device: stat.Dev, inode: stat.Ino}
	}

	if files.known[key] == nil {
		files.known[key] = readResultFile(path, files.optionsFor(path))
	}
	return files.known[key]
}
