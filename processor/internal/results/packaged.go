package results

import (
	"io/fs"
	"os"
	"path/filepath"

	"srtscope/internal/powerwindow"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/schema"
)

// ReadFullResults is for the windows that only the power package has. That holds no rate,
// failure or request, so each gets the client's own result, if that is still there.
func (files *Files) ReadFullResults(packaged []*window.Window, resultsDir string) {
	var beside runsByCounts // read only if some window needs it
	inFile := map[*resultFile]runsByCounts{}

	done := map[*window.Window]bool{}
	for _, w := range packaged {
		if w.Record != nil || !w.Completed() || done[w] {
			continue
		}
		done[w] = true

		path := filepath.Join(resultsDir, w.ResultFile)
		switch {
		case w.Result == nil && w.ResultOverwritten: // there is nothing to read
		case w.Result == nil:
			takeOnlyResult(w, path, files)
		case powerwindow.IsCopy(path):
			if beside == nil {
				beside = originalsIn(filepath.Dir(path), files)
			}
			takeOriginal(w, beside[window.CountsOf(w.Result)])
		default:
			file := files.read(path)
			if inFile[file] == nil {
				inFile[file] = originalsOf(file)
			}
			takeOriginal(w, inFile[file][window.CountsOf(w.Result)])
		}
	}
}

// resultFault returns why the audit does not take a window's result for its own, or nil.
func resultFault(faults []schema.Detail) *schema.Detail {
	for _, fault := range faults {
		if isResultFault(fault.Code) {
			return &fault
		}
	}
	return nil
}

func isResultFault(code string) bool {
	return code == schema.WindowResultMissing || code == schema.WindowResultMismatch
}

// takeOnlyResult is for a window of another writer, which holds no copy. The audit has said whether its result is its own.
func takeOnlyResult(w *window.Window, path string, files *Files) {
	if fault := resultFault(w.Package.Faults); fault != nil {
		w.Note(reason.ResultUnusable.Detailf("%s", fault.Message))
		return
	}

	file := files.read(path)
	if len(file.runs) == 0 {
		w.Note(reason.ResultUnusable.Detailf("%v", file.err))
		return
	}
	w.SetResult(file.runs[0].Result)
	w.Requests = file.runs[0].requests
}

type runsByCounts map[window.Counts][]resultRun

func originalsOf(files ...*resultFile) runsByCounts {
	runs := runsByCounts{}
	for _, file := range files {
		for _, run := range file.runs {
			counts := window.CountsOf(run.Result)
			runs[counts] = append(runs[counts], run)
		}
	}
	return runs
}

// originalsIn returns the runs in the folder of the copies. A copy does not say what it was made of, and most clients write there too.
func originalsIn(dir string, files *Files) runsByCounts {
	names, _ := fs.Glob(os.DirFS(dir), "*.json*") // the pattern is sound

	var originals []*resultFile
	for _, name := range names {
		if !powerwindow.IsCopy(name) {
			originals = append(originals, files.read(filepath.Join(dir, name)))
		}
	}
	return originalsOf(originals...)
}

// takeOriginal replaces a window's copy of its result by the run that it was made of, if that is among some with its counts.
func takeOriginal(w *window.Window, candidates []resultRun) {
	for _, run := range candidates {
		if w.IsRunOf(run.Result) {
			w.SetResult(run.Result)
			w.Requests = run.requests
			w.OnlyCopy = false
			return
		}
	}
}
