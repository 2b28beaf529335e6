package capture

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// The layout of a frame, from RFC 8878.
const (
	zstdMagic           = "\x28\xb5\x2f\xfd"
	maxFrameHeaderBytes = 18
	blockHeaderBytes    = 3
	maxBlockBytes       = 128 << 10
	checksumBytes       = 4

	lastBlockBit   = 0b001
	blockTypeBits  = 0b110
	repeatedByte   = 0b010 // the type of a block that stores one byte, whatever its size
	reservedType   = 0b110
	blockSizeShift = 3
)

var (
	errImpossibleBlock = errors.New("impossible block header")
	errOverrun         = errors.New("a frame runs into the next")
)

type blockHeader int

func parseBlockHeader(b []byte) blockHeader {
	return blockHeader(b[0]) | blockHeader(b[1])<<8 | blockHeader(b[2])<<16
}

func (h blockHeader) kind() int { return int(h & blockTypeBits) }

func (h blockHeader) isPossible() bool {
	return h.kind() != reservedType && h>>blockSizeShift <= maxBlockBytes
}

func (h blockHeader) packedBytes() int {
	if h.kind() == repeatedByte {
		return 1
	}
	return int(h >> blockSizeShift)
}

// zstdFrame reads the packed bytes of one frame, by following the headers of its blocks. Whatever
// those say, it never reads past the start of another frame, so damage cannot spread to that.
//
// It puts an empty block at the end. The decoder withholds the last block if the checksum
// fails, and in a small file that has all the records that say which time is in doubt.
type zstdFrame struct {
	file        packedFile
	hasChecksum bool

	header    []byte // of the frame or of a block; it comes next
	unread    int    // bytes of the file that come after that
	lastBegun bool   // the file's last block
	ended     bool   // no block follows
}

// beginZstdFrame takes the header that the file is at.
func beginZstdFrame(file packedFile, header zstd.Header) (*zstdFrame, error) {
	f := &zstdFrame{file: file, hasChecksum: header.HasCheckSum, header: []byte(zstdMagic)}
	if _, err := file.Discard(len(zstdMagic)); err != nil {
		return nil, insideFrame(err)
	}
	return f, f.admit(header.HeaderSize - len(zstdMagic))
}

func (f *zstdFrame) Read(p []byte) (int, error) {
	if len(f.header) == 0 && f.unread == 0 {
		if err := f.nextBlock(); err != nil {
			return 0, err
		}
	}

	if len(f.header) > 0 {
		n := copy(p, f.header)
		f.header = f.header[n:]
		return n, nil
	}

	n, err := f.file.Read(p[:min(len(p), f.unread)])
	f.unread -= n
	return n, insideFrame(err)
}

// admit lets the decoder have the next bytes of the file, unless a frame begins among them.
func (f *zstdFrame) admit(count int) error {
	at, err := f.file.findStart(count)
	if err != nil {
		return err
	}
	if at >= 0 {
		return errOverrun
	}
	f.unread = count
	return nil
}

func (f *zstdFrame) nextBlock() error {
	if f.ended {
		return io.EOF
	}
	if f.lastBegun {
		return f.end()
	}

	block, err := f.peekBlockHeader()
	if err != nil {
		return err
	}
	if err := f.admit(blockHeaderBytes + block.packedBytes()); err != nil {
		return err
	}

	f.header = make([]byte, blockHeaderBytes)
	if _, err := io.ReadFull(f.file, f.header); err != nil {
		return insideFrame(err)
	}
	f.header[0] &^= lastBlockBit
	f.unread -= blockHeaderBytes
	f.lastBegun = block&lastBlockBit != 0
	return nil
}

func (f *zstdFrame) end() error {
	if f.hasChecksum {
		if err := f.admit(checksumBytes); err != nil {
			return err
		}
	}
	f.header = []byte{lastBlockBit, 0, 0}
	f.ended = true
	return nil
}

// peekBlockHeader passes over zeros, which are empty blocks, since the decoder is slow at those.
func (f *zstdFrame) peekBlockHeader() (blockHeader, error) {
	for afterZeros := false; ; afterZeros = true {
		ahead, err := f.file.peek(len(zstdMagic))
		if err != nil {
			return 0, err
		}
		// A writer that is killed stops between two blocks, and no block begins as a frame does.
		if len(ahead) < blockHeaderBytes || (string(ahead) == zstdMagic && !afterZeros) {
			return 0, errCutShort
		}

		block := parseBlockHeader(ahead)
		if !block.isPossible() {
			return 0, errImpossibleBlock
		}
		if block != 0 {
			return block, nil
		}
		if _, err := f.file.Discard(blockHeaderBytes); err != nil {
			return 0, err
		}
	}
}

// insideFrame tells the file's end from the decoder's io.ErrUnexpectedEOF, which a corrupt block gives too.
func insideFrame(err error) error {
	if errors.Is(err, io.EOF) {
		return errCutShort
	}
	return markCutShort(err)
}
