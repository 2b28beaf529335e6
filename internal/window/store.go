package window

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"srtscope/internal/atomicfile"
	"srtscope/schema"
)

const (
	// maxRecordBytes is far above any record. A larger file is a result that someone keeps in windows/.
	maxRecordBytes = 4 << 20
	// formatEndsBy is the byte by which a record has named its format. A shorter file may be one that was cut.
	formatEndsBy = 64
)

func dirOf(logDir string) string { return filepath.Join(logDir, schema.WindowsDir) }

func recordPath(logDir, id string) string { return filepath.Join(dirOf(logDir), id+".json") }

func requestsPath(logDir, id string) string { return filepath.Join(dirOf(logDir), id+".requests.csv") }

// Name returns the path of the record's file in its log directory.
func (r *Record) Name() string { return recordPath("", r.ID) }

func (r *Record) write(logDir string) error {
	return atomicfile.WriteJSON(recordPath(logDir, r.ID), dirOf(logDir), r)
}

// ReadRecords returns the records of a log directory, in the order of their calls, and
// a warning for each that is damaged. The only error is a *schema.VersionError.
func ReadRecords(logDir string) (records []*Record, warnings []string, err error) {
	entries, err := os.ReadDir(dirOf(logDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []string{fmt.Sprintf("the windows may be incomplete: %v", err)}, nil
	}

	for _, entry := range entries {
		id, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if !isJSON || entry.IsDir() || strings.HasPrefix(id, ".") {
			continue
		}

		record, err := readRecord(recordPath(logDir, id))
		if _, newer := errors.AsType[*schema.VersionError](err); newer {
			return nil, nil, err
		}
		if err != nil {
			const remedy = "restore the file, or give the client's result with --result"
			name := filepath.Join(schema.WindowsDir, entry.Name())
			warnings = append(warnings, fmt.Sprintf("%s %v, so its window may be missing: %s", name, err, remedy))
		} else if record != nil {
			record.ID = id
			records = append(records, record)
		}
	}

	slices.SortStableFunc(records, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.RecordedNS, b.RecordedNS), cmp.Compare(a.Run, b.Run))
	})
	return records, warnings, nil
}

// readRecord returns nil for a file that has only been claimed, or that is someone else's.
func readRecord(path string) (*Record, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() == 0 || info.Size() > maxRecordBytes) {
		return nil, nil
	}
	data, err := schema.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot be read (%w)", err)
	}
	if !bytes.Contains(data, []byte(recordFormat)) && len(data) > formatEndsBy {
		return nil, nil
	}
	return ParseRecord(path, data)
}

// ParseRecord returns nil for JSON that is no record. file names it in a *schema.VersionError.
func ParseRecord(file string, data []byte) (*Record, error) {
	var record Record
	decodeErr := json.Unmarshal(data, &record)
	if record.Format == recordFormat {
		// A later version explains whatever else does not fit.
		if err := schema.CheckVersion(file, record.Version, schema.WindowVersion); err != nil {
			return nil, err
		}
	}

	switch {
	case decodeErr == nil && record.Format != recordFormat:
		return nil, nil
	case decodeErr != nil || !record.sound():
		return nil, errors.New("is damaged")
	}
	return &record, nil
}

func (r *Record) sound() bool {
	if r.Status == schema.WindowCompleted {
		return r.Result != nil && r.Result.HasDuration()
	}
	return slices.Contains([]string{schema.WindowRunning, schema.WindowFailed, schema.WindowInterrupted}, r.Status)
}
