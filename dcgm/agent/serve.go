package agent

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"srtscope/internal/buildinfo"
	"srtscope/internal/engine"
)

// splitBoard is the MIG profile of a whole board that is split. Every collector of the power contract drops a reading that has a profile.
const splitBoard = "mig-board"

type metric struct {
	name string
	kind prometheus.ValueType
	help string
}

var metrics = []metric{
	{engine.GPUPower, prometheus.GaugeValue, "Board power, in W."},
	{engine.GPUEnergy, prometheus.CounterValue, "Energy since the driver was loaded, in mJ."},
	{engine.GPUUtilization, prometheus.GaugeValue, "Share of the time in which a kernel ran, in percent."},
	{engine.GPUSMClock, prometheus.GaugeValue, "SM clock, in MHz."},
	{engine.GPUTemperature, prometheus.GaugeValue, "GPU temperature, in degrees Celsius."},
	{engine.GPUMemoryUsed, prometheus.GaugeValue, "Memory in use, in MiB."},
	{engine.GPUPowerLimit, prometheus.GaugeValue, "Enforced power limit, in W."},
	{engine.GPUThrottle, prometheus.GaugeValue, "Why the clocks are reduced, as bits."},
}

// Serve answers /metrics and /health on listener until ctx ends, and for up to opts.Linger after that.
func Serve(ctx context.Context, listener net.Listener, opts Options) error {
	n, err := open(opts)
	if err != nil {
		return err
	}
	defer n.close()
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()

	host, _ := os.Hostname() // an empty label is truthful
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{n, host})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true, ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("GET /health", n.health)
	var clients connections
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second,
		IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 16 << 10, ConnState: clients.note,
	}
	context.AfterFunc(ctx, func() {
		clients.awaitNone(serving, opts.Linger)
		server.Close()
	})
	opts.Logger.Info("serving", "address", listener.Addr().String())
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// health answers 200 while any GPU gives its power.
func (n *node) health(w http.ResponseWriter, _ *http.Request) {
	reading := 0
	for _, g := range n.identified() {
		if _, ok := n.fresh(g)[engine.GPUPower]; ok {
			reading++
		}
	}
	if reading == 0 {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintf(w, "%d of %d GPUs give their power\n", reading, len(n.IDs()))
}

// collector implements prometheus.Collector.
type collector struct {
	*node
	host string
}

// Describe says nothing, since which series there are changes.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	send := func(m metric, labels prometheus.Labels, value float64) {
		for name, text := range labels {
			labels[name] = strings.ToValidUTF8(text, "\ufffd")
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(m.name, m.help, nil, labels), m.kind, value)
	}
	send(metric{engine.AgentInfo, prometheus.GaugeValue, "The library that these readings come from."},
		prometheus.Labels{"source": c.name, "version": buildinfo.Program("srt-dcgm").Version}, 1)
	for _, g := range c.identified() {
		labels := prometheus.Labels{
			"gpu": strconv.Itoa(g.index), "UUID": g.UUID, "pci_bus_id": g.BusID, "device": "nvidia" + strconv.Itoa(*cmp.Or(g.Minor, &g.index)),
			"modelName": g.Model, "Hostname": c.host, "DCGM_FI_DRIVER_VERSION": g.Driver,
		}
		readings := c.fresh(g)
		if g.isSplit() {
			labels[engine.MIGProfileLabel] = splitBoard
		}
		for _, m := range metrics {
			if r, ok := readings[m.name]; ok {
				send(m, labels, r.Value)
			}
		}
	}
}
