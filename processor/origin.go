package processor

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"srtscope/internal/openfile"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/run"
)

// fingerprintBytes is the most of a file that its fingerprint covers: half at each end.
// The ends hold a capture's first and last times, and a result's totals and percentiles.
const fingerprintBytes = 256 << 10

// origin is taken before anything is read, so that a file that grows meanwhile counts as changed.
func (in Input) origin(out string) *run.Origin {
	return &run.Origin{
		Files:   fingerprints(in.Dir, in.sourceNames()),
		Results: in.resultsInDir(),
		InPlace: outfile.Same(in.Dir, out),
	}
}

// sourceNames returns the names of the sources that lie in the log directory. Some may be missing.
func (in Input) sourceNames() (names []string) {
	for _, path := range in.sources().files {
		if name := window.NameInLogDir(in.Dir, path); filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names
}

// resultsInDir returns the globs of --result that match files in the log directory, relative to it.
func (in Input) resultsInDir() (patterns []string) {
	for _, pattern := range in.Results {
		for _, spelling := range []string{filepath.Clean(pattern), window.NameInLogDir(in.Dir, pattern)} {
			if len(filesIn(in.Dir, spelling)) > 0 {
				patterns = append(patterns, spelling)
				break
			}
		}
	}
	return patterns
}

// fingerprints leaves out a name that leads to no regular file.
func fingerprints(dir string, names []string) map[string]string {
	byName := map[string]string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if text, found := fingerprint(filepath.Join(dir, name)); found {
			byName[strings.ToValidUTF8(name, "?")] = text // as JSON can hold it
		}
	}
	return byName
}

func fingerprint(path string) (text string, found bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // to open a FIFO may disturb it
		return "", false
	}
	file, size, err := openfile.Regular(path)
	if err != nil {
		return "", false
	}
	defer file.Close()

	headBytes := min(size, fingerprintBytes/2)
	tailStart := max(headBytes, size-fingerprintBytes/2)
	head := io.NewSectionReader(file, 0, headBytes)
	tail := io.NewSectionReader(file, tailStart, size-tailStart)
	ends, err := io.ReadAll(io.MultiReader(head, tail))
	return fmt.Sprintf("%d %s", size, capture.Hash(ends)), err == nil
}

// changedFile returns the name of a file in which a log directory differs from the origin of its tables, or "".
func changedFile(dir string, origin *run.Origin, processedAt time.Time) string {
	then := maps.Clone(origin.Files)
	names := Input{Dir: dir, Results: origin.Results}.sourceNames()
	names = slices.AppendSeq(names, maps.Keys(then))
	now := fingerprints(dir, names)

	// Tables outlive the files that were removed to save space: all of them, or the whole capture.
	if len(now) == 0 {
		return ""
	}
	if !hasCapture(dir) {
		maps.DeleteFunc(then, func(name, _ string) bool { return isCaptureFile(name) })
	}

	names = slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(then))
	for _, name := range slices.Sorted(slices.Values(names)) {
		// The middle of a large file is not in its fingerprint, so its time must tell of an edit there.
		if now[name] != then[name] || isNewer(filepath.Join(dir, name), processedAt, fingerprintBytes) {
			return name
		}
	}
	return ""
}

// isNewer reports whether a file of over some bytes was modified after a time.
func isNewer(path string, than time.Time, overBytes int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > overBytes && info.ModTime().After(than)
}
