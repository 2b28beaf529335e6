// Package tables writes the files of a processed directory.
package tables

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// stagingDir is hidden, so that readers of a data set pass over it.
const stagingDir = ".srtscope-staging"

// Output stages files beside their destination and moves them in only when all
// are whole, so that a run that fails or is killed before Commit leaves the earlier ones.
type Output struct {
	RunID string

	dir     string
	lock    *os.File
	created bool // dir did not exist
	files   []*stagedFile
	rename  func(from, to string) error
}

type stagedFile struct {
	*bufio.Writer
	name string
	file *os.File
}

// NewOutput prepares to write into dir. Discard must follow.
func NewOutput(dir, runID string) (*Output, error) {
	_, err := os.Stat(dir)
	o := &Output{RunID: runID, dir: dir, created: errors.Is(err, fs.ErrNotExist), rename: os.Rename}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("%w: name a folder that can be written with --out", err)
	}
	if o.lock, err = os.Open(dir); err != nil {
		return nil, err
	}

	// Any other error is from a file system without locks.
	if err := syscall.Flock(int(o.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		o.lock.Close()
		return nil, fmt.Errorf("another srt-process is writing to %s: wait for it, or use another --out", dir)
	}

	staging := filepath.Join(dir, stagingDir)
	if err := makeEmptyDir(staging); err != nil {
		o.Discard()
		return nil, fmt.Errorf("%w: name a folder that can be written with --out", err)
	}
	return o, nil
}

func makeEmptyDir(path string) error {
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o777)
}

// Create stages the named file.
func (o *Output) Create(name string) (io.Writer, error) {
	if err := checkOurs(filepath.Join(o.dir, name)); err != nil {
		return nil, err
	}
	file, err := o.Scratch(name)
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

// Scratch returns a file that lasts until Discard. The caller closes it.
func (o *Output) Scratch(name string) (*os.File, error) {
	return os.Create(o.stagedPath(name))
}

// stagedPath ends in .tmp, so that no search for tables finds it.
func (o *Output) stagedPath(name string) string {
	return filepath.Join(o.dir, stagingDir, name+".tmp")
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

// checkOurs refuses to replace a user's file that has one of our names. Each
// of ours says "srtscope" near its start or its end.
func checkOurs(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}

	edge := make([]byte, 4096)
	for _, offset := range []int64{0, max(0, info.Size()-int64(len(edge)))} {
		if n, _ := f.ReadAt(edge, offset); bytes.Contains(edge[:n], []byte("srtscope")) {
			return nil
		}
	}
	return fmt.Errorf("%s was not written by srt-process, and would be lost: move it, or use another --out", path)
}

// Discard removes what was not committed. What it cannot remove, the next run does.
func (o *Output) Discard() {
	for _, f := range o.files {
		f.file.Close()
	}
	_ = os.RemoveAll(filepath.Join(o.dir, stagingDir))
	if o.created {
		_ = os.Remove(o.dir) // only if it is still empty
	}
	o.lock.Close()
}
