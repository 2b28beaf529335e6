package report

import (
	"maps"
	"slices"

	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// gpusByWorker returns the places of each worker's GPUs.
func gpusByWorker(gpus []run.GPU) map[string][]int {
	places := map[string][]int{}
	for place, gpu := range gpus {
		for _, worker := range gpu.Workers {
			places[worker] = append(places[worker], place)
		}
	}
	return places
}

// readPower draws each worker's line as soon as it has all its GPUs' readings, and then lets them go.
func (t *timelines) readPower(r *run.Run, gpus []run.GPU) error {
	expected := gpusByWorker(gpus)
	gathered := map[string]map[int][]run.Reading{} // by worker and place

	return r.EachGPU(gpus, func(place int, readings []run.Reading) {
		for _, worker := range gpus[place].Workers {
			if gathered[worker] == nil {
				gathered[worker] = map[int][]run.Reading{}
			}
			gathered[worker][place] = readings

			if len(gathered[worker]) == len(expected[worker]) {
				t.power[worker] = t.meanPower(gathered[worker])
				delete(gathered, worker)
			}
		}
	})
}

// meanPower draws the mean of some GPUs, at the ticks that all of them have.
func (t *timelines) meanPower(gpus map[int][]run.Reading) *timeline.Line {
	type total struct {
		timestampNS int64
		watts       float64
		gpus        int
	}
	totals := map[int64]total{} // by tick
	for before, place := range slices.Sorted(maps.Keys(gpus)) {
		for _, reading := range gpus[place] {
			if sum := totals[reading.Tick]; sum.gpus == before { // each GPU counts once
				totals[reading.Tick] = total{reading.TimestampNS, sum.watts + reading.Watts, sum.gpus + 1}
			}
		}
	}

	line := t.grid.NewLine()
	for _, tick := range slices.Sorted(maps.Keys(totals)) {
		if sum := totals[tick]; sum.gpus == len(gpus) {
			line.Add(sum.timestampNS, sum.watts/float64(sum.gpus), schema.MaxSampleGapS)
		}
	}
	return line
}
