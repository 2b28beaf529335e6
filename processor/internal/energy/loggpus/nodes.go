package loggpus

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"srtscope/internal/hostname"
	"srtscope/processor/internal/energy/powerlog"
	"srtscope/schema"
)

// NameNodes gives each file that has no node the planned host in its path, or the only one; else a name of its own.
func NameNodes(files []powerlog.File, hosts []string) {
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
	if !strings.Contains(text, word) { // that spares most hosts a pattern
		return false
	}
	return regexp.MustCompile(`(^|[^a-z\d])` + regexp.QuoteMeta(word) + `($|[^a-z\d])`).MatchString(text)
}

// WorkerHosts returns the hosts on which a plan has GPUs or, if it has none, workers.
func WorkerHosts(plan schema.Plan) (hosts []string) {
	for _, gpu := range plan.GPUs {
		hosts = append(hosts, gpu.Host)
	}
	for _, t := range plan.Servers() {
		if len(plan.GPUs) == 0 && t.Role != schema.RoleFrontend && t.Host != "" {
			hosts = append(hosts, t.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
