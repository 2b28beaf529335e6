package reason

import "srtscope/schema"

// Why the collector dropped a reading. That alone invalidates nothing; the gap that it leaves may.
var (
	MIGUnsupported = add(Reason{
		Code:     schema.MIGUnsupported,
		Kind:     DroppedReading,
		Meaning:  "the GPU is split by MIG, and a slice has no power of its own",
		Remedy:   "turn MIG off",
		Contract: Dropped,
	})
	GPUIndexMissing = add(Reason{
		Code:     schema.GPUIndexMissing,
		Kind:     DroppedReading,
		Meaning:  "a reading has no label gpu, or that label is not a GPU's index",
		Remedy:   "use dcgm-exporter's usual labels, or srt-dcgm",
		Brief:    true,
		Contract: Dropped,
	})
	GPUUUIDMissing = add(Reason{
		Code:     schema.GPUUUIDMissing,
		Kind:     DroppedReading,
		Meaning:  "a reading has no UUID label",
		Remedy:   "use dcgm-exporter's usual labels, or srt-dcgm",
		Brief:    true,
		Contract: Dropped,
	})
	InvalidPowerValue = add(Reason{
		Code:     schema.InvalidPowerValue,
		Kind:     DroppedReading,
		Meaning:  "a reading is blank, negative or no number",
		Remedy:   "run `srt-dcgm check` on that node",
		Brief:    true,
		Contract: Dropped,
	})
	DuplicatePowerMetric = add(Reason{
		Code:     schema.DuplicatePowerMetric,
		Kind:     DroppedReading,
		Meaning:  "an exporter's answer to one request has several readings of power for the same GPU",
		Remedy:   "let the exporter give one series of power for each GPU",
		Brief:    true,
		Contract: Dropped,
	})
	PowerMetricMissing = add(Reason{
		Code:     schema.PowerMetricMissing,
		Kind:     DroppedReading,
		Meaning:  "an exporter's answer has no reading of power for a GPU that the job uses",
		Remedy:   "check the exporter's fields, and that it sees all the node's GPUs",
		Contract: Dropped,
	})
	EndpointTimeout = add(Reason{
		Code:     schema.EndpointTimeout,
		Kind:     DroppedReading,
		Meaning:  "an exporter did not answer within --power-timeout",
		Remedy:   "give it a free core",
		Brief:    true,
		Contract: Dropped,
	})
	EndpointHTTPError = add(Reason{
		Code:     schema.EndpointHTTPError,
		Kind:     DroppedReading,
		Meaning:  "a request to an exporter failed",
		Remedy:   "see scrape_errors.jsonl",
		Brief:    true,
		Contract: Dropped,
	})
	EndpointParseError = add(Reason{
		Code:     schema.EndpointParseError,
		Kind:     DroppedReading,
		Meaning:  "what answered on the exporter's port did not send Prometheus metrics",
		Remedy:   "check --power-port",
		Contract: Dropped,
	})
)
