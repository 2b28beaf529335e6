package chunks

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// Value is what a column of runs can hold.
type Value interface{ string | int64 }

// Runs is a column, as runs of equal values.
type Runs[T Value] []run[T]

type run[T Value] struct {
	value T
	null  bool
	rows  int
}

// Add appends rows of value; nil is null.
func (rs *Runs[T]) Add(value *T, rows int) {
	r := run[T]{null: value == nil, rows: rows}
	if value != nil {
		r.value = *value
	}

	last := len(*rs) - 1
	if last >= 0 && (*rs)[last].null == r.null && (*rs)[last].value == r.value {
		(*rs)[last].rows += rows
	} else {
		*rs = append(*rs, r)
	}
}

// Encode writes the runs as the next column of e, and empties them.
func (rs *Runs[T]) Encode(e *Encoder) {
	runs := *rs
	*rs = runs[:0]

	dictionary, indexes, nulls := runs.distinct()
	if e.optional() && len(dictionary) == 0 {
		runs.appendLevels(e)
		e.dataPage(format.Plain, format.Statistics{NullCount: nulls})
		return
	}

	stats := writeDictionary(e, dictionary)
	stats.NullCount = nulls
	if e.optional() {
		runs.appendLevels(e)
	}

	width := indexBytes(len(dictionary))
	e.page = append(e.page, byte(8*width))
	for _, r := range runs {
		if !r.null {
			e.page = appendRun(e.page, r.rows, indexes[r.value], width)
		}
	}
	e.dataPage(format.RLEDictionary, stats)
}

// distinct returns each value once, the place of each among them, and the rows that are null.
func (rs *Runs[T]) distinct() (values []T, indexes map[T]int, nulls int64) {
	indexes = map[T]int{}
	for _, r := range *rs {
		if r.null {
			nulls += int64(r.rows)
		} else if _, known := indexes[r.value]; !known {
			indexes[r.value] = len(values)
			values = append(values, r.value)
		}
	}
	return values, indexes, nulls
}

// appendLevels says which rows are null: their length, then runs of 0 and 1.
func (rs *Runs[T]) appendLevels(e *Encoder) {
	e.page = append(e.page, 0, 0, 0, 0)
	for _, r := range *rs {
		level := 1
		if r.null {
			level = 0
		}
		e.page = appendRun(e.page, r.rows, level, 1)
	}
	binary.LittleEndian.PutUint32(e.page, uint32(len(e.page)-4))
}

// Indexed writes a required column whose row i is dictionary[indexes[i]].
func (e *Encoder) Indexed(dictionary []int64, indexes []int32) {
	stats := writeDictionary(e, dictionary)

	// One bit-packed run, in groups of 8. Whole bytes let zstd find the repeats.
	width := indexBytes(len(dictionary))
	groups := (len(indexes) + 7) / 8
	e.page = append(e.page, byte(8*width))
	e.page = binary.AppendUvarint(e.page, uint64(groups)<<1|1)
	for _, index := range indexes {
		e.page = appendIndex(e.page, int(index), width)
	}

	padding := (8*groups - len(indexes)) * width
	e.page = append(e.page, make([]byte, padding)...)
	e.dataPage(format.RLEDictionary, stats)
}

// Doubles writes a required column. It gets no bounds: readers disagree on how NaN counts in them.
func (e *Encoder) Doubles(values []float64) {
	e.page = slices.Grow(e.page, 8*len(values))[:8*len(values)]
	for i, v := range values {
		binary.LittleEndian.PutUint64(e.page[8*i:], math.Float64bits(v))
	}
	e.dataPage(format.Plain, format.Statistics{})
}

func writeDictionary[T Value](e *Encoder, dictionary []T) format.Statistics {
	for _, value := range dictionary {
		if text, ok := any(value).(string); ok {
			e.page = binary.LittleEndian.AppendUint32(e.page, uint32(len(text)))
		}
		e.page = appendValue(e.page, value)
	}
	e.dictionaryPage(len(dictionary))

	return format.Statistics{
		MinValue: appendValue(nil, slices.Min(dictionary)),
		MaxValue: appendValue(nil, slices.Max(dictionary)),
	}
}

func appendValue[T Value](dst []byte, value T) []byte {
	if text, ok := any(value).(string); ok {
		return append(dst, text...)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(any(value).(int64)))
}

func indexBytes(entries int) int { return max(1, (bits.Len(uint(entries-1))+7)/8) }

func appendRun(dst []byte, rows, index, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(rows)<<1)
	return appendIndex(dst, index, width)
}

func appendIndex(dst []byte, index, width int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(index))[:len(dst)+width]
}
