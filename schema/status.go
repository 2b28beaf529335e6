package schema

// States of a capture.
const (
	CaptureRunning  = "running"
	CaptureFinished = "finished"
	CaptureDead     = "dead" // a sidecar is gone, and left no end
)

// Status is the output of `srt-process status`: the latest attempt in a log directory, by the end of its files.
// What an ended sidecar measured is as of its end. Ages count from when the files were read.
type Status struct {
	State          string         `json:"state"`
	Window         *string        `json:"window"` // the id of the one that is open
	Targets        []TargetStatus `json:"targets"`
	TotalGPUPowerW *float64       `json:"total_gpu_power_w"`

	LastRecordAgeS *float64        `json:"last_record_age_s"`
	WindowAgeS     *float64        `json:"window_age_s"`
	GPUs           int             `json:"gpus"`             // how many the power is of; 0 if none is measured
	SilentGPUNodes []string        `json:"silent_gpu_nodes"` // those with a GPU that lacks a fresh reading
	Sidecars       []SidecarStatus `json:"sidecars"`
	Simulated      bool            `json:"simulated"`
	Warnings       []string        `json:"warnings"`

	WindowLoad string `json:"-"` // the concurrency and labels that the open window was given, as in "c=8 cache=warm"
	NoExporter bool   `json:"-"` // the capture asks nothing for the GPUs' power
}

// Healthy reports whether the capture has not died, and no target is down.
func (s *Status) Healthy() bool {
	for _, t := range s.Targets {
		if t.Down() {
			return false
		}
	}
	return s.State != CaptureDead
}

// TargetStatus is one server or host target. The figures of one that is down are null.
type TargetStatus struct {
	Worker           string   `json:"worker"`
	URL              string   `json:"url"`
	Up               *bool    `json:"up"`
	LastAnswerAgeS   *float64 `json:"last_answer_age_s"` // null if none lies near the end of the files
	OutputTokensPerS *float64 `json:"output_tokens_per_s"`
	Running          *float64 `json:"running"`
	Waiting          *float64 `json:"waiting"`

	Role  string  `json:"role"`
	Rank  *int    `json:"rank"`
	Error *string `json:"error"` // why it is down
}

// Down reports whether the target is known not to be up.
func (t TargetStatus) Down() bool { return t.Up != nil && !*t.Up }

// SidecarStatus is one run of srt-capture.
type SidecarStatus struct {
	File   string `json:"file"` // its capture.json
	Host   string `json:"host"`
	Shard  string `json:"shard,omitempty"`
	State  string `json:"state"`
	Reason string `json:"reason"` // how that is known
}
