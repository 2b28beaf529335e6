package scraper

import (
	"compress/gzip"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
)

func TestFindingThePath(t *testing.T) {
	const metrics, stats, prometheus = "a 1\n", "[]", "/prometheus/metrics"
	for name, c := range map[string]struct {
		given     string
		serves    map[string]string
		asked     []string
		storedAt  string
		lastError string
	}{
		"no path, vLLM":         {"", map[string]string{"/metrics": metrics}, []string{prometheus, "/metrics", "/metrics", "/metrics"}, "/metrics", ""},
		"no path, trtllm-serve": {"", map[string]string{"/metrics": stats, prometheus: metrics}, []string{prometheus, prometheus, prometheus}, prometheus, ""},
		"JSON, then found":      {"/metrics", map[string]string{"/metrics": stats, prometheus: metrics}, []string{"/metrics", prometheus, prometheus, prometheus}, prometheus, ""},
		"JSON, and nothing":     {"/metrics", map[string]string{"/metrics": stats}, []string{"/metrics", prometheus}, "", "no longer polled"},
		"no path, JSON only":    {"", map[string]string{"/metrics": stats}, []string{prometheus, "/metrics"}, "", "no longer polled"},
		"404 throughout":        {"/metrics", nil, []string{"/metrics", "/metrics", "/metrics"}, "", "HTTP 404"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked []string
				opts := options(t, sim.Network{"a": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					asked = append(asked, r.URL.Path)
					if c.serves[r.URL.Path] == "" {
						w.WriteHeader(http.StatusNotFound)
					}
					fmt.Fprint(w, c.serves[r.URL.Path])
				})})
				counts := capture(t, opts, 1500*time.Millisecond, agg("http://a"+c.given))
				assert.Equal(t, c.asked, asked)
				if c.lastError == "" {
					assert.Empty(t, counts[0].LastError)
				} else {
					assert.Contains(t, counts[0].LastError, c.lastError)
				}
				raw := records(t, opts.Dir, "raw_prometheus.jsonl")
				if c.storedAt == "" {
					assert.Empty(t, raw)
					return
				}
				require.Len(t, raw, 3)
				assert.Equal(t, "http://a"+c.storedAt, raw[0].EndpointURL)
			})
		})
	}
}

func TestOverRealConnections(t *testing.T) {
	zipped := func(w http.ResponseWriter, text string) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		fmt.Fprint(z, text)
		z.Close()
	}
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed to another host") }))
	defer other.Close()

	for name, c := range map[string]struct {
		handler     http.HandlerFunc
		text, error string
	}{
		"asks for plain text": {handler: func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, "# ", r.Header.Get("Accept"), " ", r.Header.Get("Accept-Encoding"))
		}, text: "# text/plain;version=0.0.4 identity"},
		"307 to a slash": {handler: func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/metrics" {
				http.Redirect(w, r, "/metrics/", http.StatusTemporaryRedirect)
				return
			}
			fmt.Fprint(w, "a 1\n")
		}, text: "a 1\n"},
		"invalid UTF-8": {handler: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a{x=\"\xff\"} 1\r\n") }, text: "a{x=\"\ufffd\"} 1\r\n"},
		"gzip unasked":  {handler: func(w http.ResponseWriter, _ *http.Request) { zipped(w, "a 1\n") }, text: "a 1\n"},
		"at the limit":  {handler: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("#", 1<<20)) }, text: strings.Repeat("#", 1<<20)},
		"over the limit": {handler: func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, strings.Repeat("#", 1<<20+1))
		}, error: "--max-body"},
		"compression bomb": {handler: func(w http.ResponseWriter, _ *http.Request) { zipped(w, strings.Repeat("#", 2<<20)) }, error: "--max-body"},
		"to another host": {handler: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}, error: "another host"},
		"in a circle": {handler: func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/metrics", http.StatusTemporaryRedirect)
		}, error: "redirected more than"},
		"cut short": {handler: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "a 1")
		}, error: "unexpected EOF"},
	} {
		t.Run(name, func(t *testing.T) {
			var connections atomic.Int64
			server := httptest.NewUnstartedServer(c.handler)
			server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateNew {
					connections.Add(1)
				}
			}
			server.Start()
			defer server.Close()

			opts := options(t, nil)
			opts.Interval = time.Minute
			counts := capture(t, opts, 0, agg(server.URL+"/metrics"))
			raw := records(t, opts.Dir, "raw_prometheus.jsonl")
			if c.error != "" {
				assert.Empty(t, raw)
				assert.Contains(t, counts[0].LastError, c.error)
				return
			}
			require.Len(t, raw, 2)
			assert.Equal(t, c.text, *raw[1].Text)
			assert.EqualValues(t, 1, connections.Load(), "the connection is kept alive")
		})
	}
}

func TestProbeAndAwaitHealth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		opts := options(t, sim.Network{"a": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if time.Since(start) < 3*time.Second {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, "# ", r.URL.Path)
		})})
		soon, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorContains(t, AwaitHealth(soon, agg("http://a"), opts), "HTTP 503")
		require.NoError(t, AwaitHealth(t.Context(), agg("http://a"), opts))
		assert.Equal(t, 3*time.Second, time.Since(start))
		assert.Equal(t, "# /prometheus/metrics", string(Probe(t.Context(), agg("http://a"), opts).Body))
	})
}
