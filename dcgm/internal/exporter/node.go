package exporter

import (
	"bytes"
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// maxLinesOfSignal is far more than the GPUs and MIG slices of a node have. It bounds what a wrong body costs.
const maxLinesOfSignal = 1024

// signalsRead are those that the sidecar needs. The processor reads the others.
var signalsRead = []engine.GPUSignal{engine.PowerW, engine.UtilizationPct, engine.MemoryUsedMiB}

// sample is one line about a GPU.
type sample struct {
	engine.GPUSeries
	metric string // with its prefix
	value  float64
}

// Node is the GPUs of one body.
type Node struct {
	Source string // External, Simulated, or such as "srt-dcgm (nvml)"

	exporter *engine.GPUExporter // nil if the body has no GPU
	gpus     map[int]gpuLines    // by index
	// numberedHere means that the body gave no indexes, so that they are the order of its lines.
	numberedHere bool

	faults     []schema.Detail
	unreadable bool
}

// Parse reads an exporter's answer. It parses only the lines that it needs.
func Parse(text []byte) *Node {
	n := &Node{Source: External, gpus: map[int]gpuLines{}}
	samples := n.scan(text)

	n.exporter = exporterOf(samples)
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.Exporter != n.exporter })
	n.group(samples)
	return n
}

func (n *Node) fault(why *reason.Reason, format string, args ...any) {
	n.faults = append(n.faults, why.Detailf(format, args...))
}

func (n *Node) refuse(format string, args ...any) {
	n.faults = nil
	n.unreadable = true
	n.fault(reason.EndpointParseError, format, args...)
}

func (n *Node) scan(text []byte) (samples []sample) {
	var lines [engine.NumGPUSignals]int
	var names nameFinder
	isMetrics := false // until one line has parsed, the answer may be a web page

	for line := range exposition.SampleLines(text) {
		if len(line) > engine.MaxGlancedLine {
			continue
		}
		names.look(line)
		if names.isRead {
			lines[names.gpu.Signal]++
		}
		if lines[engine.PowerW] > maxLinesOfSignal {
			n.refuse("the answer has over %d readings of power, and so is not one node's", maxLinesOfSignal)
			return nil
		}

		isWanted := names.isRead && lines[names.gpu.Signal] <= maxLinesOfSignal
		tellsSource := names.text == engine.AgentInfo || names.text == engine.SimulatedMetric
		if isMetrics && !isWanted && !tellsSource {
			continue
		}

		parsed, ok := exposition.ParseSample(string(line))
		isMetrics = isMetrics || ok
		switch {
		case isWanted && ok:
			if series, ok := names.gpu.Series(parsed.Labels); ok {
				samples = append(samples, sample{series, names.text, parsed.Value})
			}
		case isWanted && names.gpu.Signal == engine.PowerW:
			n.fault(reason.InvalidPowerValue, "a power line is not a reading: %.200q", line)
		case names.text == engine.AgentInfo:
			n.Source = agentSource(parsed.Labels.Get("source"))
		case names.text == engine.SimulatedMetric:
			n.Source = Simulated
		}
	}

	if !isMetrics && len(bytes.TrimSpace(text)) > 0 && text[0] != '#' {
		n.unreadable = true
		n.fault(reason.EndpointParseError, "the answer is not metrics")
	}
	return samples
}

// nameFinder looks a name up once for all the lines in a row that have it.
type nameFinder struct {
	text   string
	gpu    engine.GPUName
	isRead bool
}

func (f *nameFinder) look(line []byte) {
	name := line[:max(0, bytes.IndexAny(line, "{ \t"))]
	if string(name) == f.text {
		return
	}

	var known bool
	f.text = string(name)
	f.gpu, known = engine.FindGPUName(f.text)
	f.isRead = known && slices.Contains(signalsRead, f.gpu.Signal)
}

// exporterOf returns the first exporter that gave power, else any that gave something.
func exporterOf(samples []sample) *engine.GPUExporter {
	for _, exporter := range engine.GPUExporters {
		if slices.ContainsFunc(samples, func(s sample) bool { return s.Exporter == exporter && s.Signal == engine.PowerW }) {
			return exporter
		}
	}
	if len(samples) == 0 {
		return nil
	}
	return samples[0].Exporter
}

func (n *Node) group(samples []sample) {
	hasIndexes := slices.ContainsFunc(samples, func(s sample) bool { return s.Index != engine.NoIndex })
	places := map[string]int{} // by identity

	for _, s := range samples {
		if !hasIndexes && !n.exporter.NeedsLabels() && s.Identity != "" {
			if _, seen := places[s.Identity]; !seen {
				places[s.Identity] = len(places)
			}
			s.Index = places[s.Identity]
			n.numberedHere = true
		}

		if s.Index != engine.NoIndex {
			n.gpus[s.Index] = append(n.gpus[s.Index], s)
		} else if s.Signal == engine.PowerW {
			n.fault(reason.GPUIndexMissing, "a reading has no %s label that is an index", n.exporter.IndexLabels[0])
		}
	}

	for index, lines := range n.gpus {
		n.gpus[index] = lines.withoutLaterPartitions()
	}
}

// gpuLines are the samples of one index. There is at least one.
type gpuLines []sample

// withoutLaterPartitions leaves the lines of the whole card, where its partitions share an index.
func (lines gpuLines) withoutLaterPartitions() gpuLines {
	if !slices.ContainsFunc(lines, func(s sample) bool { return s.Partition == 0 }) {
		return lines
	}
	return slices.DeleteFunc(lines, func(s sample) bool { return s.Partition > 0 })
}

// of returns the lines of a signal, the preferred name first.
func (lines gpuLines) of(signal engine.GPUSignal) gpuLines {
	found := slices.DeleteFunc(slices.Clone(lines), func(s sample) bool { return s.Signal != signal })
	slices.SortStableFunc(found, func(a, b sample) int { return a.Rank - b.Rank })
	return found
}

// readings returns the lines of a signal under the best name that has a reading, with their values in the signal's unit.
func (lines gpuLines) readings(signal engine.GPUSignal) (found gpuLines) {
	for _, s := range lines.of(signal) {
		value, ok := s.Read(s.value)
		if ok && value >= 0 && (found == nil || s.metric == found[0].metric) {
			s.value = value
			found = append(found, s)
		}
	}
	return found
}
