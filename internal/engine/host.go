package engine

import "strings"

// Names of the metrics of a node's own power.
const (
	// RAPLJoules is node_exporter's counter under --collector.rapl.enable-zone-label. Without that flag, the zone is in the name.
	RAPLJoules = "node_rapl_joules_total"
	// CollectorSuccess is 0 for a collector of node_exporter that found nothing that it may read.
	CollectorSuccess = "node_scrape_collector_success"

	GraceACPIWatts = "cpu_power_acpi_watts"
	GraceDCGMWatts = "cpu_power_dcgm_watts"
	GraceNVMLWatts = "cpu_power_nvml_watts"

	DCMIWatts = "ipmi_dcmi_power_consumption_watts"
)

// RAPLRemedy is for a node_exporter that serves no RAPL counters.
const RAPLRemedy = "only root may read /sys/class/powercap/*/energy_uj, so run node_exporter as root, or have those files made " +
	"readable; a container needs that tree mounted, and a virtual machine or an Arm CPU has none"

// isHostPower reports whether a metric tells of the power of a node or of its CPUs.
func isHostPower(metric string) bool {
	switch metric {
	case GraceACPIWatts, GraceDCGMWatts, GraceNVMLWatts, DCMIWatts:
		return true
	}
	return strings.HasPrefix(metric, "node_rapl_") && strings.HasSuffix(metric, "_joules_total")
}

// hostProblem says why a target of role host gives no power, or returns "".
func (s Survey) hostProblem() string {
	switch {
	case s.hostPower:
		return ""
	case s.nodeExporter:
		return "is a node_exporter without RAPL counters, so it gives no CPU energy: " + RAPLRemedy
	}
	return "has no CPU or node power: expected node_exporter's RAPL counters, srt-slurm's " + GraceACPIWatts +
		", or ipmi_exporter's " + DCMIWatts + ", which needs the BMC's power measurement to be active"
}
