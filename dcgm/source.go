package dcgm

import (
	"maps"
	"slices"
	"strings"

	"srtscope/dcgm/internal/exporter"
	"srtscope/internal/distinct"
	"srtscope/internal/engine"
	"srtscope/schema"
)

// maxAMDMetrics and maxMetricName bound what the manifest repeats of an exporter's names, which may have any prefix.
const (
	maxAMDMetrics = 8
	maxMetricName = 100
)

// provenance is the libraries and metrics that a package holds readings from. It only ever grows.
type provenance struct {
	nvml, dcgm bool
	amdMetrics []string
}

// add reports whether the body has brought anything new.
func (p *provenance) add(body exporter.Body) bool {
	before := *p
	for _, reading := range body.Readings {
		switch {
		case body.Exporter == engine.AMDExporter:
			if len(p.amdMetrics) < maxAMDMetrics {
				p.amdMetrics = distinct.Append(p.amdMetrics, lastOf(reading.Metric, maxMetricName))
			}
		case exporter.IsNVML(body.Source):
			p.nvml = true
		default:
			p.dcgm = true
		}
	}
	return p.nvml != before.nvml || p.dcgm != before.dcgm || len(p.amdMetrics) != len(before.amdMetrics)
}

func lastOf(text string, length int) string { return text[max(0, len(text)-length):] }

// describe returns the manifest's source_metric and power_scope.
// Both of DCGM's names are one field, which the upstream validators know by the older.
func (p *provenance) describe() (metric, scope string) {
	var metrics, reporters []string
	if p.nvml {
		metrics = append(metrics, "NVML nvmlDeviceGetPowerUsage")
		reporters = append(reporters, "nvml")
	}
	if p.dcgm {
		metrics = append(metrics, schema.PowerMetric)
		reporters = append(reporters, "dcgm")
	}
	if p.amdMetrics != nil {
		metrics = append(metrics, slices.Sorted(slices.Values(p.amdMetrics))...)
		reporters = append(reporters, "amd_device_metrics_exporter")
	}
	return strings.Join(metrics, " and "), "gpu_device_board_as_reported_by_" + strings.Join(reporters, "_and_")
}

// noteSource keeps the manifest's account of where readings come from true. It needs c.mu.
func (c *Collector) noteSource(host string, body exporter.Body) {
	if c.provenance.add(body) {
		c.manifest.SourceMetric, c.manifest.PowerScope = c.provenance.describe()
		c.writer.manifestChanged()
	}
	c.noteProgram(host, body.Source)

	for _, caveat := range body.Caveats {
		c.noteCaveat(host, caveat)
	}
	for _, index := range slices.Sorted(maps.Keys(body.MeasuredWith)) {
		c.mergeDevice(host, index, body.MeasuredWith[index])
	}
}

// noteProgram records what serves a node. Once that has been NVML, the package holds its readings for good.
func (c *Collector) noteProgram(host, source string) {
	m := &c.manifest
	if before := m.Own.Sources[host]; before == source || exporter.IsNVML(before) {
		return
	}

	m.Own.Sources[host] = source
	sources := slices.Compact(slices.Sorted(maps.Values(m.Own.Sources)))
	m.Exporter.Command = strings.Join(sources, ", ")
	m.Own.Simulated = slices.Contains(sources, exporter.Simulated)
	c.writer.manifestChanged()
}

// noteCaveat records the first case of each.
func (c *Collector) noteCaveat(host string, caveat schema.Detail) {
	own := c.manifest.Own
	if slices.Contains(schema.Codes(own.Caveats...), caveat.Code) {
		return
	}

	caveat.Message = host + ": " + caveat.Message
	own.Caveats = append(slices.Clone(own.Caveats), caveat) // a snapshot may hold the old list
	c.writer.manifestChanged()
}

// mergeDevice expects no readings of a GPU whose power another reports, and gives its workers to that one.
func (c *Collector) mergeDevice(host string, index, owner int) {
	placeOf := func(index int) int {
		return slices.IndexFunc(c.manifest.ExpectedDevices, func(d schema.ExpectedDevice) bool { return d.Host == host && d.Index == index })
	}
	from, to := placeOf(index), placeOf(owner)
	if from < 0 || to < 0 {
		return
	}

	devices := slices.Clone(c.manifest.ExpectedDevices) // a snapshot may hold the old list
	for _, assignment := range devices[from].Assignments {
		sameWorker := func(a schema.Assignment) bool { return a.Role == assignment.Role && a.Worker == assignment.Worker }
		if !slices.ContainsFunc(devices[to].Assignments, sameWorker) {
			devices[to].Assignments = append(slices.Clone(devices[to].Assignments), assignment)
		}
	}
	c.manifest.ExpectedDevices = slices.Delete(devices, from, from+1)
	c.writer.manifestChanged()
}
