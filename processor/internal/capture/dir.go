// Package capture reads the segments of a log directory as one stream of parsed
// scrapes, in time order and in bounded memory.
package capture

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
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
}

// segment is one file of records.
type segment struct {
	schema.Segment
	path    string
	size    int64
	firstNS int64
	firstID string // a hash of its first record; "" if it has none
}

// Open lists the segments of the directory at path, and reads its capture.json files.
func Open(path string) (*Dir, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("%w: give the directory that holds raw_prometheus.jsonl", err)
	}
	var found []schema.Segment
	for _, entry := range entries {
		if s, ok := schema.ParseSegment(entry.Name()); ok {
			found = append(found, s)
		}
	}
	order := []schema.Stream{schema.StreamMetrics, schema.StreamGPU, schema.StreamErrors, schema.StreamCapture}
	slices.SortFunc(found, func(a, b schema.Segment) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Stream), slices.Index(order, b.Stream)),
			cmp.Compare(a.Number, b.Number), cmp.Compare(a.Compression, b.Compression))
	})

	d := &Dir{Path: path}
	for _, s := range found {
		add := d.addSegment
		if s.Stream == schema.StreamCapture {
			add = d.addRun
		}
		if err := add(segment{Segment: s, path: filepath.Join(path, s.Name())}); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *Dir) addSegment(s segment) error {
	info, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", s.path)
	}
	s.size = info.Size()
	if err := s.peek(); err != nil {
		return err
	}
	for _, other := range d.segments {
		if s.firstID != "" && other.firstID == s.firstID && other.Stream == s.Stream && other.Number == s.Number {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s is a copy of %s, and was left out", s.Name(), other.Name()))
			return nil
		}
	}
	if s.Stream != schema.StreamErrors {
		d.RunID = cmp.Or(d.RunID, s.firstID)
	}
	d.segments = append(d.segments, s)
	return nil
}

// peek finds the segment's first record.
func (s *segment) peek() error {
	lines, err := openLines(*s, nil)
	if err != nil {
		return err
	}
	defer lines.close()
	s.firstNS = math.MinInt64
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if record, ok := decodeRecord(line); ok {
			s.firstNS, s.firstID = record.TimestampNS, Hash(line)
			return nil
		}
	}
}

// Hash returns the run_id that data gives.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

func (d *Dir) addRun(s segment) error {
	var run schema.Capture
	data, err := schema.ReadText(s.path)
	if err == nil {
		err = json.Unmarshal(data, &run)
	}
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
