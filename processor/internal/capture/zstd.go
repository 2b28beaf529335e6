package capture

import (
	"errors"
	"fmt"
	"io"
	"math"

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
	file      packedFile
	maxWindow uint64
	checksum  bool // the current frame has one
}

func openZstd(file io.Reader, maxLine int) (*zstdFrames, error) {
	// The decoder's own goroutines cost a third more, and wait for each other at every block.
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}

	maxWindow := maxWindowUnder(maxLine)
	packed := newPackedFile(file, zstdSign(maxWindow), blockHeaderBytes+maxBlockBytes)
	return &zstdFrames{Decoder: decoder, file: packed, maxWindow: maxWindow}, nil
}

func (z *zstdFrames) next() error {
	header, err := z.peekHeader()
	for err == nil && header.Skippable {
		// If its size is wrong, it must not hide the frames after it.
		if err := z.file.skipToStart(int64(header.HeaderSize) + int64(header.SkippableSize)); err != nil {
			return insideFrame(err)
		}
		header, err = z.peekHeader()
	}
	if err != nil {
		return err
	}

	if window := windowOf(header); window > z.maxWindow {
		return &windowError{window}
	}
	frame, err := beginZstdFrame(z.file, header)
	if err != nil {
		return err
	}
	z.checksum = header.HasCheckSum
	return z.Reset(frame)
}

func (z *zstdFrames) skipDamage() error {
	return z.file.skipToStart(math.MaxInt64)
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

func windowOf(header zstd.Header) uint64 {
	if header.SingleSegment {
		return header.FrameContentSize
	}
	return header.WindowSize
}

// zstdSign knows a frame by its first block.
func zstdSign(maxWindow uint64) startSign {
	// The header that stands in for the frame's own asks for the window of one block.
	const smallHeader = zstdMagic + "\x00\x38"

	var decoder *zstd.Decoder // few files need it
	var frame, text []byte
	unpack := func(packed []byte) []byte {
		block := firstBlock(packed, maxWindow)
		if block == nil {
			return nil
		}
		if decoder == nil {
			// Only wrong options fail. Without a stream it starts no goroutine, and needs no Close.
			decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		}

		frame = append(append(frame[:0], smallHeader...), block...)
		frame[len(smallHeader)] |= lastBlockBit
		var err error
		if text, err = decoder.DecodeAll(frame, text[:0]); err != nil {
			return nil
		}
		return text
	}
	return startSign{magic: []byte(zstdMagic), reach: maxFrameHeaderBytes + blockHeaderBytes + maxBlockBytes, unpack: unpack}
}

// firstBlock returns that of the frame that packed begins with, with its header. It is nil unless it is whole and may hold records.
func firstBlock(packed []byte, maxWindow uint64) []byte {
	var header zstd.Header
	if header.Decode(packed) != nil || windowOf(header) > maxWindow || len(packed) < header.HeaderSize+blockHeaderBytes {
		return nil
	}

	packed = packed[header.HeaderSize:]
	block := parseBlockHeader(packed)
	end := blockHeaderBytes + block.packedBytes()
	if !block.isPossible() || block.kind() == repeatedByte || end > len(packed) {
		return nil
	}
	return packed[:end]
}
