package export

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"srtscope/internal/exposition"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

const arrowBatchRows = 32 << 10

// arrowSchema is samples.parquet with the labels and URL of series.parquet.
var arrowSchema = arrow.NewSchema([]arrow.Field{
	{Name: "run_id", Type: arrow.BinaryTypes.String},
	{Name: "timestamp_ns", Type: arrow.PrimitiveTypes.Int64},
	{Name: "series_id", Type: arrow.PrimitiveTypes.Int64},
	{Name: "metric", Type: arrow.BinaryTypes.String},
	{Name: "labels", Type: arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String)},
	{Name: "endpoint_url", Type: arrow.BinaryTypes.String},
	{Name: "role", Type: arrow.BinaryTypes.String},
	{Name: "worker", Type: arrow.BinaryTypes.String},
	{Name: "rank", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	{Name: "window_id", Type: arrow.BinaryTypes.String, Nullable: true},
	{Name: "concurrency", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
	{Name: "value", Type: arrow.PrimitiveTypes.Float64},
}, new(arrow.MetadataFrom(map[string]string{schema.TablesVersionKey: strconv.Itoa(schema.TablesVersion)})))

type arrowSeries struct {
	id     int64
	metric string
	labels exposition.Labels
}

func writeArrow(ctx context.Context, w *bufio.Writer, source Source) (count int64, err error) {
	file, err := ipc.NewFileWriter(&positioned{Writer: w}, ipc.WithSchema(arrowSchema), ipc.WithZstd())
	if err != nil {
		return 0, err
	}

	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrowSchema)
	defer builder.Release()
	flush := func() error {
		record := builder.NewRecord()
		defer record.Release()
		return file.Write(record)
	}

	prepare := func(s capture.Series) *arrowSeries { return &arrowSeries{int64(s.ID), s.Name(), s.Labels()} }
	err = scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[arrowSeries]) error {
		e := s.Endpoint
		window := source.Window(s.TimestampNS)
		for _, sample := range samples {
			row := arrowRow{builder.Fields()}
			row.text(&source.RunID)
			row.number(&s.TimestampNS)
			row.number(&sample.series.id)
			row.text(&sample.series.metric)
			row.labels(sample.series.labels)
			row.text(&e.URL)
			row.text(&e.Role)
			row.text(&e.Worker)
			row.number(e.Rank)
			row.text(window.WindowID)
			row.number(window.Concurrency)
			row.next().(*array.Float64Builder).Append(sample.value)

			count++
			if count%arrowBatchRows == 0 {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err == nil && count%arrowBatchRows != 0 {
		err = flush()
	}
	if err != nil {
		return count, err
	}
	return count, file.Close()
}

// arrowRow appends to one column after the other.
type arrowRow struct{ columns []array.Builder }

func (r *arrowRow) next() array.Builder {
	column := r.columns[0]
	r.columns = r.columns[1:]
	return column
}

func (r *arrowRow) text(value *string) {
	column := r.next().(*array.StringBuilder)
	if value == nil {
		column.AppendNull()
	} else {
		column.Append(*value)
	}
}

func (r *arrowRow) number(value *int64) {
	column := r.next().(*array.Int64Builder)
	if value == nil {
		column.AppendNull()
	} else {
		column.Append(*value)
	}
}

func (r *arrowRow) labels(labels exposition.Labels) {
	column := r.next().(*array.MapBuilder)
	column.Append(true)
	for _, l := range labels {
		column.KeyBuilder().(*array.StringBuilder).Append(l.Name)
		column.ItemBuilder().(*array.StringBuilder).Append(l.Value)
	}
}

// positioned lets the file go to a pipe: its writer seeks only to ask where it is.
type positioned struct {
	io.Writer
	offset int64
}

func (p *positioned) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	p.offset += int64(n)
	return n, err
}

func (p *positioned) Seek(offset int64, whence int) (int64, error) {
	if offset != 0 || whence != io.SeekCurrent {
		return 0, errors.New("the Arrow file cannot be rewound")
	}
	return p.offset, nil
}
