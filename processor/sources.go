package processor

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"srtscope/internal/openfile"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// packageName matches the power package of a log directory, and those of its earlier attempts.
var packageName = regexp.MustCompile(`^power(\.\d+)?$`)

// inPackageWindows matches a real path in the windows/ of any run's power package. Whatever else lies there makes that invalid.
var inPackageWindows = regexp.MustCompile(`/power(\.\d+)?/windows(/|$)`)

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{`)

// sources is what may be read for an Input. It is found without reading a capture or a result.
type sources struct {
	logDirs  []string
	packages []string
	folders  []string // whatever lies in these is read
	files    []string // some may be missing
}

// sources leaves out what cannot be listed, since that cannot be read either.
func (in Input) sources() *sources {
	s := &sources{}
	s.addLogDir(in.Dir)
	if place, err := in.locatePackage(); err == nil {
		s.addLogDir(place.logDir)
		s.addPackage(place.dir, place.resultsDir)
		s.files = append(s.files, cpuPackageFiles(place)...)
	}

	for _, given := range in.PowerLogs.Files {
		_, paths := in.findPowerLogs(given)
		s.files = append(s.files, paths...)
	}
	for _, pattern := range saBenchPatterns {
		s.files = append(s.files, filesIn(in.Dir, pattern)...)
	}
	for _, pattern := range in.Results {
		matches, _ := in.globResults(pattern)
		for _, path := range matches {
			// A wildcard may also match the job's log, or a file that the shell has just made for our output.
			if !strings.ContainsAny(pattern, "*?[") || startsAsJSON(path) {
				s.files = append(s.files, path)
			}
		}
	}
	return s
}

func startsAsJSON(path string) bool {
	file, _, err := openfile.Regular(path)
	if err != nil {
		return false
	}
	defer file.Close()

	const enough = 4096
	start, _ := io.ReadAll(schema.TextReader(io.NewSectionReader(file, 0, enough)))
	return jsonStart.Match(start)
}

func (s *sources) addLogDir(dir string) {
	if slices.Contains(s.logDirs, dir) {
		return
	}
	s.logDirs = append(s.logDirs, dir)
	s.addPackage(filepath.Join(dir, schema.PowerDir), dir)

	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, isSegment := schema.ParseSegment(entry.Name()); isSegment {
			s.files = append(s.files, path)
		} else if packageName.MatchString(entry.Name()) {
			s.addPackage(path, dir)
		}
	}

	windows := filepath.Join(dir, schema.WindowsDir)
	s.folders = append(s.folders, windows)
	s.files = slices.Concat(s.files, filesIn(windows, "*.json"), filesIn(windows, "*.requests.csv"))

	records, _, _ := window.ReadRecords(dir)
	for _, record := range records {
		if path := record.ResultPath(dir); !outfile.IsDescriptor(path) {
			s.files = append(s.files, path)
		}
	}
}

func (s *sources) addPackage(dir, resultsDir string) {
	if slices.Contains(s.packages, dir) {
		return
	}
	s.packages = append(s.packages, dir)
	s.files = append(s.files, filepath.Join(dir, schema.ManifestFile), filepath.Join(dir, schema.SamplesFile))

	windows := filepath.Join(dir, schema.WindowsDir)
	s.folders = append(s.folders, windows)
	for _, path := range filesIn(windows, "*") {
		s.files = append(s.files, path)

		var file schema.Window
		if data, err := schema.ReadText(path); err == nil && json.Unmarshal(data, &file) == nil && file.ResultPath != "" {
			s.files = append(s.files, filepath.Join(resultsDir, file.ResultPath))
		}
	}
}

// wouldRead reports whether a new file or folder at path, or a folder made for it, would be taken for a part of the input.
func (s *sources) wouldRead(path string) bool {
	path = outfile.RealPath(path)
	if inPackageWindows.MatchString(path) {
		return true
	}

	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		_, isSegment := schema.ParseSegment(filepath.Base(path))
		if containsSame(s.folders, path) || (isSegment && containsSame(s.logDirs, filepath.Dir(path))) {
			return true
		}
	}
	return false
}

func containsSame(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return outfile.Same(other, path) })
}

// capturePattern matches the files that hold what servers and exporters sent.
const capturePattern = "raw_*.jsonl*"

func hasCapture(dir string) bool { return len(filesIn(dir, capturePattern)) > 0 }

// filesIn is filepath.Glob for a folder whose own name is no pattern.
func filesIn(dir, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
