package exporter

import (
	"maps"
	"math"
	"slices"

	"srtscope/internal/engine"
)

// GPU is what a body says of one GPU. A value that it does not give is NaN.
type GPU struct {
	Index          int
	UUID           string
	Watts          float64
	UtilizationPct float64
	MemoryUsedMiB  float64
}

// List returns every GPU, by index.
func (n *Node) List() (gpus []GPU) {
	for _, index := range slices.Sorted(maps.Keys(n.gpus)) {
		lines := n.gpus[index]
		gpus = append(gpus, GPU{
			Index:          index,
			UUID:           lines[0].Identity,
			Watts:          lines.value(engine.PowerW),
			UtilizationPct: lines.value(engine.UtilizationPct),
			MemoryUsedMiB:  lines.value(engine.MemoryUsedMiB),
		})
	}
	return gpus
}

func (lines gpuLines) value(signal engine.GPUSignal) float64 {
	readings := lines.readings(signal)
	if readings == nil {
		return math.NaN()
	}
	return readings[0].value
}
