package processor

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"srtscope/internal/runname"
	"srtscope/processor/internal/analysis/decide"
	"srtscope/processor/internal/sources"
	"srtscope/schema"
)

// Configuration names runs that should perform alike.
type Configuration struct {
	// Name is by default made from the path of the first directory. Configurations with the same Name are one.
	Name string
	// Dirs are processed directories or log directories. One that is not processed, or has changed since, is processed
	// out of sight. A run counts once, by its real path.
	Dirs []string
}

// settleConfigurations gives each a name of its own, and each of its runs once.
func settleConfigurations(given []Configuration) (configs []Configuration, err error) {
	places := map[string]int{} // by name
	var unnamed []int
	for _, config := range given {
		if len(config.Dirs) == 0 {
			return nil, fmt.Errorf("the configuration %q has no directory", config.Name)
		}

		place, known := places[config.Name]
		if !known {
			place = len(configs)
			configs = append(configs, Configuration{Name: config.Name})
		}
		configs[place].Dirs = append(configs[place].Dirs, config.Dirs...)

		if config.Name == "" {
			unnamed = append(unnamed, place)
		} else {
			places[config.Name] = place
		}
	}

	var paths []string
	for _, place := range unnamed {
		paths = append(paths, runPath(configs[place].Dirs[0]))
	}
	for i, ofPath := range runname.OfEach(paths) {
		name := ofPath
		for n := 2; isTaken(places, name); n++ {
			name = fmt.Sprintf("%s (%d)", ofPath, n)
		}
		places[name] = unnamed[i]
		configs[unnamed[i]].Name = name
	}

	for i := range configs {
		configs[i].Dirs = eachRunOnce(configs[i].Dirs)
	}
	return configs, nil
}

func isTaken(places map[string]int, name string) bool {
	_, taken := places[name]
	return taken
}

// runPath is the same for every path to a log directory, and to its processed/.
func runPath(dir string) string {
	path := runname.RealPath(dir)
	if filepath.Base(path) == schema.ProcessedDir && sources.Exists(path, schema.SummaryFile) {
		return filepath.Dir(path)
	}
	return path
}

func eachRunOnce(dirs []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		path := runPath(dir)
		wasSeen := seen[path]
		seen[path] = true
		return wasSeen
	})
}

// readConfigurations reads one run at a time, and keeps only the named figures.
func readConfigurations(ctx context.Context, configs []Configuration, figures []string) (read []*decide.Configuration, err error) {
	owners := map[string]string{} // the first configuration of each run
	for _, config := range configs {
		c := decide.NewConfiguration(config.Name, figures)
		read = append(read, c)

		for _, dir := range config.Dirs {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			}
			r, warnings, err := currentRun(ctx, dir)
			if err != nil {
				return nil, err
			}

			if owner, shared := owners[runPath(dir)]; shared {
				warnings = append(warnings, fmt.Sprintf("%s is a run of both %s and %s", dir, owner, config.Name))
			} else {
				owners[runPath(dir)] = config.Name
			}
			c.Add(dir, r, warnings)
		}
	}
	return read, nil
}

// QueryError is an error in what Best or CompareConfigurations was asked, and not in reading a run.
type QueryError struct{ error }
