package run

import (
	"path/filepath"

	"srtscope/schema"
)

// Origin says what a run's tables were made from, so that a reader can tell whether they are still those of its log directory,
// and else read that again. Its names and globs are relative to the log directory, and whatever lay outside is left out.
type Origin struct {
	// Files has a fingerprint of each file that was read.
	Files map[string]string `json:"files"`
	// Checksums has one of the whole of each file that its fingerprint covers only in part, but for the capture.
	Checksums map[string]uint32 `json:"checksums,omitempty"`
	// InPlace means that the tables were written into the log directory itself.
	InPlace bool `json:"in_place,omitempty"`

	// These are the flags that say what is read.
	Results         []string `json:"results,omitempty"`
	PowerLogs       []string `json:"power_logs,omitempty"`
	PowerLogColumns string   `json:"power_log_columns,omitempty"`
	GPUs            []string `json:"gpus,omitempty"`
	Timezone        string   `json:"timezone,omitempty"`
}

// ReadOrigin returns that of a processed directory whose tables cannot be read, or nil.
func ReadOrigin(dir string, summary *schema.Summary) *Origin {
	evidence, err := readEvidence(filepath.Join(dir, EvidenceFile), summary)
	if err != nil || evidence == nil {
		return nil
	}
	return evidence.Origin
}
