package tests

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestAHostTargetIsAskedOnlyForItsMetrics(t *testing.T) {
	t.Parallel()
	exporter := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/metrics", r.URL.Path)
		assert.Empty(t, r.Header.Get("Authorization"))
		fmt.Fprint(w, "ipmi_dcmi_power_consumption_watts 900\n")
	})
	forbidden := serveText(t, "node_scrape_collector_success{collector=\"rapl\"} 0\n")
	missing := serve(t, http.NotFound)

	dir := t.TempDir()
	key := testkit.Write(t, filepath.Join(dir, "key"), "the-servers-key")
	p := start(t, capture(serveText(t, vllmBody), dir, "--api-key-file", key, "--wait-ready", "1m",
		"--target", "host="+strings.TrimSuffix(exporter, "/metrics"), "--target", "host="+forbidden, "--target", "host="+missing,
		"--", "true")...).exits(0)

	log := p.stderr.String()
	assert.NotContains(t, log, "WARNING: host-0")
	assert.Regexp(t, "WARNING: host-1 at .* without RAPL counters.* as root", log)
	assert.Regexp(t, "WARNING: host-2 at .* HTTP 404", log)
	assert.NotContains(t, log, "turn its metrics on")
	assert.Regexp(t, `"role":"host".*"worker":"host-0".*ipmi_dcmi_power_consumption_watts 900`, testkit.Read(t, dir, "raw_prometheus.jsonl"))
}
