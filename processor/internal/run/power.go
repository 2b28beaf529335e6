package run

import (
	"math"
	"slices"

	"srtscope/schema"
)

// Reading is one GPU's power at one time.
type Reading struct {
	// Tick is the same for the readings that the collector asked for together.
	Tick        int64
	TimestampNS int64
	Watts       float64
}

// readingRow is as much of a row of power.parquet as a Reading needs.
type readingRow struct {
	TimestampNS int64   `parquet:"timestamp_ns"`
	Hostname    string  `parquet:"hostname"`
	GPUIndex    int64   `parquet:"gpu_index"`
	PowerW      float64 `parquet:"power_w"`
	ScrapeSeq   *int64  `parquet:"scrape_seq"`
}

type gpuKey struct {
	host  string
	index int64
}

func (g GPU) key() gpuKey { return gpuKey{g.Host, g.Index} }

// EachGPU visits those of gpus that have power readings, each with its place among them, and its readings
// by time. Those are valid only during the visit.
func (r *Run) EachGPU(gpus []GPU, visit func(gpu int, readings []Reading)) error {
	if r.Readings == nil {
		return r.eachGPUInTable(gpus, visit)
	}

	var readings []Reading
	for place := range gpus {
		readings = r.Readings(readings[:0], place)
		visit(place, readings)
	}
	return nil
}

func (r *Run) eachGPUInTable(gpus []GPU, visit func(gpu int, readings []Reading)) error {
	places := map[gpuKey][]int{}
	for place, gpu := range gpus {
		places[gpu.key()] = append(places[gpu.key()], place)
	}

	var current gpuKey // the rows of one GPU in one package are neighbours
	var readings []Reading
	finishGPU := func() {
		for _, place := range places[current] {
			if own := gpus[place].ownReadings(readings); len(own) > 0 {
				visit(place, own)
			}
		}
		readings = readings[:0]
	}

	for row, err := range rows[readingRow](r, schema.PowerTable) {
		if err != nil {
			return err
		}
		key := gpuKey{row.Hostname, row.GPUIndex}
		if key != current && len(readings) > 0 {
			finishGPU()
		}
		current = key
		readings = append(readings, Reading{Tick: row.tick(gpus), TimestampNS: row.TimestampNS, Watts: row.PowerW})
	}
	if len(readings) > 0 {
		finishGPU()
	}
	return nil
}

// ownReadings takes rows of the GPU that are neighbours, and that may be another package's too.
func (g GPU) ownReadings(readings []Reading) []Reading {
	first := slices.IndexFunc(readings, func(r Reading) bool { return r.TimestampNS == g.FirstNS })
	if first < 0 {
		return nil
	}

	for last, r := range slices.Backward(readings) {
		if r.TimestampNS == g.LastNS && last >= first {
			return readings[first : last+1]
		}
	}
	return readings[first:]
}

// tick counts whole seconds from some GPU's first reading, in a table that has no scrape_seq.
func (row readingRow) tick(gpus []GPU) int64 {
	if row.ScrapeSeq != nil {
		return *row.ScrapeSeq
	}
	var originNS int64
	if len(gpus) > 0 {
		originNS = gpus[0].FirstNS
	}
	return TickByTime(row.TimestampNS, originNS)
}

// TickByTime is the Tick of a reading that no collector has numbered, as in a power log.
func TickByTime(timestampNS, originNS int64) int64 {
	return int64(math.Round(float64(timestampNS-originNS) / 1e9))
}

// IsFromPowerLog reports whether a run's power is from a log. It goes by the
// summary, since the origin of the tables leaves out a log outside the log directory.
func IsFromPowerLog(summary *schema.Summary) bool {
	return summary.Power != nil && summary.Power.DroppedRows != nil
}
