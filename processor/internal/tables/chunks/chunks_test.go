package chunks

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/maybe"
)

type row struct {
	Time   int64    `parquet:"time"`
	Name   string   `parquet:"name"`
	Number *int64   `parquet:"number"`
	Note   *string  `parquet:"note"`
	ID     int64    `parquet:"id"`
	Mean   *float64 `parquet:"mean"`
	Value  float64  `parquet:"value"`
}

func encode(t *testing.T, e *Encoder, rows []row) *RowGroup {
	var (
		names, notes  Runs[string]
		numbers       Runs[int64]
		times, ids    []int64
		means, values []float64
	)
	for _, r := range rows {
		names.Add(&r.Name, 1)
		numbers.Add(r.Number, 1)
		notes.Add(r.Note, 1)
		times = append(times, r.Time)
		ids = append(ids, r.ID)
		means = append(means, maybe.Of(r.Mean))
		values = append(values, r.Value)
	}

	// The dictionary has the second half of the times first.
	all, half := int32(len(rows)), int32(len(rows)/2)
	e.Begin(len(rows))
	e.Indexed(slices.Concat(times[half:], times[:half]), []Range{{all - half, all}, {0, all - half}})
	names.Encode(e)
	numbers.Encode(e)
	notes.Encode(e)
	e.Integers(ids)
	e.KnownDoubles(means)
	e.Doubles(values)
	group, err := e.End()
	require.NoError(t, err)
	return group
}

// The sizes sit on both sides of each width of a dictionary index, and of the most doubles that get one.
func TestReadsBackAsParquetGoWritesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var ours, theirs bytes.Buffer
	file, err := NewFile[row](&ours)
	require.NoError(t, err)
	encoder, err := file.NewEncoder()
	require.NoError(t, err)
	reference := parquet.NewGenericWriter[row](&theirs)

	var all []row
	for _, size := range []int{1, 7, 8, 256, 257, maxDictionary, maxDictionary + 1, 65536, 65537} {
		rows := make([]row, size)
		for i := range rows {
			rows[i] = row{Time: random.Int64(), Name: "n" + strconv.Itoa(i/3), ID: random.Int64N(99) - 9, Value: random.NormFloat64()}
			if size > 7 && i%11 < 6 {
				rows[i].Mean = new(random.NormFloat64())
			}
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
		for c, column := range want.Columns[:6] {
			assert.Equal(t, column.MetaData.Statistics.NullCount, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.NullCount)
			assert.Equal(t, column.MetaData.Statistics.MinValue, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.MinValue)
			assert.Equal(t, column.MetaData.Statistics.MaxValue, file.meta.RowGroups[g].Columns[c].MetaData.Statistics.MaxValue)
		}
	}
}

func TestDoublesKeepTheirBitsInADictionary(t *testing.T) {
	type valueRow struct {
		Value float64 `parquet:"value"`
	}
	values := []float64{0, 0, math.Copysign(0, -1), math.NaN(), math.NaN(), 1, math.Inf(1), 0, 1, 1, -1}

	var written bytes.Buffer
	file, err := NewFile[valueRow](&written)
	require.NoError(t, err)
	encoder, err := file.NewEncoder()
	require.NoError(t, err)
	encoder.Begin(len(values))
	encoder.Doubles(values)
	group, err := encoder.End()
	require.NoError(t, err)
	require.NoError(t, file.Append(group))
	require.NoError(t, file.Close())

	assert.Len(t, encoder.doubles.entries, 6)
	rows, err := parquet.Read[valueRow](bytes.NewReader(written.Bytes()), int64(written.Len()))
	require.NoError(t, err)
	require.Len(t, rows, len(values))
	for i, value := range values {
		assert.Equal(t, math.Float64bits(value), math.Float64bits(rows[i].Value), "row %d", i)
	}
}
