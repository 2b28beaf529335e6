package signals

import (
	"slices"

	"srtscope/internal/engine"
	"srtscope/internal/exposition"
	"srtscope/processor/internal/capture"
)

// HostPoint is what one scrape of a host target says of one node.
type HostPoint struct {
	HostOrigin
	Readings []HostReading
	// NodeName is what the node calls itself, or "".
	NodeName string
	// RAPLReadInPart means that node_exporter stopped at a zone that it could not read. The zones before it are not among Readings.
	RAPLReadInPart bool

	raplFailed bool
}

// HostOrigin tells apart the nodes behind one URL, such as a Prometheus's /federate. It is zero for an exporter's own page.
type HostOrigin struct {
	// Instance is the value of the label that names the node.
	Instance string
	// Repeat counts the earlier series of the same sensor and instance, from which it differs by some other label.
	Repeat int
}

// HostReading is the joules of a counter, or else watts.
type HostReading struct {
	Sensor engine.HostSensor
	Value  float64
}

// HostTracker follows the series of host targets in one pass over a capture.
type HostTracker struct {
	bySeries map[int32]hostSeries
}

// hostSeries is what a series tells. The zero value tells nothing.
type hostSeries struct {
	instance      string
	sensor        engine.HostSensor
	nodeName      string
	isRAPLSuccess bool
}

// NewHostTracker follows the scrapes of one Catalog.
func NewHostTracker() *HostTracker {
	return &HostTracker{bySeries: map[int32]hostSeries{}}
}

// Add takes a scrape, and returns a point for each node in it.
func (t *HostTracker) Add(s *capture.Scrape) (points []*HostPoint) {
	byOrigin := map[HostOrigin]*HostPoint{}
	pointOf := func(origin HostOrigin) *HostPoint {
		if byOrigin[origin] == nil {
			byOrigin[origin] = &HostPoint{HostOrigin: origin}
			points = append(points, byOrigin[origin])
		}
		return byOrigin[origin]
	}

	repeats := map[hostSeries]int{}
	for i := range s.Values {
		series := t.series(s.Series(i))
		origin := HostOrigin{Instance: series.instance}
		switch {
		case series.sensor.Part != nil:
			if series.sensor.IsRAPL || series.sensor.Part == engine.WholeNode { // a Grace socket may have two meters
				origin.Repeat = repeats[series]
				repeats[series]++
			}
			point := pointOf(origin)
			point.Readings = append(point.Readings, HostReading{series.sensor, s.Values[i]})
		case series.nodeName != "":
			pointOf(origin).NodeName = series.nodeName
		case series.isRAPLSuccess && s.Values[i] == 0:
			pointOf(origin).raplFailed = true
		}
	}

	for _, point := range points {
		if point.raplFailed { // the zones that were read would pass for all of the node's
			all := len(point.Readings)
			point.Readings = slices.DeleteFunc(point.Readings, func(r HostReading) bool { return r.Sensor.IsRAPL })
			point.RAPLReadInPart = len(point.Readings) < all
		}
	}
	return points
}

func (t *HostTracker) series(of capture.Series) hostSeries {
	series, known := t.bySeries[of.ID]
	if !known {
		series = newHostSeries(of.Key)
		t.bySeries[of.ID] = series
	}
	return series
}

func newHostSeries(key exposition.Key) (series hostSeries) {
	label := key.Labels().Get
	switch metric := key.Name(); {
	case engine.IsHostPower(metric):
		series.sensor = engine.HostSensorOf(metric, label)
	case metric == engine.UnameInfo:
		series.nodeName = label("nodename")
	case metric == engine.CollectorSuccess:
		series.isRAPLSuccess = label("collector") == "rapl"
	default:
		return series
	}
	series.instance = engine.HostInstance(label)
	return series
}
