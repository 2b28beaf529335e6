package dcgm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/schema"
)

// clientPath returns the client's result as a result_path, or "" if it is
// outside the log directory or another window has its stem.
func (w *Window) clientPath() (string, error) {
	path, err := filepath.Rel(realPath(w.logDir()), filepath.Join(realPath(filepath.Dir(w.ResultFile)), filepath.Base(w.ResultFile)))
	if err != nil || !filepath.IsLocal(path) || !audit.StaysBelow(w.logDir(), path) {
		return "", nil
	}
	other, taken := w.windowAt(path)
	switch {
	case !taken || (other.ResultPath == path && other.Concurrency == w.Concurrency): // a rerun replaces its window
		return path, nil
	case other.ResultPath == path && other.Result != nil:
		return "", w.rescue(other)
	}
	return "", nil
}

// rescue gives an earlier window a result of its own, since this run of the
// client writes to the same file.
func (w *Window) rescue(earlier schema.Window) error {
	old := w.path(earlier.ResultPath)
	if err := w.pointAtOwnResult(&earlier); err != nil {
		return err
	}
	if _, err := w.store(earlier); err != nil {
		return err
	}
	return os.Remove(old)
}

// pointAtOwnResult sets the result_path of file, and writes its result there if it has one.
func (w *Window) pointAtOwnResult(file *schema.Window) error {
	file.ResultPath = fmt.Sprintf("results/window-c%d.json", file.Concurrency)
	for n := 2; w.inUse(*file); n++ {
		file.ResultPath = fmt.Sprintf("results/window-c%d-%d.json", file.Concurrency, n)
	}
	if file.Result == nil {
		return nil
	}
	path := filepath.Join(w.logDir(), file.ResultPath)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteJSON(path, filepath.Dir(path), file.Result)
}

// inUse reports whether the name is another window's, or a file that this
// concurrency's window does not own: an earlier package may point at it.
func (w *Window) inUse(file schema.Window) bool {
	if other, taken := w.windowAt(file.ResultPath); taken {
		return other.ResultPath != file.ResultPath || other.Concurrency != file.Concurrency ||
			realPath(filepath.Join(w.logDir(), file.ResultPath)) == realPath(w.ResultFile)
	}
	_, err := os.Lstat(filepath.Join(w.logDir(), file.ResultPath))
	return err == nil
}

// windowAt returns the window that has the stem of resultPath.
func (w *Window) windowAt(resultPath string) (file schema.Window, exists bool) {
	data, err := schema.ReadText(w.path(resultPath))
	if err == nil {
		_ = json.Unmarshal(data, &file) // a broken file still takes the stem
	}
	return file, err == nil
}

// realPath makes path absolute, and resolves the links in as much of it as exists.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path) // "" leads nowhere, and so outside the log directory
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute && absolute != "" {
		return filepath.Join(realPath(parent), filepath.Base(absolute))
	}
	return absolute
}
