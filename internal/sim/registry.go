package sim

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"srtscope/internal/engine"
)

const (
	model = "simulated"
	help  = "Simulated."
)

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
	return registry{Factory: factory, Handler: promhttp.HandlerFor(r, promhttp.HandlerOpts{}), labels: labels}
}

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

// observeToken records the wait for token i, which began at last, and returns the time now.
func observeToken(i int, last time.Time, firstToken, betweenTokens prometheus.Histogram) time.Time {
	histogram := betweenTokens
	if i == 0 {
		histogram = firstToken
	}
	histogram.Observe(time.Since(last).Seconds())
	return time.Now()
}
