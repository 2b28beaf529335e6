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

	"srtscope/schema"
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
	gpus    map[string][]*gpu    // by host
}

// New builds a deployment. It needs a frontend, a prefill and a decode worker to serve requests.
func New(places []Place, fault Fault) *Deployment {
	d := &Deployment{
		Exporters: map[string]http.Handler{},
		fault:     fault,
		started:   time.Now(),
		workers:   map[string][]*worker{},
		gpus:      map[string][]*gpu{},
	}

	serversOfRole := map[string]int{}
	for _, place := range places {
		server := Server{Place: place, Worker: fmt.Sprintf("%s-%d", place.Role, serversOfRole[place.Role])}
		serversOfRole[place.Role]++

		if place.Role == schema.RoleFrontend {
			server.Handler = newFrontend(d).handler()
		} else {
			server.Handler, server.GPUs = d.addWorker(place, server.Worker)
		}
		d.Servers = append(d.Servers, server)
	}

	for host, gpus := range d.gpus {
		d.Exporters[host] = exporter{host: host, gpus: gpus}
	}
	return d
}

// addWorker gives a new worker the next GPUs of its host, and returns their indexes.
func (d *Deployment) addWorker(place Place, name string) (w *worker, indexes []int) {
	w = newWorker(d, place.Role, name)
	d.workers[place.Role] = append(d.workers[place.Role], w)

	for n := range cmp.Or(place.TensorParallel, DefaultTensorParallel) {
		index := len(d.gpus[place.Host])
		g := newGPU(index, place.Role, d.conditionOf(name, n))

		d.gpus[place.Host] = append(d.gpus[place.Host], g)
		w.gpus = append(w.gpus, g)
		indexes = append(indexes, index)
	}
	return w, indexes
}
