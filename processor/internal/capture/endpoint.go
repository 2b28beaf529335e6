package capture

import (
	"cmp"
	"net/url"

	"srtscope/internal/exposition"
	"srtscope/schema"
)

// Endpoint is one URL, as one target of the capture.
type Endpoint struct {
	Index      int // in Catalog.Endpoints
	URL        string
	Address    string // host:port
	Host       string
	Role       string
	RecordRole string // Role in srt-slurm's terms
	Worker     string
	Rank       *int64 // srt-slurm records none
	Foreign    bool   // srt-slurm's scraper wrote it

	claim   claim // of the records that are in no plan
	attempt int   // the latest that has answered for it

	parsed chan struct{} // closed once its latest record is
	cache  *exposition.Cache

	// Only the Catalog uses these.
	known       bool          // it is among the Endpoints
	byNumber    []knownSeries // by the cache's number
	list        *SeriesList   // of its last scrape with samples
	listNumbers []int32       // the cache's numbers of that list

	// Of its latest record that increases count from.
	lastFrame *frame
	lastNS    int64
}

type endpointKey struct {
	url, role, worker string
	rank              int
}

func keyOf(r *schema.Record) endpointKey {
	key := endpointKey{r.EndpointURL, cmp.Or(r.Mode, r.Role), r.Worker, -1}
	if r.Rank != nil {
		key.rank = *r.Rank
	}
	return key
}

// endpoints finds the Endpoint of each record.
type endpoints struct {
	byKey  map[endpointKey]*Endpoint
	shared exposition.Shared
}

// of takes a record, and its key under the names of its attempt.
func (es *endpoints) of(r *schema.Record, key endpointKey) *Endpoint {
	if e := es.byKey[key]; e != nil {
		return e
	}

	e := &Endpoint{
		URL:        key.url,
		Address:    key.url,
		Role:       key.role,
		RecordRole: r.Role,
		Foreign:    r.Worker == "",
		cache:      exposition.NewCache(&es.shared),
	}
	if u, err := url.Parse(key.url); err == nil && u.Host != "" {
		e.Address = u.Host
		e.Host = u.Hostname()
		if u.User != nil {
			u.User = nil
			e.URL = u.String()
		}
	}

	if r.WorkerID != nil {
		e.Host = *r.WorkerID
	}
	if r.Rank != nil {
		e.Rank = new(int64(key.rank))
	}
	e.Worker = cmp.Or(key.worker, e.Address)

	es.byKey[key] = e
	return e
}

// Family returns what the endpoint has declared about a metric. It must follow Scan.
func (e *Endpoint) Family(metric string) exposition.Family { return e.cache.Family(metric) }
