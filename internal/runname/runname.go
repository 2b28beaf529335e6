// Package runname names runs after their directories.
package runname

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// common are the names that say nothing of a run. srt-slurm keeps each job's in JOBID/logs.
var common = []string{"logs", "log"}

// RealPath returns the absolute path of dir, without links if it exists.
func RealPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if filepath.IsAbs(dir) {
		return dir
	}

	// The working directory may itself have been reached through a link.
	here, _ := filepath.Abs(".")
	here, _ = filepath.EvalSymlinks(here) // if it is gone, the path stays relative
	return filepath.Join(here, dir)
}

// Of returns the name of one directory: the last part of its real path, or the part before if that is `logs`.
func Of(dir string) string { return OfEach([]string{dir})[0] }

// OfEach is Of for several directories. Where names clash, they take as many parents as tell them apart, as in a/run and b/run.
func OfEach(dirs []string) []string {
	paths := make([][]string, len(dirs))
	for i, dir := range dirs {
		parts := Parts(RealPath(dir))
		if last := len(parts) - 1; last > 0 && slices.Contains(common, parts[last]) {
			parts = parts[:last]
		}
		paths[i] = parts
	}

	names := make([]string, len(dirs))
	for i, tail := range DistinctTails(paths) {
		names[i] = strings.ToValidUTF8(strings.Join(tail, "/"), string(utf8.RuneError))
	}
	return names
}

// Parts cuts an absolute path at its slashes.
func Parts(path string) []string { return strings.Split(strings.Trim(path, "/"), "/") }

// DistinctTails returns the last parts of each path. Those that end alike all get as many as tell them apart.
func DistinctTails(paths [][]string) [][]string {
	byLastPart := map[string][]int{}
	for i, parts := range paths {
		last := parts[len(parts)-1]
		byLastPart[last] = append(byLastPart[last], i)
	}

	tails := make([][]string, len(paths))
	for _, group := range byLastPart {
		depth := 1
		for clashAt(depth, paths, group) {
			depth++
		}
		for _, i := range group {
			tails[i] = tail(paths[i], depth)
		}
	}
	return tails
}

// clashAt reports whether two different paths of a group end in the same parts.
func clashAt(depth int, paths [][]string, group []int) bool {
	owners := map[string][]string{}
	for _, i := range group {
		name := strings.Join(tail(paths[i], depth), "/")
		if owner, taken := owners[name]; taken && !slices.Equal(owner, paths[i]) {
			return true
		}
		owners[name] = paths[i]
	}
	return false
}

func tail(parts []string, depth int) []string { return parts[max(0, len(parts)-depth):] }
