package processor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"srtscope/internal/client"
	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
	"srtscope/processor/internal/sources"
)

// ownFile matches the paths in a log directory that we write, and that are no results.
var ownFile = regexp.MustCompile(`^(` +
	`capture(\.\d+)?\.json|(raw_prometheus|raw_dcgm|scrape_errors)(\.\d+)?\.jsonl.*|` +
	`power(\.\d+)?/.*|processed/.*|windows/.*\.requests\.csv)$`)

// findResults returns the files that --result matches, with the fullest form of a run before its others.
func (l *logDir) findResults() (paths []string, err error) {
	isOwn := l.ownFiles()
	for _, pattern := range l.Results {
		matches, err := l.sources().GlobResults(pattern)
		if err != nil {
			return nil, fmt.Errorf("--result %s: %w", pattern, err)
		}

		matches = slices.DeleteFunc(matches, isOwn)
		if len(matches) == 0 {
			l.warnf("--result %s matches no file", pattern)
		}
		paths = append(paths, matches...)
	}

	// A glob may match folders too, such as those of a sweep.
	if files := slices.DeleteFunc(slices.Clone(paths), sources.IsDir); len(files) > 0 {
		paths = files
	}
	paths = client.WithoutNeighbours(paths)
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(turnOf(a), turnOf(b)) })
	return paths, nil
}

// turnOf puts summaries before lines, which may be AIPerf's records of one, and both before our copies.
func turnOf(path string) int {
	switch {
	case powerwindow.IsCopy(path):
		return 2
	case filepath.Ext(path) == ".jsonl":
		return 1
	}
	return 0
}

// ownFiles returns a test of whether a path is one of ours. Results may lie among the records in windows/.
func (l *logDir) ownFiles() func(path string) bool {
	records := map[string]bool{}
	for _, w := range l.windows {
		if w.Record != nil {
			records[w.Record.Name()] = true
		}
	}

	return func(path string) bool {
		name := window.NameInLogDir(l.Dir, path)
		return records[name] || ownFile.MatchString(name)
	}
}
