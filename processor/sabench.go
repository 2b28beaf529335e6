package processor

import (
	"path/filepath"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/sources"
)

// findSABenchResults returns those of a log directory in which no window was written. It follows gather.
func (l *logDir) findSABenchResults() (paths []string) {
	wasWritten := func(w *window.Window) bool { return w.Status != "" }
	if len(l.Results) > 0 || slices.ContainsFunc(l.windows, wasWritten) {
		return nil
	}

	patterns := sources.SABenchPatterns
	if l.runID == "" {
		patterns = patterns[:2]
	}
	for _, pattern := range patterns {
		paths = append(paths, sources.FilesIn(l.Dir, pattern)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return sources.IsDir(path) || l.isInOtherRun(path) })
}

// isInOtherRun reports whether a folder between the log directory and a file is a log directory itself.
func (l *logDir) isInOtherRun(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Clean(l.Dir); dir = filepath.Dir(dir) {
		for _, sign := range []string{"capture*.json", "raw_prometheus*.jsonl*", "power/manifest.json"} {
			if len(sources.FilesIn(dir, sign)) > 0 {
				return true
			}
		}
	}
	return false
}

// saBenchNote says where the windows came from, if nobody asked for them.
func (l *logDir) saBenchNote() string {
	if len(l.foundResults) == 0 {
		return ""
	}

	var patterns []string
	for _, path := range l.foundResults {
		folder := filepath.Dir(window.NameInLogDir(l.Dir, path))
		patterns = distinct.Append(patterns, filepath.Join(folder, sources.SABenchResult))
	}
	return "no window was recorded, so they were made from sa-bench's results: " + reason.ListNames(patterns)
}
