package window

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"srtscope/internal/outfile"
)

// maxStemBytes leaves room for a suffix and a temporary name within a file system's 255.
const maxStemBytes = 150

// Stem returns the id that a result's window has, unless another has taken it.
func Stem(resultFile string) string {
	stem := strings.TrimSuffix(filepath.Base(resultFile), filepath.Ext(resultFile))
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "")
	return cmp.Or(strings.TrimLeft(stem, "./"), "window")
}

// IDs gives out ids that differ: a stem, and then stem-2, stem-3 and so on.
type IDs struct {
	taken map[string]bool
	tried map[string]int // by stem
}

// Take returns the first free id of a stem.
func (ids *IDs) Take(stem string) string {
	if ids.taken == nil {
		ids.taken = map[string]bool{}
		ids.tried = map[string]int{}
	}

	for {
		ids.tried[stem]++
		id := stem
		if n := ids.tried[stem]; n > 1 {
			id = fmt.Sprintf("%s-%d", stem, n)
		}
		if !ids.taken[id] {
			ids.taken[id] = true
			return id
		}
	}
}

// claimID creates an empty record, which no other call can then create.
func claimID(logDir, resultFile string, ids *IDs) (string, error) {
	if err := os.MkdirAll(dirOf(logDir), 0o777); err != nil {
		return "", err
	}

	for {
		id := ids.Take(Stem(resultFile))
		path := recordPath(logDir, id)
		requests := requestsPath(logDir, id)
		if isTaken(path) || isTaken(requests) {
			continue
		}
		if outfile.Same(path, resultFile) || outfile.Same(requests, resultFile) { // the client is about to write it
			continue
		}

		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return id, f.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

func isTaken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// keepsID reports whether the names of the record's files still hold only what its call wrote: a client may
// write into windows/ too. If just the name for its requests was taken, it removes the earlier step's record.
func (r *Record) keepsID(logDir string) bool {
	path := recordPath(logDir, r.ID)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}

	stored, _ := readRecord(path) // nil unless it is a record
	if info.Size() > 0 && (stored == nil || stored.RecordedNS != r.RecordedNS) {
		return false
	}

	if isTaken(requestsPath(logDir, r.ID)) && (stored == nil || stored.Requests == 0) {
		_ = os.Remove(path) // at worst, a window stays open
		return false
	}
	return true
}
