package schema

import (
	"regexp"
	"strconv"
)

// Stream is a kind of file in the log directory that comes in numbered segments.
type Stream string

// The streams of a log directory.
const (
	StreamMetrics Stream = "raw_prometheus"
	StreamGPU     Stream = "raw_dcgm"
	StreamErrors  Stream = "scrape_errors"
	StreamCapture Stream = "capture"
)

// Endings of compressed segments. We write zstd; gzip is what users add afterwards.
const (
	Zstd = ".zst"
	Gzip = ".gz"
)

// Segment identifies one file of a stream.
type Segment struct {
	Stream      Stream
	Number      int    // from 1
	Compression string // "", Zstd or Gzip
}

// Name returns the file name, such as raw_prometheus.jsonl or capture.2.json.
func (s Segment) Name() string {
	name := string(s.Stream)
	if s.Number > 1 {
		name += "." + strconv.Itoa(s.Number)
	}
	if s.Stream == StreamCapture {
		return name + ".json" + s.Compression
	}
	return name + ".jsonl" + s.Compression
}

var segmentName = regexp.MustCompile(`^(raw_prometheus|raw_dcgm|scrape_errors|capture)(?:\.(\d{1,9}))?\.jsonl?(\.zst|\.gz)?$`)

// ParseSegment is the inverse of Name.
func ParseSegment(name string) (Segment, bool) {
	match := segmentName.FindStringSubmatch(name)
	if match == nil {
		return Segment{}, false
	}

	number, _ := strconv.Atoi(match[2]) // the first segment has none
	s := Segment{Stream: Stream(match[1]), Number: max(number, 1), Compression: match[3]}
	return s, s.Name() == name
}
