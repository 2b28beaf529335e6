package tables

import (
	"encoding/binary"
	"math"

	"srtscope/processor/internal/stats"
)

// packedSeries is a list of series in the spool. It has a fixed layout, since gob's own walks every field by reflection,
// which took a twentieth of a whole pass.
type packedSeries []stats.SeriesInWindow

const (
	packedFlags   = 5
	packedNumbers = 9
	packedBytes   = 4 + 8 + 1 + 8*packedNumbers // ID, LastNS, the flags as bits, the numbers
)

func packedFields(s *stats.SeriesInWindow) ([packedFlags]*bool, [packedNumbers]*float64) {
	increase := &s.Increase
	flags := [...]*bool{&s.Seen, &s.Odd, &increase.Known, &increase.Incomplete, &s.Readings.Seen}
	numbers := [...]*float64{
		&increase.Inside, &increase.Before, &increase.After, &increase.Sure, &increase.Doubtful,
		&s.Mean.Sum, &s.Mean.Weight, &s.Readings.Least, &s.Readings.Greatest,
	}
	return flags, numbers
}

// GobEncode packs the list.
func (list packedSeries) GobEncode() ([]byte, error) {
	data := make([]byte, 0, len(list)*packedBytes)
	for i := range list {
		s := &list[i]
		flags, numbers := packedFields(s)

		var bits byte
		for place, flag := range flags {
			if *flag {
				bits |= 1 << place
			}
		}

		data = binary.LittleEndian.AppendUint32(data, uint32(s.ID))
		data = binary.LittleEndian.AppendUint64(data, uint64(s.LastNS))
		data = append(data, bits)
		for _, number := range numbers {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(*number))
		}
	}
	return data, nil
}

// GobDecode unpacks what GobEncode gave.
func (list *packedSeries) GobDecode(data []byte) error {
	*list = make(packedSeries, len(data)/packedBytes)
	for i := range *list {
		s := &(*list)[i]
		flags, numbers := packedFields(s)
		packed := data[i*packedBytes:]

		s.ID = int32(binary.LittleEndian.Uint32(packed))
		s.LastNS = int64(binary.LittleEndian.Uint64(packed[4:]))
		for place, flag := range flags {
			*flag = packed[12]&(1<<place) != 0
		}
		for place, number := range numbers {
			*number = math.Float64frombits(binary.LittleEndian.Uint64(packed[13+8*place:]))
		}
	}
	return nil
}
