package processor

import (
	"fmt"
	"path/filepath"
	"slices"

	"srtscope/internal/outfile"
	"srtscope/processor/internal/energy/loggpus"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/processor/internal/sources"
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
	opts.Named, err = powerlog.ParseNames(p.GPUs)
	if err != nil {
		return opts, fmt.Errorf("--gpus: %w", err)
	}
	if p.Columns == "" {
		return opts, nil
	}

	opts.Columns, err = powerlog.ParseColumns(p.Columns)
	if err != nil {
		return opts, fmt.Errorf("--power-log-columns: %w", err)
	}
	return opts, nil
}

// powerLogFiles returns each file once, with its node. hosts are those of the plans.
func (l *logDir) powerLogFiles(hosts []string) (files []powerlog.File, err error) {
	for _, given := range l.PowerLogs.Files {
		node, paths := l.sources().FindPowerLogs(given)
		if len(paths) == 0 {
			return nil, fmt.Errorf("--power-log %s matches no file, neither here nor in %s", given, l.Dir)
		}

		for _, path := range paths {
			if sources.IsDir(path) {
				return nil, fmt.Errorf("--power-log %s is a folder: name its logs, as in '%s'", given, filepath.Join(given, "*.csv"))
			}

			place := slices.IndexFunc(files, func(f powerlog.File) bool { return outfile.Same(f.Path, path) })
			switch {
			case place < 0:
				files = append(files, powerlog.File{Path: path, Node: node})
			case files[place].Node == "":
				files[place].Node = node
			case node != "" && node != files[place].Node:
				return nil, fmt.Errorf("--power-log gives %s to both %s and %s: give each node its own log",
					path, files[place].Node, node)
			}
		}
	}

	loggpus.NameNodes(files, hosts)
	return files, nil
}
