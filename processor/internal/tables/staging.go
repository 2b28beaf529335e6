package tables

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// stagingDir is hidden, so that readers of a data set pass over it.
	stagingDir = ".srtscope-staging"
	// stagedSuffix keeps a search for tables from finding what is in there.
	stagedSuffix = ".tmp"
	// earlierPrefix marks a file that a commit has moved out of the way.
	earlierPrefix = "earlier."
)

// scratchNames are those that any release has given to Output.Scratch.
var scratchNames = []string{"signals", "stats", "spool"}

// makeStaging creates the staging folder of dir, in place of one that a killed run has left.
func makeStaging(dir string) error {
	path := filepath.Join(dir, stagingDir)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !isLeftOver(path) {
		return notOursError(path)
	}

	err := os.RemoveAll(path)
	if err == nil {
		err = os.Mkdir(path, 0o777)
	}
	if err != nil {
		return fmt.Errorf("%w: name a folder that can be written with --out", err)
	}
	return nil
}

// isLeftOver reports whether path is a folder, and no link, that has only what we stage.
func isLeftOver(path string) bool {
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

	name, hasSuffix := strings.CutSuffix(entry.Name(), stagedSuffix)
	isKnown := slices.Contains(Names, strings.TrimPrefix(name, earlierPrefix)) || slices.Contains(scratchNames, name)
	return hasSuffix && isKnown && !entry.IsDir()
}
