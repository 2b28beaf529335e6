package schema

import (
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextBytes admits a client's result with every token's timing in it.
const maxTextBytes = 1 << 30

// TextReader decodes a file that a person may have saved: UTF-8, or what its
// byte order mark says.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// ReadText returns a whole regular file through TextReader.
func ReadText(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would block
	if err != nil {
		return nil, err
	}
	defer f.Close()

	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxTextBytes {
		return nil, fmt.Errorf("%s is not a regular file of at most 1 GiB", path)
	}
	return io.ReadAll(TextReader(f))
}
