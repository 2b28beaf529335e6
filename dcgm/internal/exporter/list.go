package exporter

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
)

// GPU is what a body says of one GPU. A value that it does not give is NaN.
type GPU struct {
	Index          int
	UUID           string
	Watts          float64
	UtilizationPct float64
	MemoryUsedMiB  float64
}

// List returns every GPU of a body, by index.
func List(text []byte) []GPU {
	byIndex := map[int]GPU{}
	for line := range exposition.SampleLines(text) {
		if len(line) > engine.MaxGlancedLine {
			continue
		}
		sample, ok := exposition.ParseSample(string(line))
		index, err := strconv.Atoi(sample.Labels.Get("gpu"))
		if !ok || err != nil || index < 0 {
			continue
		}

		gpu, seen := byIndex[index]
		if !seen {
			gpu = GPU{index, sample.Labels.Get("UUID"), math.NaN(), math.NaN(), math.NaN()}
		}
		switch {
		case !engine.IsReading(sample.Name, sample.Value):
		case sample.Name == engine.GPUPower || sample.Name == engine.GPUBoardPower:
			gpu.Watts = sample.Value
		case sample.Name == engine.GPUUtilization:
			gpu.UtilizationPct = sample.Value
		case sample.Name == engine.GPUMemoryUsed:
			gpu.MemoryUsedMiB = sample.Value
		}
		byIndex[index] = gpu
	}
	return slices.SortedFunc(maps.Values(byIndex), func(a, b GPU) int { return a.Index - b.Index })
}
