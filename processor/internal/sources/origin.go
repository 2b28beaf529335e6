package sources

import (
	"path/filepath"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
)

// Origin returns that of tables which are made from the input now, and written to out. It lacks the flags that name no file.
func (in Input) Origin(out string) *run.Origin {
	names := in.Names()
	return &run.Origin{
		Files:     fingerprints(in.Dir, names),
		Checksums: checksums(in.Dir, names),
		InPlace:   outfile.Same(in.Dir, out),
		Results:   in.resultsInDir(),
		PowerLogs: in.powerLogsInDir(),
	}
}

// OfOrigin names the files of an origin that are still in a directory. Any other would be tried in the working directory.
func OfOrigin(dir string, origin *run.Origin) Input {
	in := Input{Dir: dir, Results: MatchingIn(dir, origin.Results)}
	for _, given := range origin.PowerLogs {
		_, paths := in.FindPowerLogs(given)
		if len(in.NamesOf(paths)) > 0 {
			in.PowerLogs = append(in.PowerLogs, given)
		}
	}
	return in
}

// Names returns the names of the sources that lie in the log directory. Some may be missing.
func (in Input) Names() []string { return in.NamesOf(in.list().files) }

// NamesOf returns the names in the log directory of the paths that lead into it, by whatever links.
func (in Input) NamesOf(paths []string) (names []string) {
	for _, path := range paths {
		name := window.NameInLogDir(in.Dir, path)
		if !filepath.IsLocal(name) {
			name = window.NameInLogDir(outfile.RealPath(in.Dir), outfile.RealPath(path))
		}
		if filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return distinct.Of(names)
}

// resultsInDir returns globs for the files of --result that lie in the log directory.
func (in Input) resultsInDir() (patterns []string) {
	var matched []string
	for _, pattern := range in.Results {
		spellings := append([]string{filepath.Clean(pattern)}, in.NamesOf([]string{pattern})...)
		patterns = append(patterns, MatchingIn(in.Dir, spellings)...)

		paths, _ := in.GlobResults(pattern) // a bad pattern ends the processing
		matched = append(matched, in.NamesOf(paths)...)
	}
	return distinct.Of(append(patterns, in.wholeFolders(matched)...))
}

// wholeFolders returns a glob for each folder of which the names are all the files with their ending. A shell may have expanded it.
func (in Input) wholeFolders(names []string) (patterns []string) {
	counts := map[string]int{}
	for _, name := range distinct.Of(names) {
		counts[kindOf(name)]++
		patterns = append(patterns, kindOf(name))
	}

	return slices.DeleteFunc(distinct.Of(patterns), func(pattern string) bool {
		paths, _ := in.GlobResults(pattern)
		return len(in.NamesOf(paths)) != counts[pattern]
	})
}

// powerLogsInDir returns each file of --power-log that lies in the log directory, after its NODE= if it has one.
func (in Input) powerLogsInDir() (files []string) {
	for _, given := range in.PowerLogs {
		node, paths := in.FindPowerLogs(given)
		for _, name := range in.NamesOf(paths) {
			if node != "" {
				name = node + "=" + name
			}
			files = append(files, name)
		}
	}
	return files
}
