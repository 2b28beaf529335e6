package run

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"srtscope/schema"
)

// ErrNotProcessed means that a directory has no summary.json of ours.
var ErrNotProcessed = errors.New("it is not a processed directory")

// ReadSummary reads the summary of a processed directory.
func ReadSummary(dir string) (*schema.Summary, error) {
	path := filepath.Join(dir, schema.SummaryFile)
	data, err := schema.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%s: %w", dir, ErrNotProcessed)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}

	if !bytes.Contains(data, []byte(schema.SummaryFormat)) { // a benchmark's own file need not even be JSON
		return nil, fmt.Errorf("%s: %w", dir, ErrNotProcessed)
	}

	var summary schema.Summary
	decodeErr := json.Unmarshal(data, &summary)
	if summary.Format == schema.SummaryFormat {
		// A later version explains whatever else does not fit.
		if err := schema.CheckVersion("it", summary.Version, schema.TablesVersion); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}

	switch {
	case decodeErr != nil:
		return nil, fmt.Errorf("%s: %w: process its log directory again", path, decodeErr)
	case summary.Format != schema.SummaryFormat:
		return nil, fmt.Errorf("%s: %w", dir, ErrNotProcessed)
	}
	upgrade(&summary)
	return &summary, nil
}
