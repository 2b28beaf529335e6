package processor

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"srtscope/internal/hostname"
	"srtscope/internal/outfile"
	"srtscope/processor/internal/energy/powerlog"
)

// PowerLogs names the CSV logs of nvidia-smi or amd-smi, in the terms of srt-process's flags.
type PowerLogs struct {
	// Files are paths or globs, each perhaps after NODE=. A relative one is tried in the log directory first.
	Files []string
	// Columns are those of a log without a header, such as "timestamp,index,power.draw".
	Columns string
	// GPUs are lists of indexes, UUIDs or bus ids, each perhaps after NODE:. By default those of the plan count, else all.
	GPUs []string
}

// Check refuses Columns or GPUs that are malformed. It reads no file.
func (p PowerLogs) Check() error {
	_, err := p.options()
	return err
}

func (p PowerLogs) options() (opts powerlog.Options, err error) {
	if opts.Named, err = powerlog.ParseNames(p.GPUs); err != nil {
		return opts, fmt.Errorf("--gpus: %w", err)
	}
	if p.Columns == "" {
		return opts, nil
	}
	if opts.Columns, err = powerlog.ParseColumns(p.Columns); err != nil {
		return opts, fmt.Errorf("--power-log-columns: %w", err)
	}
	return opts, nil
}

// findPowerLogs returns the files of one --power-log, and the node that it names, if any.
func (in Input) findPowerLogs(given string) (node string, paths []string) {
	if paths = in.findFiles(given); len(paths) > 0 {
		return "", paths
	}
	if node, path, named := strings.Cut(given, "="); named && node != "" {
		return node, in.findFiles(path)
	}
	return "", nil
}

// findFiles takes a path as it is, if there is such a file, and else as a glob.
func (in Input) findFiles(path string) []string {
	switch {
	case filepath.IsLocal(path) && exists(in.Dir, path):
		return []string{filepath.Join(in.Dir, path)}
	case exists(path):
		return []string{path}
	}
	matches, _ := in.globResults(path) // a bad pattern matches nothing
	return slices.DeleteFunc(matches, isDir)
}

// powerLogFiles returns each file once, with its node. hosts are those of the plans.
func (l *logDir) powerLogFiles(hosts []string) (files []powerlog.File, err error) {
	for _, given := range l.PowerLogs.Files {
		node, paths := l.findPowerLogs(given)
		if len(paths) == 0 {
			return nil, fmt.Errorf("--power-log %s matches no file, neither here nor in %s", given, l.Dir)
		}

		for _, path := range paths {
			if isDir(path) {
				return nil, fmt.Errorf("--power-log %s is a folder: name its logs, as in '%s'", given, filepath.Join(given, "*.csv"))
			}

			switch place := slices.IndexFunc(files, func(f powerlog.File) bool { return outfile.Same(f.Path, path) }); {
			case place < 0:
				files = append(files, powerlog.File{Path: path, Node: node})
			case files[place].Node == "":
				files[place].Node = node
			case node != "" && node != files[place].Node:
				return nil, fmt.Errorf("--power-log gives %s to both %s and %s: give each node its own log", path, files[place].Node, node)
			}
		}
	}

	nameNodes(files, hosts)
	return files, nil
}

// nameNodes gives each file that has no node the planned host in its path, or the only one; else a name of its own.
func nameNodes(files []powerlog.File, hosts []string) {
	stems := map[string]int{}
	for _, file := range files {
		stems[stemOf(file.Path)]++
	}

	for i, file := range files {
		host := hostInPath(file.Path, hosts)
		switch {
		case file.Node != "":
		case len(files) == 1 && len(hosts) == 1:
			files[i].Node = hosts[0]
		case host != "":
			files[i].Node = host
		default:
			files[i].Node = madeUpName(file.Path, len(files), stems)
			files[i].NodeIsMadeUp = true
		}
	}
}

// madeUpName takes how many files there are, and how many of them have each stem.
func madeUpName(path string, files int, stems map[string]int) string {
	switch {
	case files == 1:
		return filepath.Base(path)
	case stems[stemOf(path)] == 1:
		return stemOf(path)
	}
	return path
}

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// hostInPath returns the host that the file's name has as a word, or else its folder's. Of several it takes the longest.
func hostInPath(path string, hosts []string) (found string) {
	for _, part := range []string{filepath.Base(path), filepath.Base(filepath.Dir(path))} {
		for _, host := range hosts {
			if hasWord(strings.ToLower(part), hostname.Key(host)) && len(host) > len(found) {
				found = host
			}
		}
		if found != "" {
			break
		}
	}
	return found
}

func hasWord(text, word string) bool {
	return strings.Contains(text, word) && regexp.MustCompile(`(^|[^a-z\d])`+regexp.QuoteMeta(word)+`($|[^a-z\d])`).MatchString(text)
}
