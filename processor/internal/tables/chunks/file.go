// Package chunks writes a flat Parquet table from runs of equal values.
//
// Nine of the ten columns of samples.parquet repeat one value for a whole
// series, and Parquet stores such a run in a few bytes. parquet-go takes values
// one by one and would spend most of the processor's time finding the runs
// again, so this package lays out the pages itself. The schema and all Thrift
// structures are parquet-go's, and tests compare the result with what it writes.
package chunks

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const magic = "PAR1"

// File is a table being written.
type File struct {
	out    io.Writer
	offset int64
	meta   format.FileMetaData
}

// NewFile starts a table with the columns of Row.
func NewFile[Row any](out io.Writer, options ...parquet.WriterOption) (*File, error) {
	// An empty table by parquet-go supplies the schema and the rest of the footer.
	var empty bytes.Buffer
	if err := parquet.NewGenericWriter[Row](&empty, options...).Close(); err != nil {
		return nil, err
	}
	template, err := parquet.OpenFile(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(out, magic)
	return &File{out: out, offset: int64(len(magic)), meta: *template.Metadata()}, err
}

// Append writes a row group that has all its columns.
func (f *File) Append(g *RowGroup) error {
	group := format.RowGroup{
		Columns:             g.columns,
		NumRows:             int64(g.rows),
		FileOffset:          f.offset,
		TotalCompressedSize: int64(len(g.data)),
		Ordinal:             int16(len(f.meta.RowGroups)),
	}
	for i := range group.Columns {
		column := &group.Columns[i].MetaData
		column.DataPageOffset += f.offset
		if column.Encoding[0] == format.RLEDictionary {
			column.DictionaryPageOffset += f.offset
		}
		group.TotalByteSize += column.TotalUncompressedSize
	}

	f.meta.RowGroups = append(f.meta.RowGroups, group)
	f.meta.NumRows += group.NumRows
	f.offset += int64(len(g.data))
	_, err := f.out.Write(g.data)
	return err
}

// Close writes the footer.
func (f *File) Close() error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.meta)
	if err != nil {
		return err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	_, err = f.out.Write(append(footer, magic...))
	return err
}
