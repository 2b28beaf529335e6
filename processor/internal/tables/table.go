package tables

import (
	"iter"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"srtscope/processor/internal/tables/chunks"
	"srtscope/schema"
)

// tableGroupRows bounds the memory of a table: parquet-go's row groups have no bound by default.
const tableGroupRows = 64 << 10

var (
	codec   = &zstd.Codec{Level: zstd.SpeedFastest}
	version = parquet.KeyValueMetadata(schema.TablesVersionKey, strconv.Itoa(schema.TablesVersion))
)

// Table writes rows one by one.
type Table[Row any] struct {
	writer  *parquet.GenericWriter[Row]
	pending []Row
}

// NewTable stages the named table in out.
func NewTable[Row any](out *Output, name string) (*Table[Row], error) {
	w, err := out.Create(name)
	if err != nil {
		return nil, err
	}

	writer := parquet.NewGenericWriter[Row](w,
		version,
		parquet.Compression(codec),
		parquet.MaxRowsPerRowGroup(tableGroupRows),
		parquet.PageBufferSize(64<<10),
		parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
	)
	return &Table[Row]{writer: writer, pending: make([]Row, 0, 256)}, nil
}

// newChunkedTable stages a table whose writer lays out the columns itself.
func newChunkedTable[Row any](out *Output, name string) (*chunks.File, error) {
	w, err := out.Create(name)
	if err != nil {
		return nil, err
	}
	return chunks.NewFile[Row](w, version)
}

// Add appends a row. What it points to must not change afterwards.
func (t *Table[Row]) Add(row Row) error {
	t.pending = append(t.pending, row)
	if len(t.pending) < cap(t.pending) {
		return nil
	}
	return t.flush()
}

func (t *Table[Row]) flush() error {
	_, err := t.writer.Write(t.pending)
	t.pending = t.pending[:0]
	return err
}

// Close ends the table.
func (t *Table[Row]) Close() error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.writer.Close()
}

// writeTable stages a whole table.
func writeTable[Row any](out *Output, name string, rows iter.Seq[Row]) error {
	table, err := NewTable[Row](out, name)
	if err != nil {
		return err
	}
	return table.writeAll(rows)
}

// writeAll appends the rows, and ends the table.
func (t *Table[Row]) writeAll(rows iter.Seq[Row]) error {
	for row := range rows {
		if err := t.Add(row); err != nil {
			return err
		}
	}
	return t.Close()
}
