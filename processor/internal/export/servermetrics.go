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
	prepare := func(s capture.Series) *serverSeries {
		series := newServerSeries(s, false)
		if shared[series] {
			series = newServerSeries(s, true)
		}
		return &series
	}

	queue := lineQueue{out: w}
	err = scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[serverSeries]) error {
		if !isForDashboard(s) {
			return nil
		}
		queue.add(s.TimestampNS, samples)
		return queue.writeDue(s.TimestampNS)
	})
	for err == nil && len(queue.lines) > 0 {
		err = queue.writeFirst()
	}
	return queue.written, err
}

// isForDashboard reports whether a scrape belongs in the file: a host's does not, nor one that another stands for.
func isForDashboard(s *capture.Scrape) bool {
	return !s.Superseded && s.Endpoint.Role != schema.RoleHost
}

// lineQueue holds the lines that may still get samples.
type lineQueue struct {
	out   *bufio.Writer
	lines []serverLine // by time

	// Both count samples.
	waiting int
	written int64
}

func (q *lineQueue) add(timestampNS int64, samples []sample[serverSeries]) {
	at, found := slices.BinarySearchFunc(q.lines, timestampNS, func(l serverLine, ns int64) int { return cmp.Compare(l.timestampNS, ns) })
	if !found {
		q.lines = slices.Insert(q.lines, at, serverLine{timestampNS: timestampNS})
	}
	q.lines[at].samples = append(q.lines[at].samples, samples...)
	q.waiting += len(samples)
}

// writeDue writes the lines that have waited enough, now that the capture has reached a time.
func (q *lineQueue) writeDue(reachedNS int64) error {
	for len(q.lines) > 0 {
		firstNS := q.lines[0].timestampNS
		isOld := firstNS < reachedNS-reorderNS
		makesRoom := q.waiting > reorderSamples && firstNS != reachedNS
		if !isOld && !makesRoom {
			break
		}
		if err := q.writeFirst(); err != nil {
			return err
		}
	}
	return nil
}

func (q *lineQueue) writeFirst() error {
	first := q.lines[0]
	q.lines = slices.Delete(q.lines, 0, 1)
	q.waiting -= len(first.samples)

	count, err := first.write(q.out)
	q.written += count
	return err
}

// sharedSeries returns the series that more than one URL would give. It takes a pass of its own.
func sharedSeries(ctx context.Context, source Source) (map[serverSeries]bool, error) {
	type candidate struct {
		serverSeries
		counted bool
	}
	prepare := func(s capture.Series) *candidate { return &candidate{serverSeries: newServerSeries(s, false)} }
	source.Warn = func(...string) {} // the next pass says the same

	firstURL := map[serverSeries]string{}
	shared := map[serverSeries]bool{}
	err := scan(ctx, source, prepare, func(s *capture.Scrape, samples []sample[candidate]) error {
		if !isForDashboard(s) {
			return nil
		}
		for _, sample := range samples {
			if sample.series.counted {
				continue
			}
			sample.series.counted = true

			series := sample.series.serverSeries
			firstURL[series] = cmp.Or(firstURL[series], s.Endpoint.URL)
			if firstURL[series] != s.Endpoint.URL {
				shared[series] = true
			}
		}
		return nil
	})
	return shared, err
}

func newServerSeries(s capture.Series, withEndpoint bool) serverSeries {
	e := s.Endpoint
	labels := map[string]string{}
	if component := components[e.RecordRole]; component != "" {
		labels["worker_id"] = e.Host
		labels["dynamo_component"] = component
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
	seen := make(map[identity]bool, len(samples))
	openMetric := "" // the one whose array is being written
	line := fmt.Appendf(w.AvailableBuffer(), `{"timestamp_ns":%d,"metrics":{`, l.timestampNS)
	for _, s := range samples {
		key := identity{*s.series, s.value}
		if seen[key] {
			continue
		}
		seen[key] = true

		switch openMetric {
		case s.series.metric:
			line = append(line, ',')
		case "":
			line = append(line, s.series.metric+":["...)
		default:
			line = append(line, "],"+s.series.metric+":["...)
		}
		openMetric = s.series.metric
		line = appendServerSample(line, s)
	}

	_, err = w.Write(append(line, "]}}\n"...))
	return int64(len(seen)), err
}

func appendServerSample(line []byte, s sample[serverSeries]) []byte {
	line = append(line, `{"labels":`...)
	line = append(line, s.series.labels...)
	line = append(line, `,"value":`...)
	line = strconv.AppendFloat(line, s.value, 'g', -1, 64)
	return append(line, '}')
}
