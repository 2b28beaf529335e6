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
		Meaning: "the source of power repeats old values: a GPU has at least 10 readings in the window, at most 10% of them differ from " +
			"the one before, and they change less often than every 2 s; a window with fewer readings is judged by those of the " +
			"whole run; readings from the cache of AMD's exporter are always stale",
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
		Meaning: "the energy that a GPU's own counter gives differs by over 5% from the energy computed from its power readings, beyond " +
			"what is explained by their age, and by each being an average over 1 s",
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
		Meaning: "a GPU has no reading in over 5% of the rounds in which power was polled",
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
