package status

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// How far back a segment is read, unless a target is slow. A round is one record of each target, so no
// bound depends on the clock, or on a target that has stopped answering.
const (
	// minRounds are two that give a rate, and a closing one that may follow them at once.
	minRounds = 3
	maxRounds = 64
	// maxParsedBytes ends the rounds beyond minRounds.
	maxParsedBytes = 32 << 20

	// Beyond the rounds, records are skimmed for targets that were not in them.
	maxSkimmedBytes   = 4 << 20
	maxSkimmedRecords = 2048

	maxCorruptLines = 16
	maxEndpoints    = 20_000
)

// segmentReader reads one segment backwards.
type segmentReader struct {
	*segment
	look       *look
	interval   time.Duration
	parser     *capture.Parser
	byEndpoint map[*capture.Endpoint]*history

	rounds, wantedRounds int
	parsedBytes          int
	reachedNS            int64 // the time of the record that was read last

	skimmedBytes, skimmedRecords int

	corruptLines int // in a row
	laterVersion int
}

func (r *segmentReader) readEnd(ctx context.Context, content *io.SectionReader) error {
	hasAnswers := r.Stream == schema.StreamMetrics
	tail := capture.NewTail(content, r.Compression, "}")

	err := r.read(ctx, tail)
	if hasAnswers && !errors.Is(err, io.EOF) && r.writer.standsIn() && r.Compression == "" {
		r.addFirstRound(content)
	}
	if hasAnswers && err == nil {
		err = r.seekSlowTargets(ctx, tail)
	}

	r.problem = tail.LeftOut()
	return err
}

// read goes through the rounds that are left, and then skims once.
func (r *segmentReader) read(ctx context.Context, tail *capture.Tail) error {
	r.skimmedBytes = 0
	r.skimmedRecords = 0
	for r.skimmedBytes < maxSkimmedBytes && r.skimmedRecords < maxSkimmedRecords && ctx.Err() == nil {
		text, _, err := tail.Previous() // a torn record is not JSON
		if err != nil {
			return err
		}

		line, isRecord := capture.DecodeLine(text)
		if isRecord {
			r.add(&line, len(text))
			r.corruptLines = 0
		} else {
			r.corruptLines++
		}
		if line.Version > schema.CaptureVersion {
			r.laterVersion = line.Version
		}

		if r.corruptLines > maxCorruptLines {
			return capture.ErrJunk
		}
		if len(r.histories) > maxEndpoints {
			return fmt.Errorf("it has more than %d endpoints", maxEndpoints)
		}
	}
	return nil
}

func (r *segmentReader) add(line *capture.Line, size int) {
	line.TimestampNS = r.look.settled(line.TimestampNS)
	r.reachedNS = line.TimestampNS
	h := r.historyOf(r.parser.Endpoint(line), line.TimestampNS)
	h.addEarlier(line)

	r.rounds = max(r.rounds, h.records)
	skims := r.rounds > r.wantedRounds || (r.rounds > minRounds && r.parsedBytes > maxParsedBytes)
	if skims {
		r.skimmedBytes += size
		r.skimmedRecords++
	} else {
		r.parsedBytes += size
	}

	if line.Error == "" && (!skims || len(h.scrapes) < minRounds) {
		if scrape := r.parser.Parse(line); scrape != nil {
			h.scrapes = append(h.scrapes, scrape)
		}
	}
}

// historyOf begins one, at the time of its record, for an endpoint that has none.
func (r *segmentReader) historyOf(endpoint *capture.Endpoint, ns int64) *history {
	h := r.byEndpoint[endpoint]
	if h == nil {
		h = &history{Endpoint: endpoint, segment: r.segment, newestNS: ns}
		h.key = r.writer.keyOfRecord(h, r.look.planned)
		r.byEndpoint[endpoint] = h
		r.histories = append(r.histories, h)
		r.newestNS = max(r.newestNS, ns)
	}
	return h
}
