package tables

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"
)

// spool keeps items in a scratch file, for a table that only the end of the pass can write.
type spool[Item any] struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

// newSpool must be followed by release.
func newSpool[Item any](out *Output, name string) (*spool[Item], error) {
	file, err := out.Scratch(name)
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewWriter(file)
	return &spool[Item]{file: file, buffer: buffer, encoder: gob.NewEncoder(buffer)}, nil
}

func (s *spool[Item]) add(item Item) error { return s.encoder.Encode(item) }

// replay visits the items in their order.
func (s *spool[Item]) replay(visit func(Item) error) error {
	if err := s.buffer.Flush(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}

	decoder := gob.NewDecoder(s.file)
	for {
		var item Item
		err := decoder.Decode(&item)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(item); err != nil {
			return err
		}
	}
}

func (s *spool[Item]) release() { s.file.Close() }
