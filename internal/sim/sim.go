// Package sim is a simulated Dynamo deployment with vLLM workers, for the demo
// and for tests. Its counters and its GPUs' power follow from the requests it
// serves, and its energy counters are exact, so tests know the true answer. It keeps
// time by sleeping, and therefore also runs on the virtual clock of testing/synctest.
package sim

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"srtscope/internal/engine"
	"srtscope/schema"
)

// Fault is something wrong with the deployment.
type Fault string

// The faults, and where each strikes.
const (
	Healthy         Fault = ""
	FullKV          Fault = "full-kv"          // decode-0
	PrefillQueue    Fault = "prefill-queue"    // prefill-0
	DecodeQueue     Fault = "decode-queue"     // decode-1
	BatchLimit      Fault = "batch-limit"      // every decode worker runs at most 8 requests
	SlowTransfer    Fault = "slow-transfer"    // the link to decode-1
	IdleWorker      Fault = "idle-worker"      // decode-1
	LaggingWorker   Fault = "lagging-worker"   // decode-1
	StalledFrontend Fault = "stalled-frontend" // frontend-0
	ThrottledGPU    Fault = "throttled-gpu"    // the first GPU of decode-0
	PowerCap        Fault = "power-cap"        // the GPUs of decode-0, which is slower for it
	Restart         Fault = "restart"          // decode-0, at faultStart
	Outage          Fault = "outage"           // decode-1 serves no metrics from faultStart to faultEnd
	StrayTraffic    Fault = "stray-traffic"    // another client adds half as many requests
)

// Faults lists every fault.
var Faults = []Fault{
	FullKV, PrefillQueue, DecodeQueue, BatchLimit, SlowTransfer, IdleWorker, LaggingWorker, StalledFrontend,
	ThrottledGPU, PowerCap, Restart, Outage, StrayTraffic,
}

const (
	faultStart = 3500 * time.Millisecond
	faultEnd   = 8500 * time.Millisecond

	model = "simulated"
)

// Place is where one server is to run.
type Place struct {
	Role, Host string
	// TensorParallel is the number of a worker's GPUs; 0 means DefaultTensorParallel.
	TensorParallel int
}

// DefaultTensorParallel is the number of GPUs that the scenarios' workers have.
const DefaultTensorParallel = 2

// Server is a frontend or a worker.
type Server struct {
	Place
	Worker  string
	GPUs    []int
	Handler http.Handler
}

// Deployment is a set of servers, and a GPU exporter for each host that has workers.
type Deployment struct {
	Servers   []Server
	Exporters map[string]http.Handler

	fault   Fault
	started time.Time
	workers map[string][]*worker // by role
}

// New builds a deployment. It needs a frontend, a prefill and a decode worker to serve requests.
func New(places []Place, fault Fault) *Deployment {
	d := &Deployment{Exporters: map[string]http.Handler{}, fault: fault, started: time.Now(), workers: map[string][]*worker{}}
	counts := map[string]int{}  // by role
	gpus := map[string][]*gpu{} // by host
	for _, place := range places {
		s := Server{Place: place, Worker: fmt.Sprintf("%s-%d", place.Role, counts[place.Role])}
		counts[place.Role]++
		if place.Role == schema.RoleFrontend {
			s.Handler = newFrontend(d).handler()
		} else {
			w := newWorker(d, place.Role, s.Worker)
			s.Handler, d.workers[place.Role] = w, append(d.workers[place.Role], w)
			for i := range cmp.Or(place.TensorParallel, DefaultTensorParallel) {
				g := newGPU(len(gpus[place.Host]), place.Role, d.conditionOf(s.Worker, i))
				s.GPUs = append(s.GPUs, g.index)
				w.gpus = append(w.gpus, g)
				gpus[place.Host] = append(gpus[place.Host], g)
			}
		}
		d.Servers = append(d.Servers, s)
	}
	for host, list := range gpus {
		d.Exporters[host] = exporter{host, list}
	}
	return d
}

func (d *Deployment) strikes(fault Fault, worker, victim string) bool {
	return d.fault == fault && worker == victim
}

// conditionOf returns the condition of a worker's nth GPU.
func (d *Deployment) conditionOf(worker string, n int) condition {
	switch {
	case d.strikes(PowerCap, worker, "decode-0"):
		return capped
	case d.strikes(ThrottledGPU, worker, "decode-0") && n == 0:
		return badlyCooled
	}
	return sound
}

// registry is one server's metrics, marked as simulated.
type registry struct {
	promauto.Factory
	http.Handler
	labels prometheus.Labels
}

func newRegistry(labels prometheus.Labels) registry {
	r := prometheus.NewRegistry()
	factory := promauto.With(r)
	factory.NewGauge(prometheus.GaugeOpts{Name: engine.SimulatedMetric, Help: "These metrics are simulated."}).Set(1)
	return registry{factory, promhttp.HandlerFor(r, promhttp.HandlerOpts{}), labels}
}

const help = "Simulated."

func (r registry) counter(name string) prometheus.Counter {
	return r.NewCounter(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: r.labels})
}

func (r registry) gauge(name string) prometheus.Gauge {
	return r.NewGauge(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: r.labels})
}

func (r registry) histogram(name string, first float64) prometheus.Histogram {
	return r.NewHistogram(prometheus.HistogramOpts{
		Name: name, Help: help, ConstLabels: r.labels, Buckets: prometheus.ExponentialBuckets(first, 2, 14),
	})
}
