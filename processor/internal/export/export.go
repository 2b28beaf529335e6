// Package export streams a capture's samples in other tools' formats.
package export

import (
	"bufio"
	"context"
	"io"

	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// Source is the samples to export.
type Source struct {
	RunID   string
	Dir     *capture.Dir
	Options capture.Options
	Window  func(timestampNS int64) schema.InWindow
	Metric  func(name string) bool
	Warn    func(messages ...string)
	// Wanted may be nil. It is not Options.Keep, so that series keep the ids that the tables give them.
	Wanted func(timestampNS int64) bool
}

// Format writes a Source, and returns the number of samples written.
type Format func(ctx context.Context, w *bufio.Writer, source Source) (samples int64, err error)

// Formats lists the formats by name.
var Formats = map[string]Format{
	"arrow":          writeArrow,
	"openmetrics":    writeOpenMetrics,
	"server-metrics": writeServerMetrics,
}

// Write runs a format through a buffer. Formats leave write errors to its Flush.
func Write(ctx context.Context, w io.Writer, format Format, source Source) (int64, error) {
	buffer := bufio.NewWriterSize(w, 1<<20)
	samples, err := format(ctx, buffer, source)
	if err != nil {
		return samples, err
	}
	return samples, buffer.Flush()
}

// sample is a wanted sample, with what its format has prepared for its series.
type sample[T any] struct {
	series *T
	value  float64
}

// scan gives visit the wanted samples of each successful scrape. prepare runs once for each wanted series.
func scan[T any](
	ctx context.Context, source Source, prepare func(capture.Series) *T, visit func(*capture.Scrape, []sample[T]) error,
) error {
	reader := source.Dir.NewReader(source.Options)
	var prepared []*T // by id; nil for a series that is not wanted
	var samples []sample[T]

	err := reader.Scan(ctx, func(s *capture.Scrape) error {
		for _, series := range s.New {
			prepared = append(prepared, nil)
			if source.Metric(series.Name()) {
				prepared[series.ID] = prepare(series)
			}
		}
		if source.Wanted != nil && !source.Wanted(s.TimestampNS) {
			return nil
		}

		samples = samples[:0]
		for i, id := range s.List.IDs {
			if prepared[id] != nil {
				samples = append(samples, sample[T]{prepared[id], s.Values[i]})
			}
		}
		return visit(s, samples)
	})
	if err != nil {
		return err
	}

	_, warnings := reader.Losses()
	source.Warn(warnings...)
	return nil
}
