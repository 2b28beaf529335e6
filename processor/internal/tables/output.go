// Package tables writes the files of a processed directory.
package tables

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Output stages files beside their destination and moves them in only when all
// are whole, so that a run that fails or is killed before Commit leaves the earlier ones.
type Output struct {
	RunID string

	dir     string
	folder  *os.File // its flock keeps out the first release, on this node
	staging *staging
	created bool // dir did not exist
	files   []*stagedFile
	scratch *os.File
	rename  func(from, to string) error
	check   func(path string) error // of a file that is about to be replaced
}

type stagedFile struct {
	*bufio.Writer
	name string
	file *os.File
}

// NewOutput prepares to write into dir. Discard must follow.
func NewOutput(dir, runID string) (*Output, error) {
	_, err := os.Stat(dir)
	o := &Output{RunID: runID, created: errors.Is(err, fs.ErrNotExist), rename: os.Rename, check: checkOurs}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("%w: name a folder that can be written with --out", err)
	}
	if o.dir, err = filepath.EvalSymlinks(dir); err != nil { // filepath.Join would take link/.. for nothing
		return nil, err
	}
	if o.folder, err = os.Open(dir); err != nil {
		return nil, err
	}

	// Any other error is from a file system without flock.
	if err := syscall.Flock(int(o.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		o.folder.Close()
		return nil, fmt.Errorf("another srt-process is writing to %s: wait for it, or use another --out", dir)
	}

	if o.staging, err = takeStaging(o.dir); err != nil {
		o.release()
		return nil, err
	}
	return o, nil
}

// Create stages the named file, which is one of the Names.
func (o *Output) Create(name string) (io.Writer, error) {
	file, err := o.createStaged(name)
	if err != nil {
		return nil, err
	}
	staged := &stagedFile{bufio.NewWriterSize(file, 64<<10), name, file}
	o.files = append(o.files, staged)
	return staged, nil
}

// Write stages the named file, whole.
func (o *Output) Write(name string, fill func(io.Writer) error) error {
	w, err := o.Create(name)
	if err != nil {
		return err
	}
	return fill(w)
}

// Scratch returns a file that lasts until Discard. There is only one.
func (o *Output) Scratch() (*os.File, error) {
	var err error
	o.scratch, err = o.createStaged(scratchName)
	return o.scratch, err
}

func (o *Output) createStaged(name string) (*os.File, error) {
	if err := o.staging.checkHeld(); err != nil {
		return nil, err
	}
	return os.Create(o.stagedPath(name))
}

func (o *Output) stagedPath(name string) string {
	return filepath.Join(o.dir, stagingDir, name+stagedSuffix)
}

// Open reads back a staged file that is whole.
func (o *Output) Open(name string) (*os.File, error) {
	for _, f := range o.files {
		if f.name != name {
			continue
		}
		if err := f.Flush(); err != nil {
			return nil, err
		}
	}
	return os.Open(o.stagedPath(name))
}

// Discard removes what was not committed. What it cannot remove, the next run does.
func (o *Output) Discard() {
	for _, f := range o.files {
		f.file.Close()
	}
	o.scratch.Close() // a nil file only gives an error
	o.staging.release()
	o.release()
}

func (o *Output) release() {
	if o.created {
		_ = os.Remove(o.dir) // only if it is still empty
	}
	o.folder.Close()
}
