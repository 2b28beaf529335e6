package status

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"srtscope/internal/engine"
	"srtscope/processor/internal/capture"
	"srtscope/processor/internal/signals"
	"srtscope/schema"
)

// segment is the end of one file of records.
type segment struct {
	schema.Segment
	writer     *sidecar
	modifiedNS int64
	histories  []*history
	newestNS   int64
	simulated  bool
	problem    error // why it could not be read far enough

	// If the search for slow targets met its limit: the time that it had reached, and those that it still sought.
	gaveUpNS int64
	notFound map[targetKey]bool
}

func (l *look) readServers(ctx context.Context, files []schema.Segment) error {
	l.planned = l.plannedByURL()
	l.lastErrorNS = map[targetKey]int64{}

	// The errors come first: they tell whose answers need not be sought.
	for _, stream := range []schema.Stream{schema.StreamErrors, schema.StreamMetrics} {
		for _, file := range files {
			if file.Stream != stream {
				continue
			}
			if err := l.addServerSegment(ctx, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *look) addServerSegment(ctx context.Context, file schema.Segment) error {
	seg, catalog, err := l.readSegment(ctx, file)
	if err != nil {
		return err
	}

	seg.histories = slices.DeleteFunc(seg.histories, func(h *history) bool { return h.Role == schema.RoleGPU })
	takeSignals(catalog, seg.histories)
	for _, h := range seg.histories {
		l.lastErrorNS[h.key] = max(l.lastErrorNS[h.key], h.failure.ns, h.dropped.ns)
	}
	l.segments = append(l.segments, seg)
	return nil
}

// readSegment returns, with the segment, the catalog of its scrapes.
func (l *look) readSegment(ctx context.Context, file schema.Segment) (*segment, *capture.Catalog, error) {
	path := filepath.Join(l.dir, file.Name())
	writer := l.writerOf(file)
	interval := cmp.Or(boundedDuration(writer.IntervalS), usualInterval)

	r := &segmentReader{
		look:         l,
		interval:     interval,
		segment:      &segment{Segment: file, writer: writer, modifiedNS: modifiedNS(path)},
		parser:       capture.NewParser(isWanted),
		byEndpoint:   map[*capture.Endpoint]*history{},
		wantedRounds: min(minRounds+int(rateSpan/interval), maxRounds),
	}
	err := l.readFile(path, func(content *io.SectionReader) error { return r.readEnd(ctx, content) })

	if r.laterVersion != 0 && len(r.histories) == 0 {
		return nil, nil, schema.CheckVersion(path, r.laterVersion, schema.CaptureVersion)
	}
	if r.rounds < minRounds && err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.problem = err
	}
	if len(r.histories) == 0 && r.corruptLines > 1 { // one may be the first record, half written
		r.problem = cmp.Or(r.problem, capture.ErrJunk)
	}
	r.simulated = r.parser.Catalog.HasMetric(engine.SimulatedMetric)
	return r.segment, r.parser.Catalog, context.Cause(ctx)
}

func isWanted(metric string) bool {
	return metric == engine.SimulatedMetric || signals.MayGiveSignal(metric)
}

// isUnread reports whether a segment of the attempt may have records that could not be read.
func (s *segment) isUnread(a attempt) bool { return s.problem != nil && s.modifiedNS >= a.sinceNS }

func (l *look) warnOfSegments(a attempt) {
	for _, seg := range slices.Concat(l.segments, l.power.segments) {
		switch {
		case !seg.isUnread(a):
		case errors.Is(seg.problem, capture.ErrNoTail):
			l.warnf("%s gives no figures, since %v: srt-process DIR reads all of it", seg.Name(), seg.problem)
		default:
			l.warnf("the end of %s cannot be read: %v", seg.Name(), seg.problem)
		}
	}
}
