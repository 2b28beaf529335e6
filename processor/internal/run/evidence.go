package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"srtscope/internal/atomicfile"
	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// EvidenceFile holds what findings and the report need, and no table has.
const EvidenceFile = "srtscope-evidence.json"

const evidenceFormat = "srtscope.evidence"

// evidenceFile is the content of EvidenceFile.
type evidenceFile struct {
	Version int            `json:"schema_version"`
	Format  string         `json:"format"`
	Program schema.Program `json:"program"`
	RunID   string         `json:"run_id"`

	Windows []Evidence `json:"windows"` // one for each of the summary's, in the same order
	Inventory
	Origin *Origin `json:"origin"`
}

// Evidence is the cases behind a window's codes.
type Evidence struct {
	// Problems are those of the client's run and of the servers' metrics, and those that a rule raised.
	Problems     []reason.Problem `json:"problems,omitempty"`
	PowerDetails []schema.Detail  `json:"power_details,omitempty"`
	Throttled    []ThrottledGPU   `json:"throttled,omitempty"`
	// Batches has, by its name, each worker at which requests waited.
	Batches map[string]*Batch `json:"batches,omitempty"`
	Course  *stats.Course     `json:"course,omitempty"`
	// BehindTransfers is the requests that waited for a place at a decode worker while others held those places, awaiting their KV cache.
	BehindTransfers float64 `json:"behind_transfers,omitempty"`
	// NamedConcurrency is the --concurrency of a window whose load has none.
	NamedConcurrency int `json:"named_concurrency,omitempty"`
}

// Batch is what one of a worker's engines ran while other requests waited.
type Batch = stats.Batch

// Tenths is a mean for each tenth of a window.
type Tenths = stats.Tenths

// ThrottledGPU is a GPU that was slowed down in a window.
type ThrottledGPU struct {
	GPU    string   `json:"gpu"` // as messages name it
	Worker string   `json:"worker,omitempty"`
	Share  float64  `json:"share"` // of its readings
	By     []string `json:"by"`
	// CappedShare is that of the power cap alone.
	CappedShare float64 `json:"capped_share,omitempty"`
}

// WriteEvidence writes the content of EvidenceFile.
func (r *Run) WriteEvidence(w io.Writer) error {
	file := evidenceFile{
		Version:   schema.TablesVersion,
		Format:    evidenceFormat,
		Program:   r.Summary.Program,
		RunID:     r.Summary.RunID,
		Windows:   []Evidence{},
		Inventory: *r.Inventory,
		Origin:    r.Origin,
	}
	for _, window := range r.Windows {
		file.Windows = append(file.Windows, window.Evidence)
	}
	return atomicfile.EncodeJSON(w, file)
}

// readEvidence returns nil if there is no such file that was written with the summary. A release
// that does not know the file leaves it in place, and figures.parquet too, when it replaces the others.
func readEvidence(path string, summary *schema.Summary) (*evidenceFile, error) {
	data, err := schema.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, damaged(path, err)
	}

	var file evidenceFile
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, damaged(path, err)
	}
	if file.Format != evidenceFormat || file.Program != summary.Program || file.RunID != summary.RunID {
		return nil, nil
	}
	if len(file.Windows) != len(summary.Windows) {
		return nil, damaged(path, fmt.Errorf("it has %d windows, and %s has %d", len(file.Windows), schema.SummaryFile, len(summary.Windows)))
	}
	return &file, nil
}

// ErrDamaged is in the error about a file of a processed directory, other than its summary, that cannot be read.
var ErrDamaged = errors.New("cannot be read")

func damaged(path string, err error) error {
	return fmt.Errorf("%s %w: %w: process its log directory again", path, ErrDamaged, err)
}
