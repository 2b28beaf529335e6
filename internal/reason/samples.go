package reason

import "srtscope/schema"

const restoreTheFile = "restore the file as the collector wrote it"

// Faults of a power package's readings, and of the GPUs that they are from.
var (
	SamplesMissing = add(Reason{
		Code:     schema.SamplesMissing,
		Kind:     PackageFault,
		Meaning:  "samples.csv cannot be read",
		Remedy:   restoreTheFile,
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	SamplesHeaderMismatch = add(Reason{
		Code:     schema.SamplesHeaderMismatch,
		Kind:     PackageFault,
		Meaning:  "the first line of samples.csv, which holds the GPUs' readings, is not the header of version 1, 2 or 3 of that format",
		Remedy:   restoreTheFile,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	SamplesMalformed = add(Reason{
		Code:     schema.SamplesMalformed,
		Kind:     PackageFault,
		Meaning:  "a row of samples.csv cannot be parsed as a reading; or a row of a power log cannot, and lies within 3 s of the window",
		Remedy:   restoreTheFile,
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})

	DuplicateSampleRow = add(Reason{
		Code:     schema.DuplicateSampleRow,
		Kind:     PackageFault,
		Meaning:  "samples.csv has two readings of one GPU from the same round of polling",
		Remedy:   "run one collector for each log directory",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	TimeGoesBack = add(Reason{
		Code:     schema.TimestampNonMonotonic,
		Kind:     PackageFault,
		Meaning:  "a reading of a GPU has a time that is not later than that of the one before it",
		Remedy:   "keep the collector's clock from stepping",
		Energy:   Invalidates,
		Contract: FromFiles,
	})

	DeviceMissing = add(Reason{
		Code:     schema.ExpectedDeviceMissing,
		Kind:     PackageFault,
		Meaning:  "a GPU that the job gives to a worker has no readings, or the job names no GPU at all",
		Remedy:   "check that the job names the workers' GPUs, and that each node's exporter sees them",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	NoDeviceExpected = DeviceMissing.withRemedy("name the workers' GPUs in the job")

	UnexpectedDevice = add(Reason{
		Code:     schema.UnexpectedDevice,
		Kind:     PackageFault,
		Meaning:  "a GPU has readings, and no worker uses it",
		Remedy:   "name all the workers' GPUs in the job",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	UUIDChanged = add(Reason{
		Code: schema.GPUUUIDChanged,
		Kind: PackageFault,
		Meaning: "the GPU at one index of a node has several UUIDs, or several GPUs have the same UUID; or a power log has several cards " +
			"under one name",
		Remedy:   "give each node one name, and keep its exporter running with the same GPUs visible",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	ConflictingRoles = add(Reason{
		Code:           schema.ConflictingRoles,
		Kind:           PackageFault,
		Meaning:        "a GPU is given to workers of two roles, such as prefill and decode, so its energy cannot be split between them",
		Remedy:         "give each role GPUs of its own",
		Basis:          schema.BasisSharedGPU,
		Contract:       FromFiles,
		AllowsEstimate: true,
	})
	ConflictingHetGroups = add(Reason{
		Code:     schema.ConflictingHetGroups,
		Kind:     PackageFault,
		Meaning:  "a node is listed in two groups of a heterogeneous SLURM job",
		Remedy:   "give each group nodes of its own",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
)
