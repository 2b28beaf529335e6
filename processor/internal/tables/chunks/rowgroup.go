package chunks

import (
	"hash/crc32"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// RowGroup is encoded rows: for each column, perhaps a dictionary page, and one data page.
type RowGroup struct {
	rows    int
	data    []byte
	columns []format.ColumnChunk // with offsets into data
}

// Encoder builds row groups, one column after the other in the schema's order.
// Each goroutine needs its own.
type Encoder struct {
	schema []format.SchemaElement // of the columns
	zstd   *zstd.Encoder
	group  *RowGroup
	column format.ColumnMetaData
	err    error

	page, compressed, scratch []byte
	doubles                   *doubleDictionary
	known                     Runs[int64]
}

// NewEncoder returns an encoder of row groups for f.
func (f *File) NewEncoder() (*Encoder, error) {
	compressor, err := zstd.NewWriter(nil,
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(512<<10),
		zstd.WithEncoderCRC(false),
	)
	return &Encoder{schema: f.meta.Schema[1:], zstd: compressor}, err
}

// Begin starts a row group.
func (e *Encoder) Begin(rows int) {
	e.group = &RowGroup{rows: rows}
	e.err = nil
}

// End returns the row group.
func (e *Encoder) End() (*RowGroup, error) { return e.group, e.err }

func (e *Encoder) element() format.SchemaElement { return e.schema[len(e.group.columns)] }

func (e *Encoder) optional() bool { return e.element().RepetitionType.V == format.Optional }

// dictionaryPage writes e.page as the column's dictionary.
func (e *Encoder) dictionaryPage(entries int) {
	e.column.DictionaryPageOffset = int64(len(e.group.data))
	e.writePage(format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}),
	})
}

// dataPage writes e.page as the column's values, and ends the column.
func (e *Encoder) dataPage(encoding format.Encoding, stats format.Statistics) {
	e.column.DataPageOffset = int64(len(e.group.data))
	header := format.DataPageHeader{
		NumValues:               int32(e.group.rows),
		Encoding:                encoding,
		Statistics:              format.Statistics{NullCount: stats.NullCount},
		DefinitionLevelEncoding: format.RLE,
		RepetitionLevelEncoding: format.RLE,
	}
	e.writePage(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)})

	column := e.column
	column.Type = e.element().Type.V
	column.PathInSchema = []string{e.element().Name}
	column.Codec = format.Zstd
	column.NumValues = int64(e.group.rows)
	column.Statistics = stats
	column.Encoding = []format.Encoding{encoding, format.RLE}
	if encoding == format.RLEDictionary {
		column.Encoding = append(column.Encoding, format.Plain)
	}

	e.group.columns = append(e.group.columns, format.ColumnChunk{MetaData: column})
	e.column = format.ColumnMetaData{}
}

func (e *Encoder) writePage(header format.PageHeader) {
	e.compressed = e.zstd.EncodeAll(e.page, e.compressed[:0])
	header.UncompressedPageSize = int32(len(e.page))
	header.CompressedPageSize = int32(len(e.compressed))
	header.CRC = int32(crc32.ChecksumIEEE(e.compressed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		e.err = err
	}

	e.group.data = append(e.group.data, encoded...)
	e.group.data = append(e.group.data, e.compressed...)
	e.column.TotalUncompressedSize += int64(len(encoded) + len(e.page))
	e.column.TotalCompressedSize += int64(len(encoded) + len(e.compressed))
	e.page = e.page[:0]
}
