package sources

import (
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"srtscope/internal/distinct"
	"srtscope/internal/openfile"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// FingerprintBytes is the most of a file that its fingerprint covers: half at each end.
// The ends hold a capture's first and last times, and a result's totals and percentiles.
const FingerprintBytes = 256 << 10

// fingerprints leaves out a name that leads to no regular file.
func fingerprints(dir string, names []string) map[string]string {
	byName := map[string]string{}
	for _, name := range names {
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

	headBytes := min(size, FingerprintBytes/2)
	tailStart := max(headBytes, size-FingerprintBytes/2)
	head := io.NewSectionReader(file, 0, headBytes)
	tail := io.NewSectionReader(file, tailStart, size-tailStart)
	ends, err := io.ReadAll(io.MultiReader(head, tail))
	return fmt.Sprintf("%d %s", size, capture.Hash(ends)), err == nil
}

// checksums has one of each large file. A capture needs none, since it is only ever appended to.
func checksums(dir string, names []string) map[string]uint32 {
	byName := map[string]uint32{}
	for _, name := range names {
		path := filepath.Join(dir, name)
		_, isSegment := schema.ParseSegment(name)
		if info, err := os.Stat(path); err == nil && info.Size() > FingerprintBytes && !isSegment {
			byName[name] = checksum(path)
		}
	}
	return byName
}

// checksum is that of as much as can be read.
func checksum(path string) uint32 {
	sum := crc32.NewIEEE()
	if file, _, err := openfile.Regular(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(sum, file)
	}
	return sum.Sum32()
}

// ChangedFile returns the name of a file in which a log directory differs from the origin of its tables, or "".
func ChangedFile(dir string, origin *run.Origin, processedAt time.Time) string {
	names := distinct.Of(slices.AppendSeq(OfOrigin(dir, origin).Names(), maps.Keys(origin.Files)))
	now := fingerprints(dir, names)

	remaining := map[string]bool{} // by kind
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if now[name] != origin.Files[name] || wasEditedInTheMiddle(dir, name, origin, processedAt) {
			return name
		}
		remaining[kindOf(name)] = true
	}

	// To remove all files of a kind saves space, and the tables outlive them. To remove some chooses among them.
	for _, name := range slices.Sorted(maps.Keys(origin.Files)) {
		if now[name] == "" && remaining[kindOf(name)] {
			return name
		}
	}
	return ""
}

// wasEditedInTheMiddle reads a large file only if it is newer than the tables, as that of a copy may be too.
func wasEditedInTheMiddle(dir, name string, origin *run.Origin, processedAt time.Time) bool {
	path := filepath.Join(dir, name)
	then, isLarge := origin.Checksums[name]
	info, err := os.Stat(path)
	return isLarge && err == nil && info.ModTime().After(processedAt) && checksum(path) != then
}

// kindOf returns a glob for the files like one: the segments of its stream, or those with its folder and ending.
func kindOf(name string) string {
	if segment, isSegment := schema.ParseSegment(name); isSegment {
		return SegmentsOf(segment.Stream)
	}
	return filepath.Join(filepath.Dir(name), "*"+filepath.Ext(name))
}

// SegmentsOf returns a glob for the files of a stream.
func SegmentsOf(stream schema.Stream) string { return string(stream) + ".*" }
