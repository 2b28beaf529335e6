package schema

// Capture is capture.json: what one run of the sidecar planned, and how it went.
type Capture struct {
	Version    int     `json:"schema_version"`
	Program    Program `json:"program"`
	Host       string  `json:"host"`
	JobID      string  `json:"job_id,omitempty"`
	Simulated  bool    `json:"simulated,omitempty"` // a target was srtscope's simulated deployment
	UTCOffsetS int     `json:"utc_offset_s"`

	// Tags are those of --tag.
	Tags map[string]string `json:"tags,omitempty"`

	Process *Process `json:"process,omitempty"`

	RestartCount int  `json:"restart_count,omitempty"` // how often SLURM had requeued the job
	LeadsShards  bool `json:"leads_shards,omitempty"`  // it is shard 0, and the others end when it has finished
	Attached     bool `json:"attached,omitempty"`      // it ends when the job starts a sidecar of its own

	Plan      Plan    `json:"plan"`            // of the whole job, also in a shard
	Shard     string  `json:"shard,omitempty"` // I/N
	IntervalS float64 `json:"interval_s"`
	TimeoutS  float64 `json:"timeout_s,omitempty"`

	StartedNS  int64       `json:"started_ns"`
	StoppedNS  *int64      `json:"stopped_ns"` // null while it runs, and if it was killed
	StopReason string      `json:"stop_reason,omitempty"`
	ExitStatus *int        `json:"command_exit_status,omitempty"`
	ClockSteps []ClockStep `json:"clock_steps,omitempty"`

	Targets  []TargetCounts `json:"targets,omitempty"`
	Usage    *Usage         `json:"usage,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
}

// Program identifies the build that wrote a file.
type Program struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
}

// Process identifies the sidecar's process, so that a reader on its node can tell whether it still runs.
type Process struct {
	PID          int    `json:"pid"`
	StartTicks   int64  `json:"start_ticks"` // since the boot; it tells a later process with the same pid
	BootID       string `json:"boot_id"`
	PIDNamespace string `json:"pid_namespace"`
}

// ClockStep is a jump of the wall clock between two of its readings.
type ClockStep struct {
	BeforeNS int64   `json:"before_ns"`
	AfterNS  int64   `json:"after_ns"`
	StepS    float64 `json:"step_s"` // negative if it went back
}

// TargetCounts says what became of one target's ticks.
type TargetCounts struct {
	URL       string `json:"url"`
	Role      string `json:"role"`
	Worker    string `json:"worker"`
	Rank      int    `json:"rank"`
	Stored    int64  `json:"stored"`
	Failed    int64  `json:"failed"`
	Skipped   int64  `json:"skipped"` // the request before was still running
	Dropped   int64  `json:"dropped"` // answered, but the disk could not take it
	Bytes     int64  `json:"bytes"`   // of the stored bodies
	LastError string `json:"last_error,omitempty"`
}

// Usage is what the sidecar itself cost.
type Usage struct {
	CPUS         float64 `json:"cpu_s"`
	PeakRSSBytes int64   `json:"peak_rss_bytes"`
	BytesWritten int64   `json:"bytes_written"`
	Goroutines   int     `json:"goroutines"`
}
