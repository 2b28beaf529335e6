package agent

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"srtscope/internal/engine"
	"srtscope/internal/reason"
)

// Serve answers /metrics and /health on listener until ctx ends, and for up to opts.Linger after that.
func Serve(ctx context.Context, listener net.Listener, opts Options) error {
	n, err := open(opts)
	if err != nil {
		return err
	}
	defer n.close()

	var clients connections
	server := &http.Server{
		Handler:           n.handler(),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
		ConnState:         clients.note,
	}

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() {
		clients.awaitNone(serving, opts.Linger)
		server.Close()
	})

	opts.Logger.Info("serving", "address", listener.Addr().String())
	err = server.Serve(listener)
	if ctx.Err() != nil { // it was asked to end
		return nil
	}
	return err
}

func (n *node) handler() http.Handler {
	host, _ := os.Hostname() // an empty label is truthful
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{n, host})
	options := promhttp.HandlerOpts{DisableCompression: true, ErrorHandling: promhttp.ContinueOnError}

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, options))
	mux.HandleFunc("GET /health", n.health)
	return mux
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
	gpus := len(n.IDs())
	fmt.Fprintf(w, "%d of %d %s power\n", reading, gpus, reason.OneOrMany(gpus, "GPU gives its", "GPUs give their"))
}
