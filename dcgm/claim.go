package dcgm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"srtscope/internal/powerwindow"
	"srtscope/schema"
)

// ErrTaken means that another collector is writing the log directory's power package.
var ErrTaken = errors.New("another collector is writing the power package")

// liveWithin is how soon a live collector's samples grow.
const liveWithin = 3 * time.Second

// ClearWay renames an earlier power/ to power.2, power.3 and so on, and returns
// the new path, or "" if there was none. A live collector's is left: ErrTaken.
func ClearWay(logDir string) (movedTo string, err error) {
	dir := filepath.Join(logDir, schema.PowerDir)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if m := powerwindow.ReadManifest(dir); (m == nil || !m.Final()) && grows(filepath.Join(dir, schema.SamplesFile)) {
		return "", ErrTaken
	}
	for n := 2; ; n++ {
		movedTo = fmt.Sprintf("%s.%d", dir, n)
		if _, err := os.Lstat(movedTo); err != nil {
			return movedTo, os.Rename(dir, movedTo)
		}
	}
}

// HasPackage reports whether power/ holds a measurement, and not only windows.
func HasPackage(logDir string) bool {
	_, err := os.Stat(filepath.Join(logDir, schema.PowerDir, schema.SamplesFile))
	return err == nil
}

// grows also reports a file that another has replaced meanwhile: that one's collector has just started.
func grows(path string) bool {
	stat := func() os.FileInfo {
		f, err := os.Open(path) // on NFS, opening gives a fresh size
		if err != nil {
			return nil
		}
		defer f.Close()
		info, _ := f.Stat() // nil on failure
		return info
	}
	first := stat()
	for deadline := time.Now().Add(liveWithin); time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		if now := stat(); now != nil && (first == nil || !os.SameFile(first, now) || now.Size() > first.Size()) {
			return true
		}
	}
	return false
}
