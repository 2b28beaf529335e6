// Package exporter reads the power of each GPU out of an exporter's body.
package exporter

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// Sources of a body, beside srt-dcgm's own.
const (
	External  = "external"
	Simulated = "simulated"
)

// maxPowerLines is far more than the GPUs and MIG slices of a node have. It bounds what a wrong body costs.
const maxPowerLines = 1024

// Reading is one GPU's power.
type Reading struct {
	Index int
	UUID  string
	Watts float64
}

// Body is what an exporter's answer gives.
type Body struct {
	Source   string // External, Simulated, or such as "srt-dcgm (nvml)"
	Readings []Reading
	Dropped  []schema.Detail
}

// IsNVML reports whether a Source is srt-dcgm reading NVML.
func IsNVML(source string) bool { return source == agentSource(engine.SourceNVML) }

func agentSource(library string) string { return fmt.Sprintf("srt-dcgm (%.20s)", library) }

// Parse returns the readings of the wanted GPUs, in that order. It parses only the lines that it needs.
func Parse(text []byte, wanted []int) Body {
	b := Body{Source: External}
	power, parsed := map[string][]exposition.Sample{}, false
	powerLines := 0
	for line := range exposition.SampleLines(text) {
		if len(line) > engine.MaxGlancedLine {
			continue
		}
		name := string(line[:max(0, bytes.IndexAny(line, "{ \t"))])
		isPower := name == engine.GPUPower || name == engine.GPUBoardPower
		if parsed && !isPower && name != engine.AgentInfo && name != engine.SimulatedMetric {
			continue
		}
		if isPower {
			powerLines++
		}
		if powerLines > maxPowerLines {
			return Body{Source: b.Source, Dropped: []schema.Detail{
				reason.EndpointParseError.Detailf("the answer has over %d readings of power, and so is not one node's", maxPowerLines),
			}}
		}

		sample, ok := exposition.ParseSample(string(line))
		switch parsed = parsed || ok; {
		case isPower && !ok:
			b.drop(reason.InvalidPowerValue, "a power line is not a reading: %.200q", line)
		case isPower:
			power[name] = append(power[name], sample)
		case name == engine.AgentInfo:
			b.Source = agentSource(sample.Labels.Get("source"))
		case name == engine.SimulatedMetric:
			b.Source = Simulated
		}
	}
	samples := power[engine.GPUPower]
	if len(samples) == 0 {
		samples = power[engine.GPUBoardPower]
	}
	if !parsed && len(bytes.TrimSpace(text)) > 0 && text[0] != '#' {
		b.drop(reason.EndpointParseError, "the answer is not metrics")
		return b
	}
	b.pick(samples, wanted)
	return b
}

func (b *Body) drop(why *reason.Reason, format string, args ...any) {
	b.Dropped = append(b.Dropped, why.Detailf(format, args...))
}

func (b *Body) pick(samples []exposition.Sample, wanted []int) {
	byIndex, seen := map[int][]Reading{}, map[int]bool{}
	for _, s := range samples {
		index, err := strconv.Atoi(s.Labels.Get("gpu"))
		uuid := strings.TrimSpace(s.Labels.Get("UUID"))
		switch {
		case err != nil || index < 0:
			b.drop(reason.GPUIndexMissing, "a reading has no gpu label that is an index")
			continue
		case !slices.Contains(wanted, index):
		case s.Labels.Get("GPU_I_ID") != "" || s.Labels.Get("GPU_I_PROFILE") != "":
			b.drop(reason.MIGUnsupported, "GPU %d is split by MIG, and a slice has no power of its own", index)
		case uuid == "" || strings.ContainsFunc(uuid, unicode.IsControl):
			b.drop(reason.GPUUUIDMissing, "GPU %d has no UUID label", index)
		case !engine.IsReading(engine.GPUPower, s.Value):
			b.drop(reason.InvalidPowerValue, "GPU %d reads %g W, which is blank or impossible", index, s.Value)
		default:
			byIndex[index] = append(byIndex[index], Reading{index, uuid, s.Value})
		}
		seen[index] = true
	}
	for _, index := range wanted {
		switch readings := byIndex[index]; {
		case !seen[index]:
			b.drop(reason.PowerMetricMissing, "GPU %d has no %s", index, engine.GPUPower)
		case len(readings) > 1:
			b.drop(reason.DuplicatePowerMetric, "GPU %d has %d readings in one answer", index, len(readings))
		default:
			b.Readings = append(b.Readings, readings...)
		}
	}
}
