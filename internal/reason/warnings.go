package reason

import "srtscope/schema"

// Stale readings have a remedy for each exporter.
const (
	remedyForInterval = "start dcgm-exporter with --collect-interval=500, or use srt-dcgm"
	remedyForCache    = "run windows of several minutes, or log with amd-smi and use --power-log"
)

// ReadingsSeldomChange is ReadingsStale for NVIDIA's GPUs.
var ReadingsSeldomChange = ReadingsStale.withRemedy(remedyForInterval)

// Readings that the contract accepts and that cannot be true. The processor's
// energy package raises them, and has their thresholds.
var (
	ReadingsStale = add(Reason{
		Code: schema.PowerReadingsStale,
		Kind: Warning,
		Meaning: "of at least 10 readings of a GPU in the window, at most 10% differ from the one before, and less often than every 2 s; " +
			"or the window has fewer, and the whole run is so; or AMD's exporter served them from its cache",
		Remedy: remedyForInterval + "; for AMD's exporter, " + remedyForCache,
		Energy: Estimates,
		Basis:  "stale_readings",
	})
	PowerZero = add(Reason{
		Code:    schema.PowerZero,
		Kind:    Warning,
		Meaning: "a GPU reads 0 W throughout the window, or for over 3 s of it",
		Remedy:  "run `srt-dcgm check` on that node",
		Brief:   true,
		Energy:  Invalidates,
	})
	CounterMismatch = add(Reason{
		Code: schema.EnergyCounterMismatch,
		Kind: Warning,
		Meaning: "a GPU's own energy counter is over 5% from the integral of its power, " +
			"beyond what the readings' age and their 1 s average explain",
		Remedy: "run `srt-dcgm check` on that node",
		Energy: Warns,
	})
	CounterStuck = add(Reason{
		Code:    schema.EnergyCounterStuck,
		Kind:    Warning,
		Meaning: "a GPU's energy counter does not move",
		Remedy:  "run `srt-dcgm check` on that node",
		Brief:   true,
		Energy:  Warns,
	})
	CounterReset = add(Reason{
		Code:    schema.EnergyCounterReset,
		Kind:    Warning,
		Meaning: "a GPU's energy counter falls",
		Remedy:  "find in the node's log why its driver was reloaded or the GPU was reset",
		Brief:   true,
		Energy:  Warns,
	})
	SamplesLost = add(Reason{
		Code:    schema.PowerSamplesLost,
		Kind:    Warning,
		Meaning: "over 5% of the ticks have no reading of a GPU",
		Remedy:  "see scrape_errors.jsonl",
		Energy:  Warns,
	})
	SourceNVML = add(Reason{
		Code:    schema.PowerSourceNVML,
		Kind:    Warning,
		Meaning: "the readings come from NVML, which the upstream validators refuse",
		Remedy:  "to publish there, use srt-dcgm --source dcgm",
		Energy:  Warns,
	})
	ClockStepped = add(Reason{
		Code:    schema.ClockStepped,
		Kind:    Warning,
		Meaning: "the sidecar's wall clock stepped by 0.1 s or more; after a step back, power readings pause until it has caught up",
		Remedy:  "let NTP slew the clock, and not step it",
		Brief:   true,
		Servers: Invalidates,
		Spoils:  true,
	})
)
