package engine

import (
	"fmt"
	"strings"

	"srtscope/internal/testkit"
)

const gpuIntroduction = `
## GPUs

These are the metrics that are read from a GPU exporter. [GPU exporters](../details/exporters.md) says how to start each one. "srt-dcgm"
uses the names of dcgm-exporter. Where a row has several names, the first that has a reading for the GPU is used.

A GPU belongs to the node whose exporter was asked. So the labels "Hostname" and "hostname" are not read, nor is any label of a job or a pod.
`

var gpuSignalTitles = [NumGPUSignals]string{
	PowerW:         "Power, in W",
	EnergyMJ:       "Energy counter, in mJ",
	UtilizationPct: "Utilization, in percent",
	ThrottleBits:   "Reasons for the clock",
	SMClockMHz:     "Clock, in MHz",
	TemperatureC:   "Temperature, in °C",
	PowerLimitW:    "Power limit, in W",
	MemoryUsedMiB:  "Memory used, in MiB",
}

func gpuMetricText(m GPUMetric) string {
	text := "`" + m.Name + "`"
	if m.Filter != nil {
		text += " {" + filterText(*m.Filter) + "}"
	}
	if m.Times != 0 {
		text += fmt.Sprintf(" × %.0f", m.Times)
	}
	if m.Over != 0 {
		text += fmt.Sprintf(" / %.0f", m.Over)
	}
	if m.ZeroIsBlank {
		text += ", unless it is 0"
	}
	return text
}

func gpuExporterSection(e *GPUExporter) string {
	text := fmt.Sprintf("\n### %s\n\nA GPU's index is the label `%s`, and its identity is `%s`.",
		e.Name, strings.Join(e.IndexLabels, "` or `"), strings.Join(e.IdentityLabels, "` or `"))
	if e.AnyPrefix {
		text += " The names may have any prefix."
	}

	text += "\n\n| Signal | From |\n|---|---|\n"
	for signal, title := range gpuSignalTitles {
		var lines []string
		for _, metric := range e.Metrics {
			if metric.Signal == GPUSignal(signal) {
				lines = append(lines, gpuMetricText(metric))
			}
		}
		if lines != nil {
			text += fmt.Sprintf("| %s | %s |\n", title, strings.Join(lines, "<br>"))
		}
	}
	return text
}

func gpuSections() string {
	text := testkit.Markdown(gpuIntroduction)
	for _, e := range GPUExporters {
		text += gpuExporterSection(e)
	}

	text += "\n### Reasons for an NVIDIA GPU's clock\n\n" +
		"The driver tells why a GPU's clock is held down in a mask of bits, which `gpus.parquet` has as `throttle_reasons`.\n\n" +
		"| Bits | Reason | Counts as throttling |\n|---|---|---|\n"
	for _, reason := range clockReasons {
		counts := map[bool]string{false: "no", true: "yes"}[reason.slows]
		text += fmt.Sprintf("| `%#x` | %s | %s |\n", reason.bits, reason.name, counts)
	}
	return text
}
