package reason

// What limits the energy of CPUs and of whole nodes. The figures of the GPUs and the servers keep their grades.
// The package host, beneath the processor's energy, raises them and has their thresholds.
var (
	HostsMissing = add(Reason{
		Code:    "host_readings_missing",
		Kind:    Warning,
		Meaning: "some of the deployment's nodes have no readings of CPU or node energy, so the sum leaves them out",
		Remedy: "record every node, with a --target host=URL or in srt-slurm's CPU package, " +
			"under the name that the workers' URLs or --gpus give it",
		OneFigure: Invalidates,
		Apart:     true,
	})
	HostUnmatched = add(Reason{
		Code: "host_unmatched",
		Kind: Warning,
		Meaning: "neither its name nor its readings tell [which node](../details/cpu-and-node-energy.md#which-nodes-count) a source of " +
			"CPU or node power belongs to; the figure's bounds hold whether the guess is right or wrong",
		Remedy:    "give each node one source, and one name in --target, --gpus and the names of power logs",
		OneFigure: Estimates,
		Apart:     true,
	})
	HostNotCovered = add(Reason{
		Code: "host_not_covered",
		Kind: Warning,
		Meaning: "a sensor of a node has no reading before the window, or none after it; or it gives watts, and has a gap longer than " +
			"both 3 s and three of its intervals; a reading of 0 W counts as missing",
		Remedy:    "keep its exporter running through the whole capture, and see scrape_errors.jsonl",
		OneFigure: Invalidates,
	})
	HostOnlyParts = add(Reason{
		Code: "host_lacks_total",
		Kind: Warning,
		Meaning: "a node has no sensor for a whole CPU, but only [for a part of one or for something " +
			"larger](../details/cpu-and-node-energy.md#what-contains-what), such as one power rail of a Grace CPU, or the module " +
			"that also holds its GPUs",
		Remedy:    "on Grace, set the source of srt-slurm's CPU telemetry to acpi; elsewhere, let node_exporter read RAPL's package zones",
		OneFigure: Invalidates,
		Apart:     true,
	})
	HostReadingImpossible = add(Reason{
		Code: "host_reading_impossible",
		Kind: Warning,
		Meaning: "a CPU reads over 2,500 W or a node over 40 kW; or the energy counter of a CPU package stands still; or a counter is " +
			"reset or jumps for most of the window",
		Remedy:    "see its series with `srt-process metric`, and check the exporter on that node",
		OneFigure: Invalidates,
	})
	NodeBelowParts = add(Reason{
		Code:      "node_below_its_parts",
		Kind:      Warning,
		Meaning:   "a whole node has less energy than its own GPUs and CPUs, which cannot be true",
		Remedy:    "check that the BMC is that node's, and that it measures every power supply",
		OneFigure: Invalidates,
	})
	HostCounterReset = add(Reason{
		Code: "host_counter_reset",
		Kind: Warning,
		Meaning: "a CPU's energy counter (RAPL) jumps by more than a CPU can draw, or falls to a value too high for it to have wrapped " +
			"around; the energy between those two scrapes is unknown",
		Remedy:    "check that one node answers at that URL, and see its series with `srt-process metric`",
		OneFigure: Estimates,
	})
	HostReadingsStale = add(Reason{
		Code: "host_readings_stale",
		Kind: Warning,
		Meaning: "a CPU's energy counter (RAPL) keeps one value for 2.5 s or more; or a Grace socket has 10 or more readings, and at " +
			"most 10% of them differ from the one before",
		Remedy:    "scrape the node's exporter itself, not a cache of it; on Grace, check power1_average_interval of the meter",
		OneFigure: Estimates,
	})

	HostCounterWrapped = add(Reason{
		Code:      "host_counter_wrapped",
		Kind:      Note,
		Meaning:   "a RAPL counter wrapped or began anew, and node_exporter does not say at what value, so one interval is unknown",
		Remedy:    "nothing is wrong: a longer window narrows the bounds",
		OneFigure: Estimates,
	})
	HostReadingsSparse = add(Reason{
		Code:      "host_readings_sparse",
		Kind:      Note,
		Meaning:   "a node's readings are too few for the window, over 3 s apart where that matters, or far enough apart to hide a wrap",
		Remedy:    "scrape every second or two, let each run last some seconds, and see scrape_errors.jsonl",
		OneFigure: Estimates,
	})
	NodePowerAveraged = add(Reason{
		Code:      "node_power_averaged",
		Kind:      Note,
		Meaning:   "a BMC averages its power over a time that it does not tell, which the bounds take to be up to 10 s",
		Remedy:    "let each window last some minutes, and the capture go on for 10 s after the last",
		OneFigure: Estimates,
	})
)

// ForHosts returns what a reason among the limits of CPU or node energy does to it.
func (r *Reason) ForHosts() Severity {
	if r == CaptureDamaged { // host targets are stored with the servers
		return Invalidates
	}
	return max(r.OneFigure, r.Energy)
}
