package main

import (
	"fmt"
	"os"
	"path/filepath"

	"srtscope/internal/cli"
	"srtscope/internal/outfile"
	"srtscope/processor"
	"srtscope/schema"
)

// checkStreams refuses to run if the shell has redirected standard output or standard error onto an input.
func checkStreams(check func(path string) error) error {
	if check(os.Stderr.Name()) != nil {
		return cli.Exit(cli.Failed) // even the message would spoil that file
	}
	return check(os.Stdout.Name())
}

// checkNoSegment refuses an -o in any folder, since that may be another run's log directory.
func checkNoSegment(output string) error {
	for _, path := range []string{output, outfile.RealPath(output)} {
		if _, isSegment := schema.ParseSegment(filepath.Base(path)); isSegment {
			return cli.Usagef("-o %s has the name of a capture's file: choose another", output)
		}
	}
	return nil
}

// checkRuns returns a check of a path against each of the directories, read as in says.
func checkRuns(in processor.Input, dirs ...string) func(path string) error {
	return func(path string) error {
		for _, dir := range dirs {
			in.Dir = dir
			if err := in.CheckOutput(path); err != nil {
				return err
			}
		}
		return nil
	}
}

// checkFiles returns a check of a path against inputs that are single files.
func checkFiles(files ...string) func(path string) error {
	return func(path string) error {
		for _, file := range files {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && outfile.Same(file, path) {
				return fmt.Errorf("%s would write into %s, which belongs to the input: choose another file", path, file)
			}
		}
		return nil
	}
}

// checkConfigurations returns a check of a path against all their runs.
func checkConfigurations(configs []processor.Configuration) func(path string) error {
	var dirs []string
	for _, config := range configs {
		dirs = append(dirs, config.Dirs...)
	}
	return checkRuns(processor.Input{}, dirs...)
}
