package capture

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"srtscope/internal/exposition"
	"srtscope/processor/internal/paged"
)

// Series is one series of an endpoint. Its ID counts the run's series from 0, in order of first appearance.
type Series struct {
	ID       int32
	Endpoint *Endpoint
	exposition.Key
}

// Metric numbers the names of a run's samples. Catalog.MetricName gives the name.
type Metric int32

// SeriesList has the series of a scrape's samples, and never changes. An endpoint's
// scrapes share one for as long as they have the same series in the same order.
type SeriesList struct {
	IDs     []int32
	Metrics []Metric
}

// Catalog has the endpoints and series of a pass so far. A series that comes back gets the ID that it had.
type Catalog struct {
	// Endpoints are in order of first appearance.
	Endpoints []*Endpoint
	// Store is for all that is kept by series. Scan trims it between two scrapes.
	Store *paged.Store

	series *paged.Names // each is its endpoint's index, and then its key
	name   []byte       // kept for its memory

	metricNames []string
	metrics     map[string]Metric

	liveSeries int
}

// endpointIndexBytes is how many bytes of a series' name in Catalog.series come before its key.
const endpointIndexBytes = 4

// knownSeries is what the number of a series in an endpoint's cache stands for.
type knownSeries struct {
	id     int32
	metric Metric
	known  bool
}

func newCatalog(store *paged.Store) *Catalog {
	return &Catalog{Store: store, series: paged.NewNames(store), metrics: map[string]Metric{}}
}

// SeriesCount returns how many series there are.
func (c *Catalog) SeriesCount() int { return int(c.series.Len()) }

// LiveSeries returns how many series there are in the endpoints' last answers.
func (c *Catalog) LiveSeries() int { return c.liveSeries }

// AllSeries yields the series in the order of their IDs.
func (c *Catalog) AllSeries() iter.Seq[Series] {
	return func(yield func(Series) bool) {
		var id int32
		for name := range c.series.All() {
			if c.Store.Err() != nil {
				return
			}

			endpoint := c.Endpoints[binary.LittleEndian.Uint32(name)]
			if !yield(Series{ID: id, Endpoint: endpoint, Key: exposition.Key(name[endpointIndexBytes:])}) {
				return
			}
			id++
		}
	}
}

// MetricName returns the name of a metric, as it was sent.
func (c *Catalog) MetricName(m Metric) string { return c.metricNames[m] }

// HasMetric reports whether any series has the name.
func (c *Catalog) HasMetric(name string) bool {
	_, has := c.metrics[name]
	return has
}

// register gives a scrape that has been parsed its List and its New. It takes an endpoint's scrapes in the order of their parsing.
func (c *Catalog) register(s *Scrape) {
	e := s.Endpoint
	if !e.known {
		e.known = true
		e.Index = len(c.Endpoints)
		e.list = &SeriesList{}
		c.Endpoints = append(c.Endpoints, e)
	}

	switch {
	case len(s.Numbers) == 0:
		s.List = &SeriesList{}
	case slices.Equal(s.Numbers, e.listNumbers):
		s.List = e.list
	default:
		s.List = c.newList(s)
		c.liveSeries += len(s.List.IDs) - len(e.list.IDs)
		e.list = s.List
		e.listNumbers = append(e.listNumbers[:0], s.Numbers...)
	}
	e.noteForgotten(&s.Body)
}

// noteForgotten must see every body of the endpoint, also one that is not registered.
func (e *Endpoint) noteForgotten(body *exposition.Body) {
	if body.Forgotten > 0 {
		e.byNumber = e.byNumber[:0]
		e.listNumbers = e.listNumbers[:0]
	}
}

func (c *Catalog) newList(s *Scrape) *SeriesList {
	e := s.Endpoint
	for len(e.byNumber) < len(s.Keys) {
		e.byNumber = append(e.byNumber, knownSeries{})
	}

	list := &SeriesList{IDs: make([]int32, len(s.Numbers)), Metrics: make([]Metric, len(s.Numbers))}
	for i, number := range s.Numbers {
		series := &e.byNumber[number]
		if !series.known {
			*series = c.lookUp(s, s.Keys[number])
		}
		list.IDs[i] = series.id
		list.Metrics[i] = series.metric
	}
	return list
}

// lookUp adds a series to the scrape's New, unless the run has had it.
func (c *Catalog) lookUp(s *Scrape, key exposition.Key) knownSeries {
	c.name = binary.LittleEndian.AppendUint32(c.name[:0], uint32(s.Endpoint.Index))
	c.name = append(c.name, key...)

	id, isNew := c.series.Number(c.name)
	if isNew {
		s.New = append(s.New, Series{ID: id, Endpoint: s.Endpoint, Key: key})
	}
	return knownSeries{id: id, metric: c.metricOf(key.Name()), known: true}
}

func (c *Catalog) metricOf(name string) Metric {
	metric, known := c.metrics[name]
	if !known {
		name = strings.Clone(name) // or it would keep the whole key
		metric = Metric(len(c.metricNames))
		c.metrics[name] = metric
		c.metricNames = append(c.metricNames, name)
	}
	return metric
}

// trim leaves in memory about twice what a pass keeps of each live series.
func (c *Catalog) trim() error {
	const (
		leastBytes     = 2 << 20
		bytesPerSeries = 640
	)
	return c.Store.Trim(leastBytes + bytesPerSeries*c.liveSeries)
}
