// Package sources finds the files that are read for a run, without reading a capture or a result.
// It notes their fingerprints, tells later whether they have changed, and keeps outputs from replacing them.
package sources

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/atomicfile"
	"srtscope/processor/internal/tables"
)

// Input is the part of processor.Input that names files.
type Input struct {
	Dir       string
	PowerDir  string
	Results   []string // globs
	PowerLogs []string // paths or globs, each perhaps after NODE=
}

// GlobResults tries a relative pattern in the log directory first. It passes over the files of a processed directory.
func (in Input) GlobResults(pattern string) (paths []string, err error) {
	paths = FilesIn(in.Dir, filepath.Clean(pattern))
	if len(paths) == 0 {
		paths, err = filepath.Glob(pattern)
	}
	paths = slices.DeleteFunc(paths, atomicfile.IsTemp)
	return slices.DeleteFunc(paths, tables.IsOurs), err
}

// FindPowerLogs returns the files of one --power-log, and the node that it names, if any.
func (in Input) FindPowerLogs(given string) (node string, paths []string) {
	if paths := in.findFiles(given); len(paths) > 0 {
		return "", paths
	}
	if node, path, named := strings.Cut(given, "="); named && node != "" {
		return node, in.findFiles(path)
	}
	return "", nil
}

// findFiles takes a path as it is, if there is such a file, and else as a glob.
func (in Input) findFiles(path string) []string {
	switch {
	case filepath.IsLocal(path) && Exists(in.Dir, path):
		return []string{filepath.Join(in.Dir, path)}
	case Exists(path):
		return []string{path}
	}
	matches, _ := in.GlobResults(path) // a bad pattern matches nothing
	return slices.DeleteFunc(matches, IsDir)
}

// SABenchResult is the name that srt-slurm's sa-bench gives its results. It puts them in a folder of the log directory.
const SABenchResult = "results_concurrency_*.json"

// SABenchPatterns are for a folder that is known to be one run's. The first two are for any:
// deeper down, a folder without a capture may hold the log directories of many jobs.
var SABenchPatterns = []string{SABenchResult, "*/" + SABenchResult, "*/*/" + SABenchResult, "*/*/*/" + SABenchResult}

// capturePattern matches the files that hold what servers and exporters sent.
const capturePattern = "raw_*.jsonl*"

// HasCapture reports whether a directory has a file of a capture.
func HasCapture(dir string) bool { return len(FilesIn(dir, capturePattern)) > 0 }

// FilesIn is filepath.Glob for a folder whose own name is no pattern.
func FilesIn(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// MatchingIn returns the globs that match something in dir.
func MatchingIn(dir string, patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return len(FilesIn(dir, pattern)) == 0 })
}

// IsDir reports whether a path leads to a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Exists reports whether the path of some parts leads to anything.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
