package status

import (
	"errors"
	"fmt"
	"io"
	"os"

	"srtscope/internal/openfile"
	"srtscope/schema"
)

// readFile opens a file, as long as it is now, for read. To reach its start is no error.
func (l *look) readFile(path string, read func(*io.SectionReader) error) error {
	file, size, err := openfile.Regular(path)
	if err != nil {
		return err
	}
	defer file.Close()

	section := io.NewSectionReader(countedFile{file, &l.bytesRead}, 0, size)
	if err := read(section); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

type countedFile struct {
	file  *os.File
	total *int64
}

func (f countedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	*f.total += int64(n)
	return n, err
}

// modifiedNS is 0 for a file that is absent.
func modifiedNS(path string) int64 {
	info, err := openfile.FreshStat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

func (l *look) listFiles() (files []schema.Segment, err error) {
	entries, err := os.ReadDir(l.dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s has no capture: there is no such directory", l.dir)
	} else if err != nil {
		return nil, fmt.Errorf("%w: give the --log-dir of srt-capture run", err)
	}

	for _, entry := range entries {
		if file, ok := schema.ParseSegment(entry.Name()); ok {
			files = append(files, file)
		}
	}
	return files, nil
}
