// Package outfile writes the file that a user names with -o, and loses no other by it.
// It also tells where a path really leads, for all that must spare a file.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"srtscope/internal/atomicfile"
)

// File is where a command's output goes.
type File struct {
	Path   string // "" and "-" mean Stdout
	Stdout io.Writer

	// Check refuses a path that leads to an input, or to where a file would be read as one.
	Check func(path string) error
	// Kind names what is written, such as "export", and IsEarlier recognises one by its content.
	Kind      string
	IsEarlier func(content *io.SectionReader) bool
}

// Write gives the file what fill writes. Any refusal comes before fill is called.
//
// A regular file is replaced once the new one is whole, and only if it is empty or an earlier one of
// its Kind. Links to it stay, and so does its mode. A descriptor, a device or a pipe is written through.
func (f File) Write(fill func(io.Writer) error) error {
	if f.Path == "" || f.Path == "-" {
		return fill(f.Stdout)
	}
	if err := f.Check(f.Path); err != nil {
		return err
	}

	path := RealPath(f.Path)
	if descriptorPath.MatchString(path) {
		return f.writeDescriptor(path, fill)
	}

	info, err := os.Stat(path)
	if strings.HasSuffix(f.Path, "/") || (err == nil && info.IsDir()) {
		return fmt.Errorf("%s names a folder: name a file", f.Path)
	}
	if err == nil && !info.Mode().IsRegular() {
		return writeThrough(f.Path, 0, fill)
	}

	if err := f.checkReplaceable(path); err != nil {
		return err
	}
	if stream := streamTo(path); stream != nil { // a new file would cut off whatever else writes there
		return fill(stream)
	}
	return f.replace(path, fill)
}

// IsStdout reports whether the file is the standard output, by any name, which then has room for nothing else.
func (f File) IsStdout() bool {
	return f.Path == "" || f.Path == "-" || Same(f.Path, os.Stdout.Name())
}

func (f File) replace(path string, fill func(io.Writer) error) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s cannot be written: %w: make its folder first", f.Path, err)
	}

	return atomicfile.Rewrite(path, func(w io.Writer) error {
		if err := fill(w); err != nil {
			return err
		}
		return f.checkReplaceable(path) // the work may have taken minutes
	})
}

// checkReplaceable passes if there is no file.
func (f File) checkReplaceable(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // opening a FIFO would block
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w: remove it, or choose another name", err)
	}
	defer file.Close()

	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > 0 && !f.IsEarlier(io.NewSectionReader(file, 0, info.Size())) {
		return fmt.Errorf("%s is not an earlier %s, and would be lost: remove it, choose another name, or use the shell's >", f.Path, f.Kind)
	}
	if errors.Is(unix.Access(path, unix.W_OK), unix.EACCES) {
		return fmt.Errorf("%s is write-protected: remove it, or choose another name", f.Path)
	}
	return nil
}

// writeThrough neither creates nor truncates.
func writeThrough(path string, flags int, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}
