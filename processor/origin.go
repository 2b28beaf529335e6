package processor

import (
	"path/filepath"
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/distinct"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
)

// origin is taken before anything is read, so that a file that grows meanwhile counts as changed.
func (in Input) origin(out string) *run.Origin {
	names := in.sourceNames()
	origin := &run.Origin{
		Files:           fingerprints(in.Dir, names),
		Checksums:       checksums(in.Dir, names),
		InPlace:         outfile.Same(in.Dir, out),
		Results:         in.resultsInDir(),
		PowerLogs:       in.powerLogsInDir(),
		PowerLogColumns: in.PowerLogs.Columns,
		GPUs:            in.PowerLogs.GPUs,
	}
	if in.Zone != nil {
		origin.Timezone = in.Zone.String()
	}
	return origin
}

// inputOf reads a directory as an origin says, with the files that are still there. Any other would be tried in the working directory.
func inputOf(dir string, origin *run.Origin) Input {
	in := Input{Dir: dir, Results: matchingIn(dir, origin.Results)}
	for _, given := range origin.PowerLogs {
		if _, paths := in.findPowerLogs(given); len(in.namesOf(paths)) > 0 {
			in.PowerLogs.Files = append(in.PowerLogs.Files, given)
		}
	}
	in.PowerLogs.Columns = origin.PowerLogColumns
	in.PowerLogs.GPUs = origin.GPUs

	var zone cli.Zone
	if origin.Timezone != "" && zone.Set(origin.Timezone) == nil {
		in.Zone = zone.Location
	}
	return in
}

// matchingIn returns the globs that match something in dir.
func matchingIn(dir string, patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return len(filesIn(dir, pattern)) == 0 })
}

// sourceNames returns the names of the sources that lie in the log directory. Some may be missing.
func (in Input) sourceNames() []string { return in.namesOf(in.sources().files) }

// namesOf returns the names in the log directory of the paths that lead into it, by whatever links.
func (in Input) namesOf(paths []string) (names []string) {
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
		spellings := append([]string{filepath.Clean(pattern)}, in.namesOf([]string{pattern})...)
		patterns = append(patterns, matchingIn(in.Dir, spellings)...)

		paths, _ := in.globResults(pattern) // a bad pattern ends the processing
		matched = append(matched, in.namesOf(paths)...)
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
		paths, _ := in.globResults(pattern)
		return len(in.namesOf(paths)) != counts[pattern]
	})
}

// powerLogsInDir returns each file of --power-log that lies in the log directory, after its NODE= if it has one.
func (in Input) powerLogsInDir() (files []string) {
	for _, given := range in.PowerLogs.Files {
		node, paths := in.findPowerLogs(given)
		for _, name := range in.namesOf(paths) {
			if node != "" {
				name = node + "=" + name
			}
			files = append(files, name)
		}
	}
	return files
}
