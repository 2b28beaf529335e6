package chunks

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type row struct {
	Time   int64   `parquet:"time"`
	Name   string  `parquet:"name"`
	Number *int64  `parquet:"number"`
	Note   *string `parquet:"note"`
	Value  float64 `parquet:"value"`
}

func encode(t *testing.T, e *Encoder, rows []row) *RowGroup {
	var (
		names, notes Runs[string]
		numbers      Runs[int64]
		times        []int64
		indexes      []int32
		values       []float64
	)
	for i, r := range rows {
		names.Add(&r.Name, 1)
		numbers.Add(r.Number, 1)
		notes.Add(r.Note, 1)
		times, indexes, values = append(times, r.Time), append(indexes, int32(i)), append(values, r.Value)
	}
	e.Begin(len(rows))
	e.Indexed(times, indexes)
	names.Encode(e)
	numbers.Encode(e)
	notes.Encode(e)
	e.Doubles(values)
	group, err := e.End()
	require.NoError(t, err)
	return group
}

// The sizes sit on both sides of each width of a dictionary index.
func TestReadsBackAsParquetGoWritesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ours, theirs bytes.Buffer
	file, err := NewFile[row](&ours)
	require.NoError(t, err)
	encoder, err := file.NewEncoder()
	require.NoError(t, err)
	reference := parquet.NewGenericWriter[row](&theirs)

	var all []row
	for _, size := range []int{1, 7, 8, 256, 257, 65536, 65537} {
		rows := make([]row, size)
		for i := range rows {
			rows[i] = row{Time: random.Int64(), Name: "n" + strconv.Itoa(i/3), Value: random.NormFloat64()}
			if i%50 < 30 {
				rows[i].Number = new(int64(i/20 - 5))
			}
			if size > 8 && i%7 != 0 {
				rows[i].Note = new([]string{"a", "é"}[i/9%2])
			}
		}
		require.NoError(t, file.Append(encode(t, encoder, rows)))
		_, err := reference.Write(rows)
		require.NoError(t, err)
		require.NoError(t, reference.Flush())
		all = append(all, rows...)
	}
	require.NoError(t, file.Close())
	require.NoError(t, reference.Close())

	got, err := parquet.Read[row](bytes.NewReader(ours.Bytes()), int64(ours.Len()))
	require.NoError(t, err)
	require.Equal(t, all, got)
	for g, want := range reference.File().Metadata().RowGroups {
		for c, column := range want.Columns[:4] {
			assert.Equal(t, column.MetaData.Statistics.NullCount, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.NullCount)
			assert.Equal(t, column.MetaData.Statistics.MinValue, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.MinValue)
			assert.Equal(t, column.MetaData.Statistics.MaxValue, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.MaxValue)
		}
	}
}
