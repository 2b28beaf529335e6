package schema

// Files of a power package.
const (
	PowerDir     = "power"
	ManifestFile = "manifest.json"
	SamplesFile  = "samples.csv"
	WindowsDir   = "windows"
)

// Values that the upstream contract fixes.
const (
	Producer    = "srt-slurm.dcgm-power" // the contract's name, whoever writes the package
	PowerMetric = "DCGM_FI_DEV_POWER_USAGE"
	PowerScope  = "gpu_device_board_as_reported_by_dcgm"
	PowerUnit   = "W"
	ClockSource = "head_node_unix_clock"

	// MaxSampleGapS is the longest time between two readings of a GPU in a valid window.
	MaxSampleGapS = 3.0
)

// Statuses of a manifest. The last three are final.
const (
	StatusStarting   = "starting"
	StatusRunning    = "running"
	StatusComplete   = "complete"
	StatusIncomplete = "incomplete"
	StatusFailed     = "failed"
)

// SamplesHeader returns the columns of samples.csv in a version from 1 to 3, or
// nil. We write version 1, the only one that every reader takes.
func SamplesHeader(version int) []string {
	first := []string{"schema_version", "timestamp_unix", "scrape_seq", "hostname", "gpu_index", "gpu_uuid", "power_w"}
	switch version {
	case 1:
		return first
	case 2:
		return append(first, "gpu_util_pct", "sm_active")
	case 3:
		return append(first, "gpu_util_pct", "sm_active", "temperature_c")
	}
	return nil
}

// Manifest is power/manifest.json.
type Manifest struct {
	Version         int     `json:"schema_version"`
	Producer        string  `json:"producer"`
	ProducerVersion string  `json:"producer_version"`
	ProducerCommit  *string `json:"producer_git_commit"`
	SourceMetric    string  `json:"source_metric"`
	Unit            string  `json:"unit"`
	PowerScope      string  `json:"power_scope"`
	TimestampSource string  `json:"timestamp_source"`
	JobID           string  `json:"job_id"`
	RunName         string  `json:"run_name"`

	IntervalS          float64  `json:"sample_interval_seconds"`
	TimeoutS           float64  `json:"request_timeout_seconds"`
	MaxScrapeDurationS *float64 `json:"max_scrape_duration_seconds"`
	Required           bool     `json:"required"`
	StartedUnix        float64  `json:"started_at_unix"`
	StoppedUnix        *float64 `json:"stopped_at_unix"`
	Status             string   `json:"status"`
	Exporter           Exporter `json:"dcgm_exporter"`

	ExpectedDevices []ExpectedDevice `json:"expected_devices"`
	ExpectedWindows []ExpectedWindow `json:"expected_windows"`
	ScrapeCount     int64            `json:"scrape_count"`
	SamplesSHA256   *string          `json:"samples_sha256"`
	Evidence
	ReasonCodes []string `json:"reason_codes"`

	ClockSyncFailures []any          `json:"clock_sync_failures,omitempty"` // later srt-slurm writes it
	Own               *ManifestNotes `json:"srtscope,omitempty"`
}

// Final reports whether the collector has finished with the package.
func (m *Manifest) Final() bool { return m.Status != StatusStarting && m.Status != StatusRunning }

// Evidence is the part of a manifest that can be recomputed from the other files.
type Evidence struct {
	PublicationValid  bool               `json:"publication_valid"`
	SampleRowCount    int64              `json:"sample_row_count"`
	ObservedDevices   []ObservedDevice   `json:"observed_devices"`
	WindowValidations []WindowValidation `json:"window_validations"`
	ArtifactErrors    []ArtifactError    `json:"artifact_errors"`
}

// ManifestNotes is what we add to a manifest, under a key of our own.
type ManifestNotes struct {
	Program       Program           `json:"program"`
	BenchmarkType string            `json:"benchmark_type"`
	Sources       map[string]string `json:"sources"` // by host
	Simulated     bool              `json:"simulated,omitempty"`
	// WindowsUnlisted means that the windows written are the expected ones.
	WindowsUnlisted bool     `json:"windows_unlisted,omitempty"`
	Details         []Detail `json:"details,omitempty"` // the first case of each reason that the collector saw
	// Caveats are warnings about the readings that were kept, which hold for every window.
	Caveats []Detail `json:"caveats,omitempty"`
}

// Exporter describes what served the readings.
type Exporter struct {
	Image       string  `json:"container_image_resolved"`
	ImageSHA256 *string `json:"container_image_sha256"`
	Port        int     `json:"port"`
	Command     string  `json:"command"`
}

// ExpectedDevice is a GPU that a worker uses.
type ExpectedDevice struct {
	Host        string       `json:"hostname"`
	Index       int          `json:"gpu_index"`
	Assignments []Assignment `json:"assignments"`

	// Sought is not in the contract. It says how a GPU was given whose index is unknown, and so negative.
	Sought string `json:"srtscope_sought,omitempty"`
}

// Assignment is one worker's use of a GPU.
type Assignment struct {
	Role     string `json:"worker_role"`
	Worker   int    `json:"worker_index"`
	Process  int    `json:"worker_process"`
	HetGroup *int   `json:"het_group"`
}

// ObservedDevice is a GPU that has samples.
type ObservedDevice struct {
	Host      string   `json:"hostname"`
	Index     int      `json:"gpu_index"`
	UUIDs     []string `json:"gpu_uuids"`
	FirstUnix float64  `json:"first_sample_time_unix"`
	LastUnix  float64  `json:"last_sample_time_unix"`
}

// ExpectedWindow identifies a window.
type ExpectedWindow struct {
	BenchmarkType string `json:"benchmark_type"`
	Concurrency   int    `json:"concurrency"`
}

// WindowValidation is the contract's verdict on one expected window.
type WindowValidation struct {
	ExpectedWindow
	WindowFile    *string            `json:"window_file"`
	CoverageValid bool               `json:"power_coverage_valid"`
	ReasonCodes   []string           `json:"reason_codes"`
	MaxGapS       map[string]float64 `json:"per_device_max_sample_gap_seconds"` // by host/UUID
}

// ArtifactError is a file in windows/ that should not be there as it is.
type ArtifactError struct {
	Path        string   `json:"path"`
	ReasonCodes []string `json:"reason_codes"`
}
