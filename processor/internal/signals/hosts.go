package signals

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/processor/internal/capture"
)

// HostPoint is one scrape of a host target.
type HostPoint struct {
	Readings []HostReading
	// NodeName is what the node calls itself, or "".
	NodeName string
	// RAPLReadInPart means that node_exporter stopped at a zone that it could not read. The zones before it are not among Readings.
	RAPLReadInPart bool
}

// HostReading is the joules of a counter, or else watts.
type HostReading struct {
	Sensor engine.HostSensor
	Value  float64
}

// HostTracker follows the series of host targets in one pass over a capture.
type HostTracker struct {
	reader   *capture.Reader
	bySeries map[int32]hostSeries
	readings []HostReading // those of the current scrape
}

// hostSeries is what a series tells. The zero value tells nothing.
type hostSeries struct {
	sensor        engine.HostSensor
	nodeName      string
	isRAPLSuccess bool
}

// NewHostTracker follows the scrapes that reader gives.
func NewHostTracker(reader *capture.Reader) *HostTracker {
	return &HostTracker{reader: reader, bySeries: map[int32]hostSeries{}}
}

// Add takes a scrape. The point's readings are valid until the next call.
func (t *HostTracker) Add(s *capture.Scrape) (point HostPoint) {
	t.readings = t.readings[:0]
	raplFailed := false
	for i, id := range s.Series {
		switch series := t.series(id); {
		case series.sensor.Part != nil:
			t.readings = append(t.readings, HostReading{series.sensor, s.Values[i]})
		case series.nodeName != "":
			point.NodeName = series.nodeName
		case series.isRAPLSuccess:
			raplFailed = s.Values[i] == 0
		}
	}

	point.Readings = t.readings
	if raplFailed { // they would pass for all of the node's
		point.Readings = slices.DeleteFunc(t.readings, func(r HostReading) bool { return r.Sensor.IsRAPL })
		point.RAPLReadInPart = len(point.Readings) < len(t.readings)
	}
	return point
}

func (t *HostTracker) series(id int32) hostSeries {
	series, known := t.bySeries[id]
	if !known {
		series = newHostSeries(t.reader.Series[id].Key)
		t.bySeries[id] = series
	}
	return series
}

func newHostSeries(key exposition.Key) hostSeries {
	switch metric := key.Name(); {
	case engine.IsHostPower(metric):
		return hostSeries{sensor: engine.HostSensorOf(metric, key.Labels().Get)}
	case metric == engine.UnameInfo:
		return hostSeries{nodeName: key.Labels().Get("nodename")}
	case metric == engine.CollectorSuccess:
		return hostSeries{isRAPLSuccess: key.Labels().Get("collector") == "rapl"}
	}
	return hostSeries{}
}
