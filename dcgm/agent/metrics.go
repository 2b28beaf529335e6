package agent

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"srtscope/internal/buildinfo"
	"srtscope/internal/engine"
)

// splitBoard is the MIG profile of a whole board that is split. Every collector of the power contract drops a reading that has a profile.
const splitBoard = "mig-board"

type metric struct {
	name string
	kind prometheus.ValueType
	help string
}

var agentInfo = metric{engine.AgentInfo, prometheus.GaugeValue, "The library that these readings come from."}

// metrics are served of each GPU.
var metrics = []metric{
	{engine.GPUPower, prometheus.GaugeValue, "Board power, in W."},
	{engine.GPUEnergy, prometheus.CounterValue, "Energy since the driver was loaded, in mJ."},
	{engine.GPUUtilization, prometheus.GaugeValue, "Share of the time in which a kernel ran, in percent."},
	{engine.GPUSMClock, prometheus.GaugeValue, "SM clock, in MHz."},
	{engine.GPUTemperature, prometheus.GaugeValue, "GPU temperature, in degrees Celsius."},
	{engine.GPUMemoryUsed, prometheus.GaugeValue, "Memory in use, in MiB."},
	{engine.GPUPowerLimit, prometheus.GaugeValue, "Enforced power limit, in W."},
	{engine.GPUThrottle, prometheus.GaugeValue, "Why the clocks are reduced, as bits."},
}

// collector implements prometheus.Collector.
type collector struct {
	*node
	host string
}

// Describe says nothing, since which series there are changes.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	out <- agentInfo.sample(prometheus.Labels{"source": c.name, "version": buildinfo.Program("srt-dcgm").Version}, 1)

	for _, g := range c.identified() {
		readings := c.fresh(g)
		labels := c.labelsOf(g)
		for _, m := range metrics {
			if r, ok := readings[m.name]; ok {
				out <- m.sample(labels, r.Value)
			}
		}
	}
}

func (c collector) labelsOf(g indexedGPU) prometheus.Labels {
	labels := prometheus.Labels{
		"gpu":                    strconv.Itoa(g.index),
		"UUID":                   g.UUID,
		"pci_bus_id":             g.BusID,
		"device":                 "nvidia" + strconv.Itoa(*cmp.Or(g.Minor, &g.index)),
		"modelName":              g.Model,
		"Hostname":               c.host,
		"DCGM_FI_DRIVER_VERSION": g.Driver,
	}
	if g.isSplit() {
		labels[engine.MIGProfileLabel] = splitBoard
	}
	return labels
}

// sample first mends the labels that are not UTF-8, since Prometheus's library refuses those.
func (m metric) sample(labels prometheus.Labels, value float64) prometheus.Metric {
	for name, text := range labels {
		labels[name] = strings.ToValidUTF8(text, "\ufffd")
	}
	return prometheus.MustNewConstMetric(prometheus.NewDesc(m.name, m.help, nil, labels), m.kind, value)
}
