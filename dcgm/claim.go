package dcgm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"srtscope/internal/openfile"
	"srtscope/internal/powerwindow"
	"srtscope/schema"
)

// ErrTaken means that another collector is writing the log directory's power package, or may be.
var ErrTaken = errors.New("another collector is writing the power package")

// maxClearings bounds ClearWay where power/ is another folder at each look.
const maxClearings = 3

// ClearWay renames an earlier power/ to power.2, power.3 and so on, and returns the new path,
// or "" if there was none. One whose collector may be alive, on any node, is left: ErrTaken.
func ClearWay(logDir string) (movedTo string, err error) {
	dir := filepath.Join(logDir, schema.PowerDir)
	for range maxClearings {
		judged, _ := openfile.FreshStat(dir) // nil for a link that leads nowhere
		if isAbsent(dir) || isEmpty(dir) {
			return "", nil
		}
		if err := checkCollector(logDir); err != nil {
			return "", err
		}

		if movedTo, err := moveAside(logDir, judged); movedTo != "" {
			return movedTo, err
		}
	}
	return "", ErrTaken
}

// moveAside returns "" if power/ is no longer the folder that was judged: another sidecar has cleared the way first.
func moveAside(logDir string, judged os.FileInfo) (movedTo string, err error) {
	unlock := powerwindow.Lock(logDir)
	defer unlock()

	dir := filepath.Join(logDir, schema.PowerDir)
	now, _ := openfile.FreshStat(dir) // nil if it has gone
	if isAbsent(dir) || (now != nil && !os.SameFile(judged, now)) {
		return "", nil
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
	_, err := openfile.FreshStat(filepath.Join(logDir, schema.PowerDir, schema.SamplesFile))
	return err == nil
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// isEmpty reports whether power/ has no more than the empty windows/ that a sidecar makes for its command.
func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) > 1 {
		return false
	}
	if len(entries) == 0 {
		return true
	}

	windows, err := os.ReadDir(filepath.Join(dir, schema.WindowsDir))
	return err == nil && len(windows) == 0
}
