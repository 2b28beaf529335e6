package sources

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"srtscope/internal/outfile"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// CheckOutput refuses a path at which a file would replace a part of the input or of its tables, or be taken for one.
func (in Input) CheckOutput(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() { // a terminal, a pipe or /dev/null holds nothing to lose
		return nil
	}

	read := in.list()
	for _, file := range append(read.files, in.processedFiles()...) {
		if file == path {
			return fmt.Errorf("%s belongs to the input: choose another file", path)
		}
		if outfile.Same(file, path) {
			return fmt.Errorf("%s would write into %s, which belongs to the input: choose another file", path, file)
		}
	}
	if read.wouldRead(path) || containsSame(read.packages, path) {
		return fmt.Errorf("%s would be read as part of the capture: choose another name", path)
	}
	return nil
}

// CheckOutputDir refuses a directory in which the processed files would replace or spoil a part of the input.
func (in Input) CheckOutputDir(out string) error {
	read := in.list()
	if read.wouldRead(out) || (containsSame(read.packages, out) && !outfile.Same(in.Dir, out)) {
		return fmt.Errorf("%s is a place of the capture in %s, which the tables would spoil: use another --out", out, in.Dir)
	}

	realOut := outfile.RealPath(out)
	for _, file := range read.files {
		// Another name for the file would keep its content, and so a hard link needs no check.
		path := outfile.RealPath(file)
		if filepath.Dir(path) == realOut && slices.Contains(tables.Names, filepath.Base(path)) {
			return fmt.Errorf("%s belongs to the input, and would be lost: move it, or use another --out", file)
		}
	}
	return nil
}

// processedFiles returns the places of processed/, and the files of ours in a directory that is itself a processed one.
func (in Input) processedFiles() (paths []string) {
	for _, name := range tables.Names {
		paths = append(paths, filepath.Join(in.Dir, schema.ProcessedDir, name))
		if path := filepath.Join(in.Dir, name); tables.IsOurs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
