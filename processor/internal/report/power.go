package report

import (
	"maps"
	"slices"
	"strings"

	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// measuredWorker is a worker in one power package. In that of another attempt it may have other GPUs.
type measuredWorker struct {
	name string
	pkg  int
}

// These name the line of a node's GPUs that have no worker, and its section.
const (
	nodeLinePrefix = "GPUs of "
	nodeSection    = "GPUs"
)

// sectionOf returns the role under which a line of power is drawn.
func sectionOf(line string) string {
	if strings.HasPrefix(line, nodeLinePrefix) {
		return nodeSection
	}
	return stats.RoleOfWorker(line)
}

// lineNames returns the workers of a GPU. One of a power log may have none, and is then drawn with the others of its node.
func lineNames(gpu run.GPU) []string {
	if len(gpu.Workers) == 0 {
		return []string{nodeLinePrefix + gpu.Host}
	}
	return gpu.Workers
}

// gpusByWorker returns the places of each worker's GPUs.
func gpusByWorker(gpus []run.GPU) map[measuredWorker][]int {
	places := map[measuredWorker][]int{}
	for place, gpu := range gpus {
		for _, name := range lineNames(gpu) {
			worker := measuredWorker{name, gpu.Package}
			places[worker] = append(places[worker], place)
		}
	}
	return places
}

// readPower draws each worker's line as soon as it has seen all its GPUs.
func (t *timelines) readPower(r *run.Run, gpus []run.GPU) error {
	expected := gpusByWorker(gpus)
	sums := map[measuredWorker]*powerSum{} // of the workers that still lack a GPU

	return r.EachGPU(gpus, func(place int, readings []run.Reading) {
		for _, name := range lineNames(gpus[place]) {
			worker := measuredWorker{name, gpus[place].Package}
			if sums[worker] == nil {
				sums[worker] = &powerSum{ticks: map[int64]*tickSum{}}
			}
			sum := sums[worker]
			sum.add(readings, place == slices.Max(expected[worker]))

			if sum.gpus == len(expected[worker]) {
				sum.drawMean(t.powerLine(name))
				delete(sums, worker)
			}
		}
	})
}

func (t *timelines) powerLine(worker string) *timeline.Line {
	if t.power[worker] == nil {
		t.power[worker] = t.grid.NewLine()
	}
	return t.power[worker]
}

// powerSum adds up the readings of some GPUs, tick by tick.
type powerSum struct {
	gpus  int
	ticks map[int64]*tickSum
}

type tickSum struct {
	gpus        int
	watts       float64
	timestampNS int64
}

// add takes another GPU. A worker's nodes answer at slightly different times, so one of its GPUs dates the ticks.
func (s *powerSum) add(readings []run.Reading, dates bool) {
	for _, reading := range readings {
		tick := s.ticks[reading.Tick]
		if tick == nil {
			tick = &tickSum{}
			s.ticks[reading.Tick] = tick
		}
		if tick.gpus != s.gpus { // an earlier GPU lacks this tick, or this one has it twice
			continue
		}

		tick.gpus++
		tick.watts += reading.Watts
		if dates {
			tick.timestampNS = reading.TimestampNS
		}
	}
	s.gpus++
}

// drawMean draws the ticks that all the GPUs have.
func (s *powerSum) drawMean(line *timeline.Line) {
	for _, number := range slices.Sorted(maps.Keys(s.ticks)) {
		if tick := s.ticks[number]; tick.gpus == s.gpus {
			line.Add(tick.timestampNS, tick.watts/float64(s.gpus), schema.MaxSampleGapS)
		}
	}
}
