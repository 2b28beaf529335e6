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
		Meaning:  "the header of samples.csv is of no version from 1 to 3",
		Remedy:   restoreTheFile,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	SamplesMalformed = add(Reason{
		Code:     schema.SamplesMalformed,
		Kind:     PackageFault,
		Meaning:  "a row of samples.csv, or of a power log within 3 s of the window, is not a reading",
		Remedy:   restoreTheFile,
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})

	DuplicateSampleRow = add(Reason{
		Code:     schema.DuplicateSampleRow,
		Kind:     PackageFault,
		Meaning:  "a GPU has two rows of one tick",
		Remedy:   "run one collector for each log directory",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	TimeGoesBack = add(Reason{
		Code:     schema.TimestampNonMonotonic,
		Kind:     PackageFault,
		Meaning:  "the time of a GPU's readings does not increase",
		Remedy:   "keep the collector's clock from stepping",
		Energy:   Invalidates,
		Contract: FromFiles,
	})

	DeviceMissing = add(Reason{
		Code:     schema.ExpectedDeviceMissing,
		Kind:     PackageFault,
		Meaning:  "an expected GPU has no readings, or no GPU is expected",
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
		Code:     schema.GPUUUIDChanged,
		Kind:     PackageFault,
		Meaning:  "a GPU has several UUIDs, or several GPUs have one; or a power log has several cards under one name",
		Remedy:   "give each node one name, and keep its exporter running with the same GPUs visible",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	ConflictingRoles = add(Reason{
		Code:           schema.ConflictingRoles,
		Kind:           PackageFault,
		Meaning:        "a GPU serves two roles",
		Remedy:         "give each role GPUs of its own",
		Basis:          schema.BasisSharedGPU,
		Contract:       FromFiles,
		AllowsEstimate: true,
	})
	ConflictingHetGroups = add(Reason{
		Code:     schema.ConflictingHetGroups,
		Kind:     PackageFault,
		Meaning:  "a node is in two groups of a heterogeneous job",
		Remedy:   "give each group nodes of its own",
		Brief:    true,
		Energy:   Invalidates,
		Contract: FromFiles,
	})
)
