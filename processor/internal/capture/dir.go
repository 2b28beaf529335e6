// Package capture reads the segments of a log directory as one stream of parsed
// scrapes, in time order and in bounded memory.
package capture

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"srtscope/schema"
)

// Dir is a log directory as it was when it was opened: a capture that is still
// growing reads the same in every pass.
type Dir struct {
	Path     string
	Runs     []schema.Capture // one for each capture.json
	RunID    string           // "" if there is no raw record
	Warnings []string

	segments []segment
	maxLine  int
}

// Open lists the segments of the directory at path, and reads its capture.json files.
// Neither it nor any pass keeps a line of over maxLine bytes; 0 means DefaultMaxLine.
func Open(ctx context.Context, path string, maxLine int) (*Dir, error) {
	files, err := listSegments(path)
	if err != nil {
		return nil, err
	}

	d := &Dir{Path: path, maxLine: cmp.Or(maxLine, DefaultMaxLine)}
	for len(files) > 0 {
		count := 1
		for count < len(files) && files[count].Stream == files[0].Stream && files[count].Number == files[0].Number {
			count++
		}

		if files[0].Stream == schema.StreamCapture {
			err = d.addRuns(files[:count])
		} else {
			err = d.addSegments(ctx, files[:count])
		}
		if err != nil {
			return nil, err
		}
		files = files[count:]
	}
	return d, nil
}

func listSegments(path string) ([]segment, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give the directory that holds raw_prometheus.jsonl", err)
	}

	var found []segment
	for _, entry := range entries {
		if s, ok := schema.ParseSegment(entry.Name()); ok {
			found = append(found, segment{Segment: s, path: filepath.Join(path, s.Name()), evidence: &evidence{}})
		}
	}

	order := []schema.Stream{schema.StreamMetrics, schema.StreamGPU, schema.StreamErrors, schema.StreamCapture}
	slices.SortFunc(found, func(a, b segment) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Stream), slices.Index(order, b.Stream)),
			cmp.Compare(a.Number, b.Number), cmp.Compare(a.Compression, b.Compression))
	})
	return found, nil
}

// addSegments takes the files of one stream and number.
func (d *Dir) addSegments(ctx context.Context, files []segment) error {
	for i := range files {
		if err := files[i].peek(ctx, d.maxLine); err != nil {
			return err
		}
	}

	kept, err := d.withoutCopies(ctx, files)
	if err != nil {
		return err
	}
	for _, s := range kept {
		if s.Stream != schema.StreamErrors && s.hasRecords() {
			d.RunID = cmp.Or(d.RunID, s.first[0].id)
		}
	}
	d.segments = append(d.segments, kept...)
	return nil
}

// Hash returns the run_id that data gives.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func (d *Dir) addRuns(files []segment) error {
	for _, s := range files {
		if err := d.addRun(s); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dir) addRun(s segment) error {
	run, err := ReadRun(s.path)
	if err := schema.CheckVersion(s.path, run.Version, schema.CaptureVersion); err != nil {
		return err
	}
	if err != nil {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s is unreadable, so a planned target may be missing unnoticed: %v", s.Name(), err))
		return nil
	}
	if run.StoppedNS == nil {
		d.Warnings = append(d.Warnings, s.Name()+" is not final: the sidecar was killed, or is still running")
	}
	d.Runs = append(d.Runs, run)
	return nil
}

// ReadRun reads a capture.json. It returns what it could read, even with an error.
func ReadRun(path string) (run schema.Capture, err error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxCaptureFileBytes {
		return run, fmt.Errorf("it has %d bytes, and no plan takes over %d", info.Size(), maxCaptureFileBytes)
	}

	data, err := schema.ReadText(path)
	if err != nil {
		return run, err
	}
	err = json.Unmarshal(data, &run)
	return run, err
}

// Only returns the directory as if it had no other stream.
func (d *Dir) Only(stream schema.Stream) *Dir {
	only := *d
	only.segments = slices.DeleteFunc(slices.Clone(d.segments), func(s segment) bool { return s.Stream != stream })
	return &only
}

// Size returns the bytes that a pass reads.
func (d *Dir) Size() (bytes int64) {
	for _, s := range d.segments {
		bytes += s.size
	}
	return bytes
}
