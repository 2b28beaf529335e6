package journal

import (
	"cmp"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// window is how far back a record finds its likeness: the body of the worker
// before it, even if that is a Dynamo worker's 0.85 MB.
const window = 2 << 20

// compressor is one zstd stream that is flushed after each record, so that a
// kill loses no record that was written before it.
type compressor struct {
	encoder *zstd.Encoder
	file    io.WriteCloser
}

func newCompressor(file io.WriteCloser) compressor {
	encoder, _ := zstd.NewWriter(file, // only wrong options fail
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(1))
	return compressor{encoder, file}
}

func (c compressor) Write(record []byte) (int, error) {
	n, err := c.encoder.Write(record)
	return n, cmp.Or(err, c.encoder.Flush())
}

func (c compressor) Close() error { return errors.Join(c.encoder.Close(), c.file.Close()) }
