package chunks

import (
	"encoding/binary"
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

// appendLevels begins a page with its definition levels: their length in bytes, then runs of 0 for null and 1 for a value.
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

// Range is the indexes from First up to End.
type Range struct{ First, End int32 }

// Indexed writes a required column whose rows are the dictionary's entries in the ranges.
func (e *Encoder) Indexed(dictionary []int64, ranges []Range) {
	stats := writeDictionary(e, dictionary)

	width := indexBytes(len(dictionary))
	e.scratch = e.scratch[:0]
	for index := range dictionary {
		e.scratch = appendIndex(e.scratch, index, width)
	}

	e.indexPage(width, stats, func() {
		for _, r := range ranges {
			e.page = append(e.page, e.scratch[int(r.First)*width:int(r.End)*width]...)
		}
	})
}

// indexPage writes a required column as one bit-packed run, in groups of 8. Whole bytes let zstd find the repeats.
func (e *Encoder) indexPage(width int, stats format.Statistics, appendIndexes func()) {
	groups := (e.group.rows + 7) / 8
	e.page = append(e.page, byte(8*width))
	e.page = binary.AppendUvarint(e.page, uint64(groups)<<1|1)
	appendIndexes()

	padding := (8*groups - e.group.rows) * width
	e.page = append(e.page, make([]byte, padding)...)
	e.dataPage(format.RLEDictionary, stats)
}

// Integers writes a required column.
func (e *Encoder) Integers(values []int64) {
	for _, v := range values {
		e.page = binary.LittleEndian.AppendUint64(e.page, uint64(v))
	}
	e.dataPage(format.Plain, boundsOf(values))
}

func writeDictionary[T Value](e *Encoder, dictionary []T) format.Statistics {
	for _, value := range dictionary {
		if text, ok := any(value).(string); ok {
			e.page = binary.LittleEndian.AppendUint32(e.page, uint32(len(text)))
		}
		e.page = appendValue(e.page, value)
	}
	e.dictionaryPage(len(dictionary))
	return boundsOf(dictionary)
}

func boundsOf[T Value](values []T) format.Statistics {
	return format.Statistics{
		MinValue: appendValue(nil, slices.Min(values)),
		MaxValue: appendValue(nil, slices.Max(values)),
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
