package schema

import "encoding/json"

// Variables that tell a client about windows.
const (
	WindowDirVariable     = "SRT_MEASUREMENT_WINDOW_DIR"
	BenchmarkTypeVariable = "SRTSCOPE_BENCHMARK_TYPE"
	LogDirVariable        = "SRTSCOPE_LOG_DIR"
	ConcurrenciesVariable = "SRTSCOPE_CONCURRENCIES" // those of the plan, with spaces between them
)

// DefaultBenchmarkType is the benchmark_type unless a recipe gives another.
const DefaultBenchmarkType = "custom"

// Statuses of a window.
const (
	WindowRunning     = "running"
	WindowCompleted   = "completed"
	WindowFailed      = "failed"
	WindowInterrupted = "interrupted"
)

// Where a window's bounds come from.
const (
	BoundsResult   = "result"           // the client's own
	BoundsLifetime = "command_lifetime" // they hold data loading and warm-up too
	BoundsFileTime = "result_file_time" // the client's duration, up to when it wrote its result
	BoundsActivity = "server_activity"  // narrowed by the processor; never in a window file
	BoundsPowerLog = "power_log"        // likewise, where no server was scraped
)

// Window is a file in power/windows/: the time in which one concurrency ran.
type Window struct {
	Version int `json:"schema_version"`
	ExpectedWindow
	ResultPath  string   `json:"result_path"` // relative to the log directory
	StartUnix   float64  `json:"benchmark_start_time_unix"`
	EndUnix     *float64 `json:"benchmark_end_time_unix"`
	DurationS   *float64 `json:"duration"`
	ClockSource string   `json:"clock_source"`
	Status      string   `json:"status"`
	Reason      *string  `json:"reason"`

	// These keys are ours. Bounds is absent in other writers' windows, and then means BoundsResult.
	Bounds string `json:"bounds_source,omitempty"`
	// Result is the client's figures under the contract's keys, in case its next run overwrites them.
	Result json.RawMessage `json:"srtscope_result,omitempty"`
	// Record is the window's file in windows/ of the log directory, so that the package is whole without that.
	Record json.RawMessage `json:"srtscope_window,omitempty"`
}

// FileStamp tells whether a client's result is still the file that was read.
type FileStamp struct {
	Bytes      int64 `json:"result_bytes,omitempty"`
	ModifiedNS int64 `json:"result_modified_ns,omitempty"`
}

// Inferred reports whether the client gave no wall-clock bounds.
func (w *Window) Inferred() bool { return w.Bounds == BoundsLifetime || w.Bounds == BoundsFileTime }
