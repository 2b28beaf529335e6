package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"srtscope/internal/openfile"
	"srtscope/schema"
)

// checkEvery paces the system calls that watch the disk, and the attempts to
// start a new segment after a failure. It is just short of a tick, so that no tick goes unchecked.
const checkEvery = 900 * time.Millisecond

// recordWriter has stored a record when endRecord returns.
type recordWriter interface {
	io.WriteCloser
	endRecord() error
}

// segmentWriter appends only to files that it created. After a failed write,
// which may have left half a record, it moves on to a new segment.
type segmentWriter struct {
	disk    *Disk
	segment schema.Segment

	file    *os.File
	out     recordWriter
	line    []byte
	checked time.Time
	refusal error // holds until the next check

	checkDue atomic.Bool
}

func (w *segmentWriter) write(e Entry) error {
	if w.checkDue.Swap(false) || time.Since(w.checked) >= checkEvery {
		w.checked = time.Now()
		w.refusal = w.check()
	}
	if w.refusal != nil {
		return w.refusal
	}

	if w.holdsBodies() && w.disk.MaxBytes > 0 {
		if err := w.disk.checkSize(w.lineSize(e)); err != nil {
			return err
		}
	}

	if err := w.writeLine(e); err != nil {
		w.refusal = err
		w.abandon()
	}
	return w.refusal
}

func (w *segmentWriter) lineSize(e Entry) (size int) {
	for piece := range pieces(e, &w.line) {
		size += len(piece)
	}
	return size
}

func (w *segmentWriter) writeLine(e Entry) error {
	for piece := range pieces(e, &w.line) {
		if _, err := w.out.Write(piece); err != nil {
			return err
		}
	}
	return w.out.endRecord()
}

func (w *segmentWriter) holdsBodies() bool { return w.segment.Stream != schema.StreamErrors }

// check also makes NFS send what was written, as any stat of the file does, so that other nodes see it without a sync.
func (w *segmentWriter) check() error {
	if w.file != nil && openfile.LostItsName(w.file) {
		w.disk.Warnf("%s was removed or moved: the capture goes on in a new file", w.file.Name())
		_ = w.close() // nobody will read it under this name
	}
	if w.file == nil {
		if err := w.open(); err != nil {
			return err
		}
	}

	if w.holdsBodies() {
		return w.disk.checkFree()
	}
	return nil
}

func (w *segmentWriter) open() error {
	if err := os.MkdirAll(w.disk.Dir, 0o777); err != nil {
		return err
	}

	for ; ; w.segment.Number++ {
		path := filepath.Join(w.disk.Dir, w.segment.Name())
		// O_APPEND, in case srt-slurm's scraper opens the same file later.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return err
		}

		w.file = file
		w.out = countedFile{file, w.disk}
		if w.segment.Compression == schema.Zstd {
			w.out = newCompressor(w.out)
		}
		return nil
	}
}

// abandon closes a segment after a failed write, and removes it if it is empty,
// so that a full disk does not collect a file a second.
func (w *segmentWriter) abandon() {
	if info, err := w.file.Stat(); err == nil && info.Size() == 0 && !openfile.LostItsName(w.file) {
		_ = os.Remove(w.file.Name()) // an empty segment does no harm
	}
	_ = w.close() // the write's error says it all
}

func (w *segmentWriter) close() error {
	if w.file == nil {
		return nil
	}

	err := w.out.Close()
	w.file = nil
	w.out = nil
	if err != nil {
		return fmt.Errorf("closing %s: %w", w.segment.Name(), err)
	}
	return nil
}

// countedFile adds what is written to the disk's total.
type countedFile struct {
	*os.File
	disk *Disk
}

func (countedFile) endRecord() error { return nil }

func (f countedFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	f.disk.written.Add(int64(n))
	return n, err
}
