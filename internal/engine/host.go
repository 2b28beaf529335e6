package engine

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// HostPart is what one sensor of a node measures. docs/details/cpu-and-node-energy.md has the same table for people.
type HostPart struct {
	Name string
	// Within is the part whose reading contains this one's, and so must never be added to it.
	Within *HostPart
	// AddsTo is the figure that is the sum of such parts. Neither of two that add to one figure is within the other.
	AddsTo HostTotal

	// IsCounter means that its sensor counts joules, and wraps. The others give watts.
	IsCounter bool
	// MostW is the most that today's hardware of this kind draws for a second, and ImpossibleW is far more.
	MostW       float64
	ImpossibleW float64
	// LagS is how much of the past a reading is taken to average, where that is unknown.
	LagS float64
}

// HostTotal is a sum of parts. The zero value is none.
type HostTotal int

// The sums.
const (
	CPUTotal HostTotal = iota + 1
	NodeTotal
)

// What contains what. The GPUs' boards are within the node, and on a GH200 or GB200 within a module.
var (
	WholeNode = &HostPart{Name: "the node", AddsTo: NodeTotal, ImpossibleW: 40_000, LagS: 10}

	RAPLPlatform = &HostPart{Name: "RAPL's psys", Within: WholeNode}
	// The largest Xeon and EPYC are rated at 500 W, and may draw a fifth more for a moment.
	RAPLPackage = &HostPart{Name: "a RAPL package", Within: RAPLPlatform, AddsTo: CPUTotal, IsCounter: true, MostW: 600, ImpossibleW: 2500}
	RAPLMemory  = &HostPart{Name: "RAPL's dram", Within: RAPLPlatform, AddsTo: CPUTotal, IsCounter: true, MostW: 300, ImpossibleW: 2500}
	RAPLCore    = &HostPart{Name: "RAPL's core", Within: RAPLPackage}
	RAPLUncore  = &HostPart{Name: "RAPL's uncore", Within: RAPLPackage}

	GraceModule   = &HostPart{Name: "the module, which holds its GPUs", Within: WholeNode}
	GraceSocket   = &HostPart{Name: "a Grace socket", Within: GraceModule, AddsTo: CPUTotal, ImpossibleW: 2500}
	GraceCoreRail = &HostPart{Name: "Grace's core rail, about half of a socket", Within: GraceSocket}
	GraceIORail   = &HostPart{Name: "Grace's I/O rail", Within: GraceSocket}
	GraceMemory   = &HostPart{Name: "Grace's memory rail", Within: GraceSocket}
)

// Names of the metrics of a node's own exporters.
const (
	raplPrefix = "node_rapl_"
	raplSuffix = "_joules_total"
	// raplByLabel is node_exporter's counter under --collector.rapl.enable-zone-label. Without that flag, the zone is in the name.
	raplByLabel = "node_rapl_joules_total"

	// CollectorSuccess is 0 for a collector of node_exporter that could not read all its files.
	CollectorSuccess = "node_scrape_collector_success"
	// UnameInfo has the node's own name in its label nodename.
	UnameInfo = "node_uname_info"

	graceACPIWatts = "cpu_power_acpi_watts"
	graceDCGMWatts = "cpu_power_dcgm_watts"
	graceNVMLWatts = "cpu_power_nvml_watts"

	// ipmi_power_watts is no live reading, and node_exporter's hwmon series cannot be told apart or are limits.
	dcmiWatts = "ipmi_dcmi_power_consumption_watts"
)

// raplZones has the parts by the first word of a zone's name, as in package-0-die-1.
var raplZones = map[string]*HostPart{
	"package": RAPLPackage,
	"dram":    RAPLMemory,
	"core":    RAPLCore,
	"uncore":  RAPLUncore,
	"psys":    RAPLPlatform,
}

// graceTypes has the parts by the label "type" of srt-slurm's exporter. The last three are those of older releases.
var graceTypes = map[string]*HostPart{
	"total":    GraceSocket,
	"cpu_rail": GraceCoreRail,
	"soc":      GraceIORail,
	"dram":     GraceMemory,
	"module":   GraceModule,
	"grace":    GraceSocket,
	"cpu":      GraceCoreRail,
	"sysio":    GraceIORail,
}

// graceFields has the parts by DCGM's field, which is 1130 if none is given. No field has a socket's whole power.
var graceFields = map[string]*HostPart{"": GraceCoreRail, "1130": GraceCoreRail, "1132": GraceIORail, "1133": GraceModule}

// graceMeters has the parts by the words before "Power" in a meter's name, be it the firmware's or srt-slurm's, without blanks.
var graceMeters = map[string]*HostPart{
	"grace":   GraceSocket,
	"total":   GraceSocket,
	"cpuside": GraceSocket,
	"cpu":     GraceCoreRail,
	"cpurail": GraceCoreRail,
	"sysio":   GraceIORail,
	"soc":     GraceIORail,
	"socrail": GraceIORail,
	"dram":    GraceMemory,
	"module":  GraceModule,
}

var (
	firmwareMeter = regexp.MustCompile(`(?i)(\w+(?:\s+rail)?)\s+(?:input\s+)?power\s+(?:in\s+uW\s+)?socket\s+(\d+)`)
	srtSlurmMeter = regexp.MustCompile(`(?i)^CPU(\d+):(\w+)PowerUsageW$`)
)

// HostSensor is one sensor of a node.
type HostSensor struct {
	Part *HostPart // nil if it is of no known part
	// Place tells it from the node's other sensors of that part: a socket, or a zone's folder.
	Place string

	IsRAPL bool
	// Package is the number of a RAPL package, or of the package that a die belongs to.
	Package string
	IsDie   bool
	// IsMMIO marks a RAPL zone of the second interface, which repeats those of the first.
	IsMMIO bool
}

// IsHostPower reports whether a metric tells of the power of a node, or of its CPUs.
func IsHostPower(metric string) bool {
	switch metric {
	case graceACPIWatts, graceDCGMWatts, graceNVMLWatts, dcmiWatts:
		return true
	}
	return strings.HasPrefix(metric, raplPrefix) && strings.HasSuffix(metric, raplSuffix)
}

// HostSensorOf takes a metric for which IsHostPower holds. label returns "" for one that the series lacks.
func HostSensorOf(metric string, label func(name string) string) HostSensor {
	switch metric {
	case dcmiWatts:
		return HostSensor{Part: WholeNode}
	case graceNVMLWatts:
		return HostSensor{Part: GraceModule, Place: label("socket")}
	case graceDCGMWatts:
		return HostSensor{Part: graceFields[label("field_id")], Place: label("socket")}
	case graceACPIWatts:
		if part := graceTypes[label("type")]; part != nil && label("socket") != "" {
			return HostSensor{Part: part, Place: label("socket")}
		}
		return GraceSensorNamed(label("oem_info"))
	case raplByLabel:
		return raplSensor(label("rapl_zone"), label)
	}
	return raplSensor(strings.TrimSuffix(strings.TrimPrefix(metric, raplPrefix), raplSuffix), label)
}

// instanceLabels name the node of a series that a Prometheus or a proxy passes on, the most telling first.
var instanceLabels = []string{"exported_instance", "node", "hostname", "host", "instance"}

// HostInstance returns the node that a series is of, perhaps with a port, or "" if it does not say.
func HostInstance(label func(name string) string) string {
	for _, name := range instanceLabels {
		if value := label(name); value != "" {
			return value
		}
	}
	return ""
}

// raplSensor takes a zone as node_exporter calls it. That moves the 0 of package-0 into the label index, and leaves package-0-die-1 whole.
func raplSensor(zone string, label func(string) string) HostSensor {
	words := strings.Split(strings.ReplaceAll(zone, "_", "-"), "-")
	sensor := HostSensor{
		Part:    raplZones[words[0]],
		Place:   path.Base(cmp.Or(label("path"), zone+" "+label("index"))), // early releases give no path
		IsRAPL:  true,
		Package: label("index"),
		IsDie:   strings.Contains(zone, "die"),
	}
	sensor.IsMMIO = strings.Contains(sensor.Place, "mmio")
	if len(words) > 1 {
		sensor.Package = words[1]
	}
	return sensor
}

// GraceSensorNamed takes a name such as "Grace Power Socket 0" or "CPU0:cpuSidePowerUsageW".
func GraceSensorNamed(name string) HostSensor {
	var words, socket string
	if match := firmwareMeter.FindStringSubmatch(name); match != nil {
		words, socket = match[1], match[2]
	} else if match := srtSlurmMeter.FindStringSubmatch(name); match != nil {
		words, socket = match[2], match[1]
	}
	return HostSensor{Part: graceMeters[strings.ToLower(strings.Join(strings.Fields(words), ""))], Place: socket}
}

// RAPLRemedy is for a node_exporter that cannot read its RAPL counters.
const RAPLRemedy = "only root may read /sys/class/powercap/*/energy_uj, so run node_exporter as root, or have those files made " +
	"readable; a container needs that tree mounted, and a virtual machine or an Arm CPU has none"

// hostProblem says why a target of role host gives no power, or returns "".
func (s Survey) hostProblem() string {
	switch {
	case s.hostPower:
		return ""
	case s.nodeExporter:
		return "is a node_exporter without RAPL counters, so it gives no CPU energy: " + RAPLRemedy
	}
	return "has no CPU or node power: expected node_exporter's RAPL counters, srt-slurm's " + graceACPIWatts +
		", or ipmi_exporter's " + dcmiWatts + ", which needs the BMC's power measurement to be active"
}
