package powerwindow

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/atomicfile"
	"srtscope/internal/outfile"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Copies of results go to the first of these folders that is below the log directory: results/ may be a link to scratch space.
const (
	copiesDir      = "results"
	spareCopiesDir = "srtscope-results"
)

var copyName = regexp.MustCompile(`^window-c\d+(-\d+)?\.json$`)

// IsCopy reports whether a file has the name that we give to copies of results.
func IsCopy(path string) bool { return copyName.MatchString(filepath.Base(path)) }

// pointAtResult sets the result_path of w's file. It may take that of a rival.
func (p *Writer) pointAtResult(file *schema.Window, w *window.Window, rivals []*schema.Window) error {
	// The result must have the window's own bounds, unless those are inferred and no validator accepts them anyway.
	readable := file.Result == nil || (w.Record.ResultAsIs && (file.Inferred() || w.Result.HasBounds()))

	if path := p.clientPath(); path != "" && readable && p.stemIsFree(path, rivals) {
		file.ResultPath = path
		return nil
	}
	return p.pointAtCopy(file, rivals)
}

// clientPath returns the client's result as a result_path, or "" if it is outside the log directory.
func (p *Writer) clientPath() string {
	dir, name := filepath.Split(p.ResultFile)
	path, err := filepath.Rel(outfile.RealPath(p.logDir()), filepath.Join(outfile.RealPath(dir), name))
	if err != nil || !filepath.IsLocal(path) || !audit.StaysBelow(p.logDir(), path) {
		return ""
	}
	return path
}

func (p *Writer) isClientsFile(resultPath string) bool {
	return outfile.Same(filepath.Join(p.logDir(), resultPath), p.ResultFile)
}

// stemIsFree reports whether no window has the stem of resultPath, except one that is about to be replaced.
func (p *Writer) stemIsFree(resultPath string, rivals []*schema.Window) bool {
	path := p.path(resultPath)
	if outfile.Same(path, p.ResultFile) { // the client is about to write there
		return false
	}
	if !exists(path) {
		return true
	}
	return slices.ContainsFunc(rivals, func(rival *schema.Window) bool { return p.path(rival.ResultPath) == path })
}

// rescue gives a copy to each completed window that points at the client's file, since this run of the client writes to it.
func (p *Writer) rescue(files []*schema.Window) error {
	for _, file := range files {
		if file.Result == nil || !p.isClientsFile(file.ResultPath) {
			continue
		}

		before := p.path(file.ResultPath)
		if err := p.pointAtCopy(file, nil); err != nil {
			return err
		}
		if err := p.write(*file); err != nil {
			return err
		}
		if err := os.Remove(before); err != nil {
			return err
		}
	}
	return nil
}

// pointAtCopy sets the result_path of file, and writes its result there if it has one.
func (p *Writer) pointAtCopy(file *schema.Window, rivals []*schema.Window) error {
	dir := copiesDir
	usual := filepath.Join(p.logDir(), copiesDir)
	if !audit.StaysBelow(p.logDir(), copiesDir) || isNoFolder(usual) || outfile.Same(usual, p.Dir) {
		dir = spareCopiesDir
	}

	file.ResultPath = fmt.Sprintf("%s/window-c%d.json", dir, file.Concurrency)
	for n := 2; !p.mayWriteCopy(file.ResultPath, rivals); n++ {
		file.ResultPath = fmt.Sprintf("%s/window-c%d-%d.json", dir, file.Concurrency, n)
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

// isNoFolder reports whether path is taken by a file, or by a link that leads nowhere.
func isNoFolder(path string) bool {
	if !exists(path) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || !info.IsDir()
}

// exists does not follow a link.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// mayWriteCopy spares a file that is there already, unless it is a rival's copy: an earlier package may point at it.
func (p *Writer) mayWriteCopy(resultPath string, rivals []*schema.Window) bool {
	if !p.stemIsFree(resultPath, rivals) || p.isClientsFile(resultPath) {
		return false
	}
	if !exists(filepath.Join(p.logDir(), resultPath)) {
		return true
	}
	return slices.ContainsFunc(rivals, func(rival *schema.Window) bool { return rival.ResultPath == resultPath && p.hasCopy(rival) })
}
