package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"srtscope/internal/runname"
	"srtscope/schema"
)

// job is one directory to process.
type job struct {
	dir, out string
	name     string // unless it has one of its own
}

// jobsOf gives each directory a subfolder of out, if several were named.
func jobsOf(dirs []string, out string) ([]job, error) {
	// A link takes part in the naming, so that a run keeps its folder when the link moves on to a new run beside it.
	folders, err := subfolders(dirs)
	if err != nil {
		return nil, err
	}
	names := runname.OfEach(dirs)

	var jobs []job
	for _, i := range onceEach(dirs) {
		j := job{dir: dirs[i], out: cmp.Or(out, filepath.Join(dirs[i], schema.ProcessedDir)), name: names[i]}
		if out != "" && len(dirs) > 1 {
			j.out = filepath.Join(out, folders[i])
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

// onceEach returns the index of one path to each directory: one without a link if there is any, since a link such as `latest` moves on.
func onceEach(dirs []string) (distinct []int) {
	places := map[string]int{} // by the real path
	for i, dir := range dirs {
		path := runname.RealPath(dir)
		place, seen := places[path]

		switch {
		case !seen:
			places[path] = len(distinct)
			distinct = append(distinct, i)
		case partsInCommon(dir, path) > partsInCommon(dirs[distinct[place]], path):
			distinct[place] = i
		}
	}
	return distinct
}

// partsInCommon counts the last parts that a path shares with its real one.
// If /scratch is a link to a file system, /scratch/7/logs has two, and /scratch/latest/logs only one.
func partsInCommon(dir, realPath string) (count int) {
	absolute, _ := filepath.Abs(dir) // without a working directory, it has none
	given := runname.Parts(absolute)
	resolved := runname.Parts(realPath)

	for count < min(len(given), len(resolved)) {
		if given[len(given)-1-count] != resolved[len(resolved)-1-count] {
			break
		}
		count++
	}
	return count
}

// subfolders names them after the directories. Where names clash, as 101/logs and 102/logs do,
// they take as many parents as tell them apart.
func subfolders(dirs []string) (folders []string, err error) {
	var paths [][]string
	for _, dir := range dirs {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		paths = append(paths, runname.Parts(absolute))
	}

	taken := map[string]bool{}
	for _, tail := range runname.DistinctTails(paths) {
		base := strings.Join(tail, "-")
		folder := base
		for n := 2; taken[folder]; n++ { // a/b-c and a-b/c
			folder = fmt.Sprintf("%s-%d", base, n)
		}
		taken[folder] = true
		folders = append(folders, folder)
	}
	return folders, nil
}
