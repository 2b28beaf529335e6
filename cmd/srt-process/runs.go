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
	name, pattern, named := strings.Cut(arg, "=")
	switch {
	case !named || name == "" || isDir(arg):
		return "", []string{arg}, nil
	case isDir(pattern):
		return name, []string{pattern}, nil
	}

	matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
	dirs = slices.DeleteFunc(matches, func(path string) bool { return !isDir(path) })
	if len(dirs) == 0 {
		return "", nil, fmt.Errorf("%s is no directory, and %s matches none: give DIR or NAME=DIR", arg, pattern)
	}
	return name, dirs, nil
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
