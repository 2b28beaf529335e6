package capture

import (
	"fmt"

	"srtscope/schema"
)

// frame is the lines that one checksum covers. Whether they are sound shows only after they have been used.
type frame struct {
	number              int   // in its file, from 1
	firstLine, lastLine int   // 0 if it has none
	fault               error // nil unless it has failed

	// Its scrapes bear on the time from their endpoints' scrapes before them to those after them.
	hasScrapes   bool
	fromNS, toNS int64
}

func (f *frame) holdLine(number int) {
	if f.firstLine == 0 {
		f.firstLine = number
	}
	f.lastLine = number
}

// bearOn adds the interval between two scrapes of an endpoint, of which one or both are in f.
func (f *frame) bearOn(beforeNS, afterNS int64) {
	if !f.hasScrapes {
		f.hasScrapes = true
		f.fromNS = afterNS
		f.toNS = afterNS
	}
	f.fromNS = min(f.fromNS, beforeNS, afterNS)
	f.toNS = max(f.toNS, beforeNS, afterNS)
}

// noteFrame lets the frames of a scrape and of its endpoint's scrape before bear on the interval between them.
func noteFrame(s *Scrape, f *frame) {
	e := s.Endpoint
	switch {
	case s.Superseded && !s.Covered:
		return
	case s.Superseded: // it only gives the values that a later one counts from
	case e.lastFrame == nil:
		f.bearOn(s.TimestampNS, s.TimestampNS)
	default:
		f.bearOn(e.lastNS, s.TimestampNS)
		e.lastFrame.bearOn(e.lastNS, s.TimestampNS)
	}
	e.lastFrame = f
	e.lastNS = s.TimestampNS
}

func (f *frame) describeFault() string {
	if isChecksumError(f.fault) {
		return "fails its checksum"
	}
	return fmt.Sprintf("has corrupt compressed data (%v)", f.fault)
}

// evidence is what only reading a segment to its end can tell. Every pass finds the same.
type evidence struct {
	failed []*frame
	steps  []seenStep
}

// Damaged names a file of the stream whose records bear on the time from start to end and may be
// wrong, and says why. It returns "" if there is none. It knows the files that a pass has read.
func (d *Dir) Damaged(stream schema.Stream, startNS, endNS int64) string {
	for _, s := range d.segments {
		for _, f := range s.evidence.failed {
			if s.Stream == stream && f.hasScrapes && f.fromNS < endNS && f.toNS > startNS {
				return s.Name() + " " + f.describeFault()
			}
		}
	}
	return ""
}
