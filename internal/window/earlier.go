package window

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"srtscope/internal/openfile"
)

// edgeBytes at both ends of a file tell it from one that was written over.
const edgeBytes = 8 << 10

// earlierFile is the result file as it was before its client started.
type earlierFile struct {
	info  os.FileInfo
	edges []byte
}

// noteEarlier returns nil if there is no such file yet, as is usual.
func noteEarlier(path string) *earlierFile {
	info, err := openfile.FreshStat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return &earlierFile{info: info, edges: readEdges(path, info.Size())}
}

// readEdges returns both ends of a file's first size bytes, or nil.
func readEdges(path string, size int64) []byte {
	file, _, err := openfile.Regular(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	length := min(size, edgeBytes)
	edges, err := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, length), io.NewSectionReader(file, size-length, length)))
	if err != nil {
		return nil
	}
	return edges
}

// change is what became of a result file while its client ran.
type change int

const (
	missing change = iota
	untouched
	sameAgain // it was written, and holds what it held
	appended
	rewritten // or it is new
)

func (e *earlierFile) change(path string) change {
	now, err := openfile.FreshStat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return missing
	case err != nil || e == nil: // reading will explain an error
		return rewritten
	case os.SameFile(e.info, now) && stampOf(e.info) == stampOf(now):
		return untouched
	case len(e.edges) == 0 || !bytes.Equal(e.edges, readEdges(path, e.info.Size())):
		return rewritten
	case now.Size() > e.info.Size():
		return appended
	}
	return sameAgain
}

// isUTF16 reports whether the file can be decoded only from its start.
func (e *earlierFile) isUTF16() bool {
	return bytes.HasPrefix(e.edges, []byte("\xff\xfe")) || bytes.HasPrefix(e.edges, []byte("\xfe\xff"))
}
