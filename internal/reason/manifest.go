package reason

import "srtscope/schema"

// Faults of a power package's manifest.
var (
	ManifestMissing = add(Reason{
		Code:    schema.ManifestMissing,
		Kind:    PackageFault,
		Meaning: "there is no power manifest",
		Remedy:  "measure power with `srt-capture run --power`, or give --power-dir",
		Energy:  Invalidates,
		Absence: true,
	})
	ManifestMalformed = add(Reason{
		Code:    schema.ManifestMalformed,
		Kind:    PackageFault,
		Meaning: "manifest.json is not JSON, or breaks a rule of the contract",
		Remedy:  restoreTheFile,
		Brief:   true,
		Energy:  Invalidates,
	})
	ManifestNotComplete = add(Reason{
		Code:           schema.ManifestNotComplete,
		Kind:           PackageFault,
		Meaning:        "the collector did not finish the package; unless it was killed or is still running, another code says why",
		Remedy:         "let the run end by itself",
		Brief:          true,
		Energy:         Estimates,
		Basis:          schema.BasisUnfinished,
		AllowsEstimate: true,
	})
	EvidenceMismatch = add(Reason{
		Code:    schema.EvidenceMismatch,
		Kind:    PackageFault,
		Meaning: "what power/manifest.json says about the readings or the windows does not agree with the files themselves",
		Remedy:  "restore the package and its results as they were when the run ended",
		Brief:   true,
		Energy:  Invalidates,
	})
	DigestMismatch = add(Reason{
		Code:    schema.DigestMismatch,
		Kind:    PackageFault,
		Meaning: "samples.csv was changed after it was finalized",
		Remedy:  restoreTheFile,
		Energy:  Invalidates,
	})
	ClockSyncFailed = add(Reason{
		Code:    schema.ClockSyncFailed,
		Kind:    PackageFault,
		Meaning: "srt-slurm found the clocks of some nodes out of step",
		Remedy:  "fix their NTP",
		Energy:  Invalidates,
	})
)

// What went wrong in the collector's own run. Each meaning is the message too.
var (
	ExporterExited = add(Reason{
		Code:           schema.ExporterExited,
		Kind:           PackageFault,
		Meaning:        "an exporter ended during the run",
		Remedy:         "see its log",
		Energy:         Estimates,
		Contract:       Lifecycle,
		AllowsEstimate: true,
	})
	CollectorException = add(Reason{
		Code:           schema.CollectorException,
		Kind:           PackageFault,
		Meaning:        "the collector failed",
		Remedy:         "see its log",
		Energy:         Estimates,
		Contract:       Lifecycle,
		AllowsEstimate: true,
	})
	CollectorInterrupted = add(Reason{
		Code:           schema.CollectorInterrupted,
		Kind:           PackageFault,
		Meaning:        "a signal ended the run before its benchmark",
		Remedy:         "give the job more time",
		Energy:         Estimates,
		Contract:       Lifecycle,
		AllowsEstimate: true,
	})
	CollectorJoinTimeout = add(Reason{
		Code:           schema.CollectorJoinTimeout,
		Kind:           PackageFault,
		Meaning:        "the collector did not stop in time",
		Remedy:         "see its log",
		Brief:          true,
		Energy:         Estimates,
		Contract:       Lifecycle,
		AllowsEstimate: true,
	})
	ChildReapTimeout = add(Reason{
		Code:           schema.ChildReapTimeout,
		Kind:           PackageFault,
		Meaning:        "the benchmark was still running after the signal to end",
		Remedy:         "let the benchmark end on SIGTERM",
		Brief:          true,
		Energy:         Estimates,
		Contract:       Lifecycle,
		AllowsEstimate: true,
	})
	ExporterStartupTimeout = add(Reason{
		Code:     schema.ExporterStartupTimeout,
		Kind:     PackageFault,
		Meaning:  "not every GPU answered in time",
		Remedy:   "start an exporter on each node first, or raise --power-wait",
		Energy:   Invalidates,
		Contract: Lifecycle,
	})
	ExporterLaunchFailed = add(Reason{
		Code:     schema.ExporterLaunchFailed,
		Kind:     PackageFault,
		Meaning:  "an exporter could not be started",
		Remedy:   "see its log",
		Energy:   Invalidates,
		Contract: Lifecycle,
	})
	EndpointResolutionFailed = add(Reason{
		Code:     schema.EndpointResolutionFailed,
		Kind:     PackageFault,
		Meaning:  "a node's name did not resolve",
		Remedy:   "check the job's hosts",
		Energy:   Invalidates,
		Contract: Lifecycle,
	})
)
