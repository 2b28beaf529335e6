package energy

import (
	"container/heap"

	"srtscope/dcgm/audit"
	"srtscope/internal/window"
	"srtscope/processor/internal/stats"
)

// mergePower yields the points of keptTotal one by one, in memory that follows the GPUs and not their readings.
func mergePower(fleet Fleet, span window.Span, yield func(stats.Point) bool) {
	total := stats.Point{Unix: span.From}
	var slope float64
	var next bends
	for _, gpu := range fleet {
		readings := gpu.Bracket(span.From, span.To)
		total.Value += powerAt(readings, span.From)
		slope += slopeOf(readings)
		next = append(next, bend{readings[1].Unix, readings})
	}
	heap.Init(&next)

	for yield(total) && total.Unix < span.To {
		until := min(next[0].unix, span.To)
		total = stats.Point{Unix: until, Value: total.Value + slope*(until-total.Unix)}

		for until < span.To && next[0].unix == until {
			readings := next[0].readings
			slope += slopeOf(readings[1:]) - slopeOf(readings)
			next[0] = bend{readings[2].Unix, readings[1:]}
			heap.Fix(&next, 0)
		}
	}
}

// slopeOf returns the watts a second between the first two readings.
func slopeOf(readings []audit.Reading) float64 {
	return (readings[1].Watts - readings[0].Watts) / (readings[1].Unix - readings[0].Unix)
}

// bend is where a GPU's slope changes next: at the second of the readings that are left.
type bend struct {
	unix     float64
	readings []audit.Reading
}

// bends is a heap of one for each GPU, the earliest first. It never grows or shrinks.
type bends []bend

func (b bends) Len() int           { return len(b) }
func (b bends) Less(i, j int) bool { return b[i].unix < b[j].unix }
func (b bends) Swap(i, j int)      { b[i], b[j] = b[j], b[i] }
func (b bends) Push(any)           {}
func (b bends) Pop() any           { return nil }
