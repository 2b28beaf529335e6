package journal

import (
	"errors"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"
)

// window is how far back zstd looks for text that repeats. It reaches the body
// of the worker before, even if that is a Dynamo worker's 0.85 MB.
const window = 2 << 20

// A frame ends at the first of these limits. Damage costs no more than the frames that it touches, and a
// reader can start at any frame; but the first record of each compresses badly, with nothing before it.
const (
	frameAge     = 5 * time.Second
	frameRecords = 32
	frameBytes   = 8 << 20
)

// compressor is a zstd stream that is flushed after each record, so that a
// kill loses no record that was written before it. Frames end between records.
type compressor struct {
	encoder *zstd.Encoder
	file    io.WriteCloser

	// Of the open frame.
	begun          time.Time
	records, bytes int
}

func newCompressor(file io.WriteCloser) *compressor {
	encoder, _ := zstd.NewWriter(file, // only wrong options fail
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	return &compressor{encoder: encoder, file: file}
}

func (c *compressor) Write(piece []byte) (int, error) {
	if c.bytes == 0 {
		c.begun = time.Now()
	}
	c.bytes += len(piece)
	return c.encoder.Write(piece)
}

func (c *compressor) endRecord() error {
	c.records++
	if c.records < frameRecords && c.bytes < frameBytes && time.Since(c.begun) < frameAge {
		return c.encoder.Flush()
	}

	err := c.encoder.Close()
	c.encoder.Reset(c.file)
	c.records = 0
	c.bytes = 0
	return err
}

func (c *compressor) Close() error { return errors.Join(c.encoder.Close(), c.file.Close()) }
