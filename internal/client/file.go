package client

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes is the most that is read of one file. That takes about a minute.
const maxFileBytes = 16 << 30

// File is what reading a client's file tells beside its runs.
type File struct {
	Info os.FileInfo
	// Plain means that it is one run's JSON object and no more, in UTF-8 without a byte order mark.
	Plain bool
}

// ReadFile gives each run in a client's file to visit, in order, and at least one unless it fails. It gives the
// whole runs of a damaged file too, and returns the first damage.
// Its errors name the file and the remedy, and quote nothing of the content. Those of visit are returned as they are.
func ReadFile(path string, opts Options, visit func(*Result) error) (File, error) {
	r := &reader{Options: opts, path: path, visit: visit}
	file, err := r.readFile(r.readAll)
	return file, cmp.Or(r.visitErr, err)
}

// Parse reads a client's file from memory. It returns at least one Result. zone is that of times written without one.
func Parse(data []byte, zone *time.Location) (results []Result, err error) {
	r := &reader{Options: Options{Zone: zone}, visit: func(result *Result) error {
		results = append(results, *result)
		return nil
	}}
	if err := r.readSource(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), r.readAll); err != nil {
		return nil, err
	}
	return results, nil
}

func (r *reader) readFile(read func() error) (File, error) {
	f, err := os.OpenFile(r.path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would block
	if err != nil {
		return File{}, unopened(r.path, err)
	}
	defer f.Close()

	info, err := f.Stat()
	switch {
	case err != nil:
		return File{}, unopened(r.path, err)
	case !info.Mode().IsRegular():
		return File{}, fmt.Errorf("%s is not a regular file: name the file that the client writes its result to", r.path)
	case info.Size()-r.From > maxFileBytes:
		return File{}, fmt.Errorf("%s is over the limit of %d GiB: let the client save fewer details", r.path, maxFileBytes>>30)
	}

	source := io.NewSectionReader(f, 0, info.Size())
	if err := r.readSource(source, read); err != nil {
		r.readPastDamage(source)
		return File{Info: info}, fmt.Errorf("%s: %w", r.path, err)
	}
	return File{Info: info, Plain: r.documents == 1 && !r.nested && r.From == 0 && !hasByteOrderMark(source)}, nil
}

func unopened(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return missingError(path)
	}
	return fmt.Errorf("%s cannot be read: %w", path, errors.Unwrap(err))
}

// missingError is the path of a file that is not there.
type missingError string

func (e missingError) Error() string { return string(e) + " does not exist" }

func (missingError) Unwrap() error { return fs.ErrNotExist }

// hasByteOrderMark is for a file that was read as JSON, which cannot start with any other byte above ASCII.
func hasByteOrderMark(source io.ReaderAt) bool {
	var first [1]byte
	_, _ = source.ReadAt(first[:], 0) // it was read a moment ago
	return first[0] > 0x7f
}

func (r *reader) readSource(source *io.SectionReader, read func() error) error {
	r.decoder = newDecoder(r.filtered(source))
	if err := read(); err != nil {
		return r.explain(err, source)
	}
	return nil
}

// filtered returns the JSON in source, from r.From on.
func (r *reader) filtered(source *io.SectionReader) io.Reader {
	section := io.NewSectionReader(source, r.From, source.Size()-r.From)
	buffered := bufio.NewReaderSize(progressReader{section, r.Progress}, int(min(section.Size(), 1<<20)))
	text := transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
	return transform.NewReader(text, &pythonFilter{maxText: maxTextBytes})
}

type progressReader struct {
	io.Reader
	progress func()
}

func (p progressReader) Read(buffer []byte) (int, error) {
	if p.progress != nil {
		p.progress()
	}
	return p.Reader.Read(buffer)
}

// explain puts an error of the decoder into our words. Its own would quote the file, which may hold prompts.
func (r *reader) explain(err error, source *io.SectionReader) error {
	const expected = "expected the JSON result that a benchmark client writes"

	syntax, inSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errEmpty):
		return fmt.Errorf("%w: %s, so see the client's log", err, expected)
	case errors.Is(err, errNotObject):
		return fmt.Errorf("line %d: %w: %s", r.lineAt(r.InputOffset(), source), err, expected)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: it is cut short: the client was killed or the disk was full, so run that load again",
			r.lineAt(source.Size()*2, source)) // past the end, even if the filter made the text longer
	case inSyntax:
		return fmt.Errorf("line %d: it is not JSON: %s", r.lineAt(syntax.ByteOffset, source), expected)
	}
	return err
}

// lineAt returns the line of an offset in the filtered text.
func (r *reader) lineAt(offset int64, source *io.SectionReader) int {
	var lines lineCounter
	before := io.MultiReader(io.NewSectionReader(source, 0, r.From), io.LimitReader(r.filtered(source), offset))
	_, _ = io.Copy(&lines, before) // after an error, the line so far is the best that is known
	return 1 + int(lines)
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}
