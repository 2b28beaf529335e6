package outfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// writeDescriptor takes a descriptorPath. Opening that would give a file an offset of its own,
// and this output and the job's other output would write over each other.
func (f File) writeDescriptor(path string, fill func(io.Writer) error) error {
	match := descriptorPath.FindStringSubmatch(path)
	if match[1] != RealPath("/proc/self") {
		if stream := streamTo(path); stream != nil {
			return fill(stream)
		}
		return writeThrough(path, os.O_APPEND, fill)
	}

	number, err := strconv.Atoi(match[2])
	if err != nil || !inheritedForWriting(number) {
		return fmt.Errorf("%s is not open for writing: redirect it in the shell, or name a file", f.Path)
	}
	duplicate, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}

	file := os.NewFile(uintptr(duplicate), f.Path)
	return errors.Join(fill(file), file.Close())
}

// inheritedForWriting is false for the descriptors of Go's runtime, which all close on exec.
func inheritedForWriting(descriptor int) bool {
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return false
	}
	status, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFL, 0)
	return err == nil && status&unix.O_ACCMODE != unix.O_RDONLY
}

// streamTo returns standard output or standard error if it goes to the file at path, and else nil.
func streamTo(path string) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if Same(stream.Name(), path) {
			return stream
		}
	}
	return nil
}
