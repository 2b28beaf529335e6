package chart

import (
	"cmp"
	"fmt"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

type gpuKey struct {
	host  string
	index int64
}

// name calls the GPU as messages do.
func (k gpuKey) name(worker string) LineName {
	name := LineName{Subject: fmt.Sprintf("GPU %d of %s", k.index, k.host), Worker: worker}
	name.Label = name.Subject
	if worker != "" {
		name.Label += " (" + worker + ")"
	}
	return name
}

// readGPUs takes the power of the GPUs that count from the readings behind their energy. All else is from the exporters' scrapes.
func (c *Charts) readGPUs(gpus []run.GPU) error {
	section := c.section(schema.RoleGPU)
	counted := map[gpuKey]LineName{}
	byWorker := newWorkerPower(c, gpus)

	err := c.run.EachGPU(gpus, func(place int, readings []run.Reading) {
		readings = c.onThePage(readings)
		gpu := gpus[place]
		key := gpuKey{gpu.Host, gpu.Index}
		counted[key] = cmp.Or(counted[key], key.name(cmp.Or(gpu.Workers...)))

		line := section.line(GPUPower, counted[key])
		for _, reading := range readings {
			line.Add(reading.TimestampNS, reading.Watts, schema.MaxSampleGapS)
		}
		byWorker.add(gpu, place, readings)
	})
	if err != nil {
		return err
	}
	return c.readGPUStates(section, counted)
}

// onThePage cuts off the readings before and after the page's time.
func (c *Charts) onThePage(readings []run.Reading) []run.Reading {
	for len(readings) > 0 && readings[0].TimestampNS < c.startNS {
		readings = readings[1:]
	}
	for len(readings) > 0 && readings[len(readings)-1].TimestampNS > c.endNS {
		readings = readings[:len(readings)-1]
	}
	return readings
}

func (c *Charts) readGPUStates(section *Section, counted map[gpuKey]LineName) error {
	lines := map[gpuKey][]*timeline.Line{} // as in gpuKinds
	for state, err := range c.run.GPUStates() {
		if err != nil {
			return err
		}

		key := gpuKey{state.Hostname, state.GPUIndex}
		name, counts := counted[key]
		if lines[key] == nil {
			name = cmp.Or(name, key.name(*cmp.Or(state.Worker, new(""))))
			for _, kind := range gpuKinds {
				lines[key] = append(lines[key], section.line(kind, name))
			}
		}

		for i, kind := range gpuKinds {
			value := kind.ofGPU(state)
			if kind == GPUPower && counts {
				value = maybe.Unknown
			}
			lines[key][i].Add(state.TimestampNS, value, schema.MaxSampleGapS)
		}
	}
	return nil
}

// GPUNamedIn returns the GPU that a message names first, or "".
func (c *Charts) GPUNamedIn(message string) (gpu string) {
	first := len(message)
	for _, line := range c.section(schema.RoleGPU).timeline(GPUPower).Lines {
		place := strings.Index(message, line.Subject)
		isFuller := place == first && len(line.Subject) > len(gpu) // node10 begins with node1
		if place >= 0 && (place < first || isFuller) {
			first = place
			gpu = line.Subject
		}
	}
	return gpu
}
