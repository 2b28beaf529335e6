package capture

import (
	"context"
	"io"
	"slices"

	"srtscope/internal/openfile"
)

// A sidecar that was killed states no end. Its last record stands in for that, and tells whether the next one ran beside it.

// noteLastSign gives the time of a segment's last record to its writer, if that has stated no end.
func (d *Dir) noteLastSign(ctx context.Context, s segment) error {
	if !s.isOurs() { // srt-slurm's scraper may outlive any sidecar
		return nil
	}
	first := s.first[0]
	writer := d.writersOf(first.endpoint).OfRecord(s.Number, first.timestampNS)
	if writer.StoppedNS != nil {
		return nil
	}

	timesNS := lastTimesFromEnd(s)
	if len(timesNS) == 0 {
		var err error
		if timesNS, err = lastTimesFromStart(ctx, s, d.maxLine); err != nil {
			return err
		}
	}
	writer.LastSignNS = max(writer.LastSignNS, latestBelievable(timesNS))
	return nil
}

// lastTimesFromEnd returns those of our last records in a segment, or none if its end does not tell them.
func lastTimesFromEnd(s segment) (timesNS []int64) {
	const maxLines = 64
	file, _, err := openfile.Regular(s.path)
	if err != nil {
		return nil
	}
	defer file.Close()

	tail := NewTail(io.NewSectionReader(file, 0, s.size), s.Compression, "}")
	for lines := 0; lines < maxLines && len(timesNS) < peekedRecords; lines++ {
		text, _, err := tail.Previous()
		if err != nil {
			break
		}
		if line, isRecord := DecodeLine(text); isRecord && line.Worker != "" {
			timesNS = append(timesNS, line.TimestampNS)
		}
	}
	return timesNS
}

// lastTimesFromStart reads the whole segment, as one that was compressed in one piece demands.
func lastTimesFromStart(ctx context.Context, s segment, maxLine int) (timesNS []int64, err error) {
	records, err := openRecords(s, maxLine, nil)
	if err != nil {
		return nil, err
	}
	defer records.close()

	for records.next(ctx) == nil { // the pass tells of damage
		if records.head.Worker != "" {
			timesNS = append(timesNS, records.head.TimestampNS)
			timesNS = timesNS[max(len(timesNS)-peekedRecords, 0):]
		}
	}
	return timesNS, context.Cause(ctx)
}

// latestBelievable keeps one wrong timestamp from joining attempts. It returns 0 for no times.
func latestBelievable(timesNS []int64) (latestNS int64) {
	slices.Sort(timesNS)
	for i, ns := range timesNS {
		isFarOff := i > 0 && i == len(timesNS)-1 && secondsApart(timesNS[i-1], ns) > aloneIntervals // at the usual interval of a second
		if !isFarOff {
			latestNS = ns
		}
	}
	return latestNS
}
