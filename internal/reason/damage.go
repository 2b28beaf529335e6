package reason

// What a part of a compressed capture does that fails its checksum, or cannot be unpacked.
var (
	CaptureDamaged = add(Reason{
		Code:    "capture_damaged",
		Kind:    MetricsFault,
		Meaning: "scrapes in or next to the window lie in a part of a compressed file that fails its checksum or is corrupt",
		Remedy:  "copy the file again from its source, or run the load again",
		Servers: Invalidates,
		Apart:   true,
	})
	BoundsDamaged = add(Reason{
		Code:    "bounds_from_damaged_capture",
		Kind:    MetricsFault,
		Meaning: "the window's bounds were inferred from scrapes in a damaged part of a compressed file",
		Remedy:  "copy the file again from its source, or run the load again",
		Servers: Invalidates,
		Energy:  Invalidates,
		Apart:   true,
	})
	GPUCaptureDamaged = add(Reason{
		Code:    "gpu_capture_damaged",
		Kind:    Warning,
		Meaning: "the GPU exporters' scrapes lie in a damaged part of a compressed file, so utilization and throttling are null",
		Remedy:  "copy the file again from its source",
		Apart:   true,
	})
)
