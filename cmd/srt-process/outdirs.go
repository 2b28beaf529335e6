package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/schema"
)

// outputDirs names the subfolders of out after the directories. Where names
// clash, as 101/logs and 102/logs do, they take as many parents as tell them apart.
func outputDirs(dirs []string, out string) ([]string, error) {
	outs, parts := make([]string, len(dirs)), make([][]string, len(dirs))
	for i, dir := range dirs {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		outs[i], parts[i] = cmp.Or(out, filepath.Join(dir, schema.ProcessedDir)), strings.Split(strings.Trim(absolute, "/"), "/")
	}
	if out == "" || len(dirs) == 1 {
		return outs, nil
	}
	owners := map[string]string{} // by subfolder, the path that has it
	for i, name := range distinctNames(parts) {
		path := strings.Join(parts[i], "/")
		for n, base := 2, name; owners[name] != "" && owners[name] != path; n++ { // a/b-c and a-b/c
			name = fmt.Sprintf("%s-%d", base, n)
		}
		owners[name], outs[i] = path, filepath.Join(out, name)
	}
	return outs, nil
}

func distinctNames(paths [][]string) []string {
	names, byBase := make([]string, len(paths)), map[string][]int{}
	for i, parts := range paths {
		byBase[parts[len(parts)-1]] = append(byBase[parts[len(parts)-1]], i)
	}
	for _, group := range byBase {
		for depth, clash := 1, true; clash; depth++ {
			clash = false
			owners := map[string][]string{}
			for _, i := range group {
				tail := paths[i][max(0, len(paths[i])-depth):]
				other, taken := owners[strings.Join(tail, "/")]
				clash = clash || (taken && !slices.Equal(other, paths[i]))
				owners[strings.Join(tail, "/")], names[i] = paths[i], strings.Join(tail, "-")
			}
		}
	}
	return names
}
