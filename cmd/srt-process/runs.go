package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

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

// addUnlessDirectory adds a command that the first release lacked. There, its name was a directory like
// any other, so it stays one if it exists, and the command line names nothing but directories.
func addUnlessDirectory(root, command *cobra.Command, args []string) {
	trial := processCommand()
	if trial.ParseFlags(args) == nil {
		dirs := trial.Flags().Args()
		if slices.Contains(dirs, command.Name()) && !slices.ContainsFunc(dirs, func(dir string) bool { return !isDir(dir) }) {
			return
		}
	}
	root.AddCommand(command)
}
