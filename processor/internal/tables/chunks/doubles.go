package chunks

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"srtscope/internal/maybe"
)

const (
	// maxDictionary is about where indexes stop being the smaller, in a row group of 128 Ki rows.
	maxDictionary = 12_000
	slotBits      = 16
)

// doubleDictionary finds the index of a double by its bits, in a table with open addressing.
type doubleDictionary struct {
	entries []uint64
	slots   [1 << slotBits]uint16 // 1 + an index, or 0
}

// hashFactor is random, so that no server can choose values that collide. No output depends on it.
var hashFactor = rand.Uint64() | 1

// indexOf adds a value that is new. It reports false if there is no room for that.
func (d *doubleDictionary) indexOf(bits uint64) (index uint16, ok bool) {
	mixed := bits * 0x9e3779b97f4a7c15 // whole numbers differ only in their high bits
	firstSlot := (mixed ^ mixed>>32) * hashFactor >> (64 - slotBits)

	for slot := firstSlot; ; slot = (slot + 1) % (1 << slotBits) {
		taken := d.slots[slot]
		switch {
		case taken != 0 && d.entries[taken-1] == bits:
			return taken - 1, true
		case taken != 0:
		case len(d.entries) == maxDictionary:
			return 0, false
		default:
			d.entries = append(d.entries, bits)
			d.slots[slot] = uint16(len(d.entries))
			return d.slots[slot] - 1, true
		}
	}
}

// Doubles writes a required column. It gets no bounds: readers disagree on how NaN counts in them.
//
// Where series share most of their values, indexes into those are smaller, and leave zstd a quarter of the bytes to search.
func (e *Encoder) Doubles(values []float64) {
	if !e.indexDoubles(values) {
		e.page = slices.Grow(e.page, 8*len(values))[:8*len(values)]
		for i, v := range values {
			binary.LittleEndian.PutUint64(e.page[8*i:], math.Float64bits(v))
		}
		e.dataPage(format.Plain, format.Statistics{})
		return
	}

	for _, bits := range e.doubles.entries {
		e.page = binary.LittleEndian.AppendUint64(e.page, bits)
	}
	e.dictionaryPage(len(e.doubles.entries))
	e.indexPage(2, format.Statistics{}, func() { e.page = append(e.page, e.scratch...) })
}

// indexDoubles fills the dictionary, and scratch with each value's index. It reports false if they are too many.
func (e *Encoder) indexDoubles(values []float64) bool {
	if e.doubles == nil {
		e.doubles = new(doubleDictionary)
	}
	d := e.doubles
	d.entries = d.entries[:0]
	clear(d.slots[:])

	indexes := e.scratch[:0]
	var last uint64
	var index uint16
	for i, v := range values {
		if bits := math.Float64bits(v); bits != last || i == 0 { // a value that is unchanged costs this comparison
			var ok bool
			if index, ok = d.indexOf(bits); !ok {
				return false
			}
			last = bits
		}
		indexes = binary.LittleEndian.AppendUint16(indexes, index)
	}
	e.scratch = indexes
	return true
}

// KnownDoubles writes an optional column, which is null where a value is not known.
func (e *Encoder) KnownDoubles(values []float64) {
	known := e.known[:0] // only which rows are null counts
	var stats format.Statistics
	least, greatest := math.Inf(1), math.Inf(-1)
	e.scratch = e.scratch[:0]

	for _, v := range values {
		if !maybe.Known(v) {
			known.Add(nil, 1)
			stats.NullCount++
			continue
		}
		known.Add(new(int64), 1)
		least = min(least, v)
		greatest = max(greatest, v)
		e.scratch = appendDouble(e.scratch, v)
	}
	if len(e.scratch) > 0 {
		stats.MinValue = appendDouble(nil, least)
		stats.MaxValue = appendDouble(nil, greatest)
	}

	e.known = known
	known.appendLevels(e)
	e.page = append(e.page, e.scratch...)
	e.dataPage(format.Plain, stats)
}

func appendDouble(dst []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}
