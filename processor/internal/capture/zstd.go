package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// usualWindow is what RFC 8878 asks every decoder to allow. It holds under any --max-line.
const usualWindow = 8 << 20

// maxWindowUnder returns the most memory that a frame may ask for. Only a lowered --max-line takes from what the decoder allows.
func maxWindowUnder(maxLine int) uint64 {
	if maxLine < DefaultMaxLine {
		return uint64(max(maxLine, usualWindow))
	}
	return zstd.MaxWindowSize
}

// The layout of a frame, from RFC 8878.
const (
	maxFrameHeaderBytes = 18
	blockHeaderBytes    = 3
	checksumBytes       = 4

	lastBlockBit   = 0b001
	blockTypeBits  = 0b110
	repeatedByte   = 0b010 // the type of a block that stores one byte, whatever its size
	blockSizeShift = 3
)

// windowError refuses a frame that would take too much memory.
type windowError struct{ bytes uint64 }

func (e *windowError) Error() string {
	if e.bytes > zstd.MaxWindowSize {
		return fmt.Sprintf("its zstd frame needs a window of %d bytes, so unpack it with zstd -d --long=31", e.bytes)
	}
	return fmt.Sprintf("its zstd frame needs a window of %d bytes, so raise --max-line to that", e.bytes)
}

// zstdFrames gives the decoder one frame at a time, since the decoder does not tell where they end.
type zstdFrames struct {
	*zstd.Decoder
	file      *bufio.Reader
	maxWindow uint64
	checksum  bool // the current frame has one
}

func openZstd(file io.Reader, maxLine int) (*zstdFrames, error) {
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		return nil, err
	}
	return &zstdFrames{Decoder: decoder, file: bufio.NewReaderSize(file, readBuffer), maxWindow: maxWindowUnder(maxLine)}, nil
}

func (z *zstdFrames) next() error {
	header, err := z.peekHeader()
	for err == nil && header.Skippable {
		if _, err := z.file.Discard(header.HeaderSize + int(header.SkippableSize)); err != nil {
			return insideFrame(err)
		}
		header, err = z.peekHeader()
	}
	if err != nil {
		return err
	}

	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	if window > z.maxWindow {
		return &windowError{window}
	}
	z.checksum = header.HasCheckSum
	return z.Reset(&zstdFrame{file: z.file, unread: header.HeaderSize, hasChecksum: header.HasCheckSum})
}

func (z *zstdFrames) hasChecksum() bool { return z.checksum }

func (z *zstdFrames) peekHeader() (header zstd.Header, err error) {
	start, err := z.file.Peek(maxFrameHeaderBytes)
	if len(start) == 0 || (err != nil && !errors.Is(err, io.EOF)) {
		return header, err
	}
	err = header.Decode(start)
	return header, markCutShort(err)
}

func (z *zstdFrames) close() { z.Close() }

// zstdFrame reads the packed bytes of one frame, by following the headers of its blocks.
//
// It puts an empty block at the end. The decoder withholds the last block if the checksum
// fails, and in a small file that has all the records that say which time is in doubt.
type zstdFrame struct {
	file        *bufio.Reader
	hasChecksum bool

	blockHeader []byte // comes next
	unread      int    // bytes of the file that come after that
	lastBegun   bool   // the file's last block
	ended       bool   // no block follows
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	if len(f.blockHeader) == 0 && f.unread == 0 {
		if err := f.nextBlock(); err != nil {
			return 0, err
		}
	}

	if len(f.blockHeader) > 0 {
		n := copy(p, f.blockHeader)
		f.blockHeader = f.blockHeader[n:]
		return n, nil
	}

	n, err := f.file.Read(p[:min(len(p), f.unread)])
	f.unread -= n
	return n, insideFrame(err)
}

func (f *zstdFrame) nextBlock() error {
	if f.ended {
		return io.EOF
	}
	if f.lastBegun {
		f.blockHeader = []byte{lastBlockBit, 0, 0}
		f.ended = true
		if f.hasChecksum {
			f.unread = checksumBytes
		}
		return nil
	}

	header := make([]byte, blockHeaderBytes)
	if _, err := io.ReadFull(f.file, header); err != nil {
		return insideFrame(err)
	}
	bits := int(header[0]) | int(header[1])<<8 | int(header[2])<<16

	f.unread = bits >> blockSizeShift
	if bits&blockTypeBits == repeatedByte {
		f.unread = 1
	}
	f.lastBegun = bits&lastBlockBit != 0

	header[0] &^= lastBlockBit
	f.blockHeader = header
	return nil
}

// insideFrame tells the file's end from the decoder's io.ErrUnexpectedEOF, which a corrupt block gives too.
func insideFrame(err error) error {
	if errors.Is(err, io.EOF) {
		return errCutShort
	}
	return markCutShort(err)
}
