package schema

import (
	"fmt"
	"slices"
)

// Detail is one case of a reason or warning code: where, when, by how much, and what to change.
type Detail struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Codes returns the codes of details, each once, in order. It is never nil.
func Codes(details ...Detail) []string {
	codes := []string{}
	for _, d := range details {
		if !slices.Contains(codes, d.Code) {
			codes = append(codes, d.Code)
		}
	}
	return codes
}

// Fold keeps the first few cases of each code, and counts the rest: one dead
// exporter is the same fault for each of its GPUs. The result is never nil.
func Fold(details []Detail) []Detail {
	const kept = 3
	folded := []Detail{}
	for _, code := range Codes(details...) {
		cases := 0
		for _, d := range details {
			if d.Code != code || slices.Contains(folded, d) {
				continue
			}
			cases++
			if cases <= kept {
				folded = append(folded, d)
			}
		}
		if cases > kept {
			folded[len(folded)-1].Message += fmt.Sprintf(" (and %d more like this)", cases-kept)
		}
	}
	return folded
}

// The contract's codes that follow from a package's files. Each makes it invalid.
const (
	SamplesMissing        = "samples_csv_missing"
	SamplesHeaderMismatch = "samples_csv_header_mismatch"
	SamplesMalformed      = "samples_csv_malformed"
	DuplicateSampleRow    = "duplicate_sample_row"
	TimestampNonMonotonic = "timestamp_non_monotonic"
	ExpectedDeviceMissing = "expected_device_missing"
	UnexpectedDevice      = "unexpected_device"
	GPUUUIDChanged        = "gpu_uuid_changed"
	ConflictingRoles      = "conflicting_worker_roles"
	ConflictingHetGroups  = "conflicting_het_groups"

	WindowMissing           = "measurement_window_missing"
	WindowUnexpected        = "measurement_window_unexpected"
	WindowDuplicate         = "measurement_window_duplicate"
	WindowMalformed         = "measurement_window_malformed"
	WindowResultPathInvalid = "measurement_window_result_path_invalid"
	WindowArtifactInvalid   = "measurement_window_artifact_path_invalid"
	WindowIncomplete        = "measurement_window_incomplete"
	WindowResultMissing     = "measurement_window_result_missing"
	WindowResultMismatch    = "measurement_window_result_mismatch"
	WindowClockMismatch     = "measurement_window_clock_mismatch"
	WindowNotBracketed      = "measurement_window_not_bracketed"
	SampleGapExceeded       = "sample_gap_exceeded"
)

// The contract's codes for a reading that was dropped. None makes a package invalid.
const (
	MIGUnsupported       = "mig_instance_unsupported"
	GPUIndexMissing      = "gpu_index_missing"
	GPUUUIDMissing       = "gpu_uuid_missing"
	InvalidPowerValue    = "invalid_power_value"
	DuplicatePowerMetric = "duplicate_power_metric"
	PowerMetricMissing   = "power_metric_missing"
	EndpointTimeout      = "endpoint_timeout"
	EndpointHTTPError    = "endpoint_http_error"
	EndpointParseError   = "endpoint_parse_error"
)

// The contract's codes that explain an incomplete or failed status.
const (
	ExporterExited       = "exporter_exited"
	CollectorException   = "collector_exception"
	CollectorInterrupted = "collector_interrupted"
	CollectorJoinTimeout = "collector_join_timeout"
	ChildReapTimeout     = "benchmark_child_reap_timeout"

	ExporterStartupTimeout   = "exporter_startup_timeout"
	ExporterLaunchFailed     = "exporter_launch_failed"
	EndpointResolutionFailed = "endpoint_resolution_failed"
)

// Our own reasons. They never go into a manifest's reason_codes.
const (
	ManifestMissing        = "manifest_missing"
	ManifestMalformed      = "manifest_malformed"
	ManifestNotComplete    = "manifest_status_not_complete"
	EvidenceMismatch       = "manifest_evidence_mismatch"
	DigestMismatch         = "samples_digest_mismatch"
	ClockSyncFailed        = "clock_sync_failed"
	InvalidTokenCounts     = "invalid_token_counts"
	WindowForResultMissing = "window_for_result_missing"
	WindowBoundsInferred   = "window_bounds_inferred"
)

// Warnings about readings that the contract accepts and that cannot be true. They change no verdict.
const (
	PowerReadingsStale    = "power_readings_stale"
	PowerZero             = "power_zero"
	EnergyCounterMismatch = "energy_counter_mismatch"
	EnergyCounterStuck    = "energy_counter_stuck"
	EnergyCounterReset    = "energy_counter_reset"
	PowerSamplesLost      = "power_samples_lost"
	PowerSourceNVML       = "power_source_nvml"
	ClockStepped          = "clock_step" // also a reason why metrics are not valid
)
