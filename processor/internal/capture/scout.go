package capture

import (
	"context"
	"errors"
	"io"
)

const (
	// scoutedRounds is how often another endpoint may answer before one is taken to have no further record.
	scoutedRounds = 16
	// maxScouted bounds the records that are remembered.
	maxScouted = 8192
)

// scout reads a segment a second time, to tell the timestamps that lie ahead. It keeps no line,
// and only moves forward, so all the questions about a segment cost one more reading at most.
type scout struct {
	segment segment
	maxLine int
	records *recordReader // nil until the first question

	ahead      []scouted
	byEndpoint map[endpointKey][]int64 // the timestamps in ahead
}

type scouted struct {
	line        int
	frame       int // its number
	endpoint    endpointKey
	timestampNS int64
}

// outlook is what follows a record.
type outlook struct {
	sameNS []int64 // the next two records of its endpoint, or as many as there are
	nextNS *int64  // the next record of any
}

// after returns what follows the last line of place, which is a record of the endpoint.
func (s *scout) after(ctx context.Context, place *lineReader, endpoint endpointKey) (outlook, error) {
	const wanted = 2
	if err := s.moveTo(ctx, place); err != nil {
		return outlook{}, err
	}

	for len(s.byEndpoint[endpoint]) < wanted && len(s.ahead) < maxScouted {
		key, err := s.readOne(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return outlook{}, err
		}
		if len(s.byEndpoint[key]) >= scoutedRounds {
			break
		}
	}

	same := s.byEndpoint[endpoint]
	o := outlook{sameNS: same[:min(len(same), wanted)]}
	if len(s.ahead) > 0 {
		o.nextNS = new(s.ahead[0].timestampNS)
	}
	return o, nil
}

// readOne returns the endpoint of the next record, or io.EOF.
func (s *scout) readOne(ctx context.Context) (endpointKey, error) {
	if err := s.records.next(ctx); err != nil {
		return endpointKey{}, err
	}

	head := &s.records.head
	key := keyOf(head)
	if head.Error == "" {
		lines := s.records.lines
		s.ahead = append(s.ahead, scouted{line: lines.number, frame: lines.frame.number, endpoint: key, timestampNS: head.TimestampNS})
		s.byEndpoint[key] = append(s.byEndpoint[key], head.TimestampNS)
	}
	return key, nil
}

// moveTo forgets the records up to the last line of place.
func (s *scout) moveTo(ctx context.Context, place *lineReader) (err error) {
	if s.records == nil {
		if s.records, err = openRecords(s.segment, s.maxLine, nil); err != nil {
			return err
		}
		s.byEndpoint = map[endpointKey][]int64{}
	}

	for len(s.ahead) > 0 && s.ahead[0].line <= place.number {
		passed := s.ahead[0].endpoint
		s.ahead = s.ahead[1:]
		s.byEndpoint[passed] = s.byEndpoint[passed][1:]
		if len(s.byEndpoint[passed]) == 0 {
			delete(s.byEndpoint, passed)
		}
	}
	return s.records.lines.catchUp(ctx, place)
}

func (s *scout) close() {
	if s.records != nil {
		s.records.close()
	}
}
