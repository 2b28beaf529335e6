package chart

import (
	"maps"
	"slices"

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

// workerPower draws the mean power of each worker's GPUs, as soon as it has seen them all.
type workerPower struct {
	charts   *Charts
	expected map[measuredWorker][]int     // the places of its GPUs
	sums     map[measuredWorker]*powerSum // of the workers that still lack a GPU
}

func newWorkerPower(c *Charts, gpus []run.GPU) *workerPower {
	p := &workerPower{charts: c, expected: map[measuredWorker][]int{}, sums: map[measuredWorker]*powerSum{}}
	for place, gpu := range gpus {
		for _, name := range gpu.Workers {
			worker := measuredWorker{name, gpu.Package}
			p.expected[worker] = append(p.expected[worker], place)
		}
	}
	return p
}

func (p *workerPower) add(gpu run.GPU, place int, readings []run.Reading) {
	for _, name := range gpu.Workers {
		worker := measuredWorker{name, gpu.Package}
		if p.sums[worker] == nil {
			p.sums[worker] = &powerSum{ticks: map[int64]*tickSum{}}
		}
		sum := p.sums[worker]
		sum.add(readings, place == slices.Max(p.expected[worker]))

		if sum.gpus == len(p.expected[worker]) {
			sum.drawMean(p.charts.section(stats.RoleOfWorker(name)).line(WorkerPower, workerLine(name)))
			delete(p.sums, worker)
		}
	}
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
