package stored

import (
	"slices"
	"sync"

	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// looseResults are where results are looked for in a directory that has nothing else to read.
var looseResults = []string{"*.json", "*.jsonl", "results/*.json", "results/*.jsonl"}

// directory is the one that the user has named.
type directory struct {
	path string
	// sources returns the names of what would be read without flags. Some may be missing.
	// To list them reads the record of every window, so it is done at most once.
	sources func() []string
}

func newDirectory(path string) *directory {
	return &directory{path: path, sources: sync.OnceValue(sources.Input{Dir: path}.Names)}
}

// OnlyResults reports whether a folder has nothing that is read without flags, and returns globs for what may be results in it.
func OnlyResults(path string) (patterns []string, hasNothingElse bool) {
	if !sources.IsDir(path) || newDirectory(path).holdsLogs() {
		return nil, false
	}
	return sources.MatchingIn(path, looseResults), true
}

func (d *directory) has(name string) bool { return sources.Exists(d.path, name) }

// holdsLogs reports whether there is anything to read, without flags.
func (d *directory) holdsLogs() bool { return slices.ContainsFunc(d.sources(), d.has) }

// holdsMeasurement reports whether there is more of a run than the sidecar's notes and errors.
func (d *directory) holdsMeasurement() bool {
	return slices.ContainsFunc(d.sources(), func(name string) bool {
		segment, _ := schema.ParseSegment(name)
		return d.has(name) && segment.Stream != schema.StreamCapture && segment.Stream != schema.StreamErrors
	})
}

func (d *directory) holdsMetrics() bool {
	return len(sources.FilesIn(d.path, sources.SegmentsOf(schema.StreamMetrics))) > 0
}

func (d *directory) lacksASource() bool {
	return slices.ContainsFunc(d.sources(), func(name string) bool { return !d.has(name) })
}
