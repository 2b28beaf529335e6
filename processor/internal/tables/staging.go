package tables

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/atomicfile"
	"srtscope/internal/lockfile"
)

const (
	// stagingDir is hidden, so that readers of a data set pass over it.
	stagingDir = ".srtscope-staging"
	// stagedSuffix keeps a search for tables from finding what is in there.
	stagedSuffix = ".tmp"
	// earlierPrefix marks a file that a commit has moved out of the way.
	earlierPrefix = "earlier."
	// lockName lies among the staged files, so that whoever removes those takes the lock away too.
	lockName = "srtscope.lock"
	// scratchName is that of the file for the pages of a pass.
	scratchName = "spool"
)

// scratchNames are those that any release has given to a scratch file.
var scratchNames = []string{"signals", "stats", scratchName}

// staging is the staging folder of an output directory, which one process of all nodes has at a time.
type staging struct {
	path string
	lock *lockfile.Lock
}

// takeStaging creates the staging folder of dir, or empties one that a killed run has left.
func takeStaging(dir string) (*staging, error) {
	s := &staging{path: filepath.Join(dir, stagingDir)}
	if _, err := os.Lstat(s.path); !errors.Is(err, fs.ErrNotExist) && !isOurStaging(s.path) {
		return nil, notOursError(s.path)
	}

	err := s.take()
	if lockfile.IsInUse(err) {
		return nil, fmt.Errorf("another srt-process is writing to %s (%w): wait for it, or use another --out", dir, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: name a folder that can be written with --out", err)
	}
	return s, nil
}

func (s *staging) take() (err error) {
	lockPath := filepath.Join(s.path, lockName)

	// The first release stages without a lock, and on another node only its files tell of it.
	staged := s.files()
	if _, err := os.Lstat(lockPath); err != nil && lockfile.IsShared(s.path) && len(staged) > 0 {
		if err := lockfile.Watch(lockfile.Writer{}, staged...); err != nil {
			return err
		}
	}

	if err := os.MkdirAll(s.path, 0o777); err != nil {
		return err
	}
	if s.lock, err = lockfile.Take(lockPath); err != nil {
		return err
	}
	if err := s.empty(); err != nil {
		s.lock.Release()
		return err
	}
	return nil
}

// files returns the paths of what is staged.
func (s *staging) files() (paths []string) {
	entries, _ := os.ReadDir(s.path) // without the folder there are none
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), stagedSuffix) {
			paths = append(paths, filepath.Join(s.path, entry.Name()))
		}
	}
	return paths
}

func (s *staging) empty() error {
	for _, path := range s.files() {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// checkHeld fails if the staged files may now be those of another process.
func (s *staging) checkHeld() error {
	if s.lock.IsHeld() {
		return nil
	}
	return fmt.Errorf("%s was removed, or another srt-process has taken it over: process the run again", s.path)
}

func (s *staging) release() {
	if s.lock.IsHeld() {
		_ = s.empty() // what stays, the next run removes
	}
	s.lock.Release()
	_ = os.Remove(s.path) // only if it is empty
}

// isOurStaging reports whether path is a folder, and no link, that has only what we stage.
func isOurStaging(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !isStaged(entry) })
}

func isStaged(entry fs.DirEntry) bool {
	if strings.HasPrefix(entry.Name(), ".nfs") { // what NFS makes of a file that is removed while it is open
		return !entry.IsDir()
	}

	if strings.HasPrefix(entry.Name(), lockName) || atomicfile.IsTemp(entry.Name()) {
		return !entry.IsDir()
	}

	name, hasSuffix := strings.CutSuffix(entry.Name(), stagedSuffix)
	isKnown := slices.Contains(Names, strings.TrimPrefix(name, earlierPrefix)) || slices.Contains(scratchNames, name)
	return hasSuffix && isKnown && !entry.IsDir()
}
