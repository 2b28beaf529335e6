package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"srtscope/internal/maybe"
	"srtscope/processor/internal/capture"
	"srtscope/schema"
)

// Records of one timestamp make one line, though others may lie between them.
// A line waits until the capture is this far past it, or this many samples wait.
const (
	reorderNS      = 10e9
	reorderSamples = 1 << 20
)

var components = map[string]string{schema.RolePrefill: "prefill", schema.RoleDecode: "backend"}

type serverSeries struct{ metric, labels string } // as JSON

type serverLine struct {
	timestampNS int64
	samples     []sample[serverSeries]
}

// writeServerMetrics writes the server_metrics_export.jsonl of srt-slurm's dashboard.
func writeServerMetrics(ctx context.Context, w *bufio.Writer, source Source) (count int64, err error) {
	source.Dir = source.Dir.Only(schema.StreamMetrics)
	shared, err := sharedSeries(ctx, source)
	if err != nil {
		return 0, err
	}
	prepare := func(_ int, s capture.Series) *serverSeries {
		if series := newServerSeries(s, false); !shared[series] {
			return &series
		}
		return new(newServerSeries(s, true))
	}

	var waiting []serverLine // by time
	held := 0
	flush := func(due func(serverLine) bool) error {
		for ; len(waiting) > 0 && due(waiting[0]); waiting = slices.Delete(waiting, 0, 1) {
			held -= len(waiting[0].samples)
			written, err := waiting[0].write(w)
			if count += written; err != nil {
				return err
			}
		}
		return nil
	}
	err = scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[serverSeries]) error {
		if s.Superseded || s.Endpoint.Role == schema.RoleHost {
			return nil
		}
		at, found := slices.BinarySearchFunc(waiting, s.TimestampNS, func(l serverLine, ns int64) int { return cmp.Compare(l.timestampNS, ns) })
		if !found {
			waiting = slices.Insert(waiting, at, serverLine{timestampNS: s.TimestampNS})
		}
		waiting[at].samples, held = append(waiting[at].samples, samples...), held+len(samples)
		return flush(func(l serverLine) bool {
			return l.timestampNS < s.TimestampNS-reorderNS || (held > reorderSamples && l.timestampNS != s.TimestampNS)
		})
	})
	if err == nil {
		err = flush(func(serverLine) bool { return true })
	}
	return count, err
}

// sharedSeries returns the series that more than one URL would give. It takes a pass of its own.
func sharedSeries(ctx context.Context, source Source) (map[serverSeries]bool, error) {
	type candidate struct {
		serverSeries
		counted bool
	}
	source.Warn = func(...string) {} // the next pass says the same
	owners, shared := map[serverSeries]string{}, map[serverSeries]bool{}
	prepare := func(_ int, s capture.Series) *candidate { return &candidate{serverSeries: newServerSeries(s, false)} }
	return shared, scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[candidate]) error {
		if s.Endpoint.Role == schema.RoleHost {
			return nil
		}
		for _, sample := range samples {
			if c := sample.series; !c.counted && !s.Superseded {
				c.counted, owners[c.serverSeries] = true, cmp.Or(owners[c.serverSeries], s.Endpoint.URL)
				if owners[c.serverSeries] != s.Endpoint.URL {
					shared[c.serverSeries] = true
				}
			}
		}
		return nil
	})
}

func newServerSeries(s capture.Series, withEndpoint bool) serverSeries {
	e, labels := s.Endpoint, map[string]string{}
	if component := components[e.RecordRole]; component != "" {
		labels["worker_id"], labels["dynamo_component"] = e.Host, component
	}
	for _, l := range s.Labels() {
		labels[l.Name] = l.Value
	}
	if withEndpoint {
		labels["srtscope_endpoint"] = e.URL
	}
	metric, _ := json.Marshal(s.Name()) // text cannot fail
	text, _ := json.Marshal(labels)
	return serverSeries{string(metric), string(text)}
}

// write leaves out values that JSON cannot hold and exact duplicates, and writes no line without samples.
func (l serverLine) write(w *bufio.Writer) (count int64, err error) {
	samples := slices.DeleteFunc(l.samples, func(s sample[serverSeries]) bool { return !maybe.Known(s.value) })
	if len(samples) == 0 {
		return 0, nil
	}
	slices.SortStableFunc(samples, func(a, b sample[serverSeries]) int { return cmp.Compare(a.series.metric, b.series.metric) })
	type identity struct {
		serverSeries
		value float64
	}
	seen, metric := make(map[identity]bool, len(samples)), ""
	line := fmt.Appendf(w.AvailableBuffer(), `{"timestamp_ns":%d,"metrics":{`, l.timestampNS)
	for _, s := range samples {
		if seen[identity{*s.series, s.value}] {
			continue
		}
		switch seen[identity{*s.series, s.value}] = true; metric {
		case s.series.metric:
			line = append(line, ',')
		case "":
			line = append(line, s.series.metric+":["...)
		default:
			line = append(line, "],"+s.series.metric+":["...)
		}
		line = append(append(append(line, `{"labels":`...), s.series.labels...), `,"value":`...)
		line, metric = append(strconv.AppendFloat(line, s.value, 'g', -1, 64), '}'), s.series.metric
	}
	_, err = w.Write(append(line, "]}}\n"...))
	return int64(len(seen)), err
}
