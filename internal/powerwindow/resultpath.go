package powerwindow

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// clientPath returns the client's result as a result_path, or "" if it is
// outside the log directory or another window has its stem.
func (p *Writer) clientPath(w *window.Window) (string, error) {
	result := filepath.Join(realPath(filepath.Dir(w.ResultFile)), filepath.Base(w.ResultFile))
	path, err := filepath.Rel(realPath(p.logDir()), result)
	if err != nil || !filepath.IsLocal(path) || !audit.StaysBelow(p.logDir(), path) {
		return "", nil
	}

	other, taken := p.windowAt(path)
	sameResult := other.ResultPath == path
	switch {
	case !taken:
		return path, nil
	case sameResult && w.HasConcurrency(int64(other.Concurrency)): // a rerun replaces its window
		return path, nil
	case sameResult && other.Result != nil:
		return "", p.rescue(other, w.ResultFile)
	}
	return "", nil
}

// rescue gives an earlier window a result of its own, since this run of the client writes to the same file.
func (p *Writer) rescue(earlier schema.Window, clientFile string) error {
	old := p.path(earlier.ResultPath)
	if err := p.pointAtOwnResult(&earlier, clientFile); err != nil {
		return err
	}
	if err := p.write(earlier); err != nil {
		return err
	}
	return os.Remove(old)
}

// pointAtOwnResult sets the result_path of file, and writes its result there if it has one.
func (p *Writer) pointAtOwnResult(file *schema.Window, clientFile string) error {
	file.ResultPath = fmt.Sprintf("results/window-c%d.json", file.Concurrency)
	for n := 2; p.inUse(*file, clientFile); n++ {
		file.ResultPath = fmt.Sprintf("results/window-c%d-%d.json", file.Concurrency, n)
	}
	if file.Result == nil {
		return nil
	}

	path := filepath.Join(p.logDir(), file.ResultPath)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.WriteJSON(path, filepath.Dir(path), file.Result)
}

// inUse reports whether the result_path of file is another window's, the client's own file,
// or a file that this concurrency's window does not own: an earlier package may point at it.
func (p *Writer) inUse(file schema.Window, clientFile string) bool {
	path := filepath.Join(p.logDir(), file.ResultPath)
	other, taken := p.windowAt(file.ResultPath)
	if !taken {
		_, err := os.Lstat(path)
		return err == nil
	}

	anothers := other.ResultPath != file.ResultPath || other.Concurrency != file.Concurrency
	return anothers || realPath(path) == realPath(clientFile)
}

// windowAt returns the window that has the stem of resultPath.
func (p *Writer) windowAt(resultPath string) (file schema.Window, exists bool) {
	data, err := schema.ReadText(p.path(resultPath))
	if err != nil {
		return file, false
	}
	_ = json.Unmarshal(data, &file) // a broken file still takes the stem
	return file, true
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
