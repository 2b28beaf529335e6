package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"srtscope/internal/cli"
	"srtscope/internal/runname"
	"srtscope/schema"
)

// listedRun is a log directory in a --list.
type listedRun struct {
	dir  string
	line int // from 1. It names the run's folder, so that no other line and no array's shape changes that
}

func (o *processOptions) runList(cmd *cobra.Command) error {
	if err := checkStreams(checkFiles(o.list)); err != nil {
		return err
	}
	runs, err := readList(o.list)
	if err != nil {
		return err
	}

	lines := wholeList
	if o.array {
		if lines, err = findShare(o.out, cli.Logger(cmd)); err != nil {
			return fmt.Errorf("--array: %w", err)
		}
	}

	var dirs []string
	var jobs []job
	for i, name := range namesOf(runs) {
		if run := runs[i]; lines.has(run.line) {
			dirs = append(dirs, run.dir)
			jobs = append(jobs, job{dir: run.dir, out: filepath.Join(o.out, fmt.Sprint("run-", run.line)), name: name})
		}
	}
	if len(dirs) == 0 {
		cli.Logger(cmd).Info("this task has nothing to do", "runs", len(runs))
	}

	if err := checkStreams(checkRuns(o.in, dirs...)); err != nil {
		return err
	}
	return o.processAll(cmd, jobs)
}

// namesOf takes the whole list, so that no array's shape changes a name.
func namesOf(runs []listedRun) []string {
	var dirs []string
	for _, run := range runs {
		dirs = append(dirs, run.dir)
	}
	return runname.OfEach(dirs)
}

// readList passes over blank lines, and over a directory that an earlier line leads to.
func readList(path string) (runs []listedRun, err error) {
	data, err := schema.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("--list: %w", err)
	}
	text := string(data)
	if strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf("--list: %s is not text: give one log directory a line", path)
	}

	seen := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		dir := pathOn(line)
		if dir == "" {
			continue
		}

		if path := runname.RealPath(dir); !seen[path] {
			seen[path] = true
			runs = append(runs, listedRun{dir: dir, line: i + 1})
		}
	}

	if len(runs) == 0 {
		return nil, fmt.Errorf("--list: %s names no run: give one log directory a line", path)
	}
	return runs, nil
}

// pathOn drops the spaces around a line, unless a folder has them in its name.
func pathOn(line string) string {
	line = strings.TrimSuffix(line, "\r")
	if _, err := os.Stat(line); err == nil {
		return line
	}
	return strings.TrimSpace(line)
}
