package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/processor"
)

const runsHelp = `RUN is a log directory or a processed one, as DIR or NAME=DIR. Runs that share a NAME are one
configuration, and DIR may then be a glob in quotes. A bare DIR is a configuration of its own.
A point is a configuration at one load, and the windows that measured it are its repeats.`

// parseConfigurations takes RUNs. It refuses to go on if the output is redirected onto one of their files.
func parseConfigurations(args []string) (configs []processor.Configuration, err error) {
	for _, arg := range args {
		name, dirs, err := parseRun(arg)
		if err != nil {
			return nil, err
		}
		configs = append(configs, processor.Configuration{Name: name, Dirs: dirs})
	}
	return configs, checkStreams(checkConfigurations(configs))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// parseRun takes a RUN, which is [NAME=]DIR. After NAME=, DIR may be a glob. An existing directory is a DIR, whatever its name.
func parseRun(arg string) (name string, dirs []string, err error) {
	if isDir(arg) {
		return "", []string{arg}, nil
	}

	// Both a name and a path may hold =, as in tp=4=runs/tp=4.
	for i := 1; i < len(arg); i++ {
		if arg[i] != '=' {
			continue
		}
		if dirs := dirsMatching(arg[i+1:]); len(dirs) > 0 {
			return arg[:i], dirs, nil
		}
	}
	return "", nil, whyNoRun(arg)
}

func dirsMatching(pattern string) []string {
	if isDir(pattern) {
		return []string{pattern}
	}
	matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
	return slices.DeleteFunc(matches, func(path string) bool { return !isDir(path) })
}

// whyNoRun takes a RUN that leads to no directory.
func whyNoRun(arg string) error {
	_, pattern, isNamed := strings.Cut(arg, "=")
	files, _ := filepath.Glob(pattern)

	switch _, err := os.Stat(arg); {
	case err == nil:
		return fmt.Errorf("%s is a file: give the directory of a run; to have the shell match only directories, end a glob with /", arg)
	case len(files) > 0:
		return fmt.Errorf("%s matches only files: give the directories that hold them", pattern)
	case isNamed:
		return fmt.Errorf("%s is no directory, and %s matches none: give DIR or NAME=DIR", arg, pattern)
	case strings.ContainsAny(arg, "*?["):
		return fmt.Errorf("%[1]s is no directory: if it is a glob, it matches nothing, or needs a name, as in 'NAME=%[1]s'", arg)
	default:
		return fmt.Errorf("%w: give a log directory, or a processed one", err)
	}
}
