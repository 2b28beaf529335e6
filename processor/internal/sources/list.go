package sources

import (
	"encoding/json"
	"io"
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

// inPackageWindows matches a real path in the windows/ of any run's power package. Whatever else lies there makes that invalid.
var inPackageWindows = regexp.MustCompile(`/power(\.\d+)?/windows(/|$)`)

var jsonStart = regexp.MustCompile(`^\s*(\[\s*)?\{`)

// list is what may be read for an Input.
type list struct {
	logDirs  []string
	packages []string
	folders  []string // whatever lies in these is read
	files    []string // some may be missing
}

// list leaves out what cannot be listed, since that cannot be read either.
func (in Input) list() *list {
	l := &list{}
	l.addLogDir(in.Dir)
	if place, err := in.LocatePackage(); err == nil {
		l.addLogDir(place.LogDir)
		l.addPackage(place.Dir, place.ResultsDir)
		l.files = append(l.files, place.CPUPackageFiles()...)
	}

	for _, given := range in.PowerLogs {
		_, paths := in.FindPowerLogs(given)
		l.files = append(l.files, paths...)
	}
	for _, pattern := range SABenchPatterns {
		l.files = append(l.files, FilesIn(in.Dir, pattern)...)
	}
	for _, pattern := range in.Results {
		matches, _ := in.GlobResults(pattern)
		for _, path := range matches {
			// A wildcard may also match the job's log, or a file that the shell has just made for our output.
			if !strings.ContainsAny(pattern, "*?[") || startsAsJSON(path) {
				l.files = append(l.files, path)
			}
		}
	}
	return l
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

func (l *list) addLogDir(dir string) {
	if slices.Contains(l.logDirs, dir) {
		return
	}
	l.logDirs = append(l.logDirs, dir)
	l.addPackage(filepath.Join(dir, schema.PowerDir), dir)

	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, isSegment := schema.ParseSegment(entry.Name()); isSegment {
			l.files = append(l.files, path)
		} else if packageName.MatchString(entry.Name()) {
			l.addPackage(path, dir)
		}
	}

	windows := filepath.Join(dir, schema.WindowsDir)
	l.folders = append(l.folders, windows)
	l.files = slices.Concat(l.files, FilesIn(windows, "*.json"), FilesIn(windows, "*.requests.csv"))

	records, _, _ := window.ReadRecords(dir)
	for _, record := range records {
		if path := record.ResultPath(dir); !outfile.IsDescriptor(path) {
			l.files = append(l.files, path)
		}
	}
}

func (l *list) addPackage(dir, resultsDir string) {
	if slices.Contains(l.packages, dir) {
		return
	}
	l.packages = append(l.packages, dir)
	l.files = append(l.files, filepath.Join(dir, schema.ManifestFile), filepath.Join(dir, schema.SamplesFile))

	windows := filepath.Join(dir, schema.WindowsDir)
	l.folders = append(l.folders, windows)
	for _, path := range FilesIn(windows, "*") {
		l.files = append(l.files, path)
		if result := resultPathIn(path); result != "" {
			l.files = append(l.files, filepath.Join(resultsDir, result))
		}
	}
}

// resultPathIn returns what a window of a package gives as its result, or "" if it cannot be read.
func resultPathIn(windowPath string) string {
	data, err := schema.ReadText(windowPath)
	if err != nil {
		return ""
	}

	var file schema.Window
	if err := json.Unmarshal(data, &file); err != nil {
		return ""
	}
	return file.ResultPath
}

// wouldRead reports whether a new file or folder at path, or a folder made for it, would be taken for a part of the input.
func (l *list) wouldRead(path string) bool {
	path = outfile.RealPath(path)
	if inPackageWindows.MatchString(path) {
		return true
	}

	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		_, isSegment := schema.ParseSegment(filepath.Base(path))
		if containsSame(l.folders, path) || (isSegment && containsSame(l.logDirs, filepath.Dir(path))) {
			return true
		}
	}
	return false
}

func containsSame(paths []string, path string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return outfile.Same(other, path) })
}
