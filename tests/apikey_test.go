package tests

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

const apiKey = "made-up-key-0123"

func behindKey(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+apiKey {
		w.WriteHeader(http.StatusUnauthorized)
	}
	fmt.Fprintf(w, "vllm:num_requests_running{key=%q} 1\n", apiKey)
}

func TestTheAPIKeyIsSentAndNeverWritten(t *testing.T) {
	t.Parallel()
	url, dir := serve(t, behindKey), t.TempDir()
	keyFile := testkit.Write(t, filepath.Join(t.TempDir(), "key"), apiKey+"\n")
	assert.Contains(t, start(t, "srt-capture", "targets", "--probe", "--target", "agg="+url).exits(3).stdout.String(), "--api-key-file")
	written := run(t, "srt-capture", "targets", "--probe", "--target", "agg="+url, "--api-key-file", keyFile)

	// The key may come from a pipe, which can be read only once.
	args := capture(url, dir, "--wait-ready", "1m", "--interval", "1h", "--api-key-file", "/dev/fd/5", "--", "env")
	p := start(t, append([]string{"bash", "-c", `"$@" 5< <(cat "$0")`, keyFile}, args...)...).exits(0)
	assert.EqualValues(t, 2, process(t, dir).Samples)

	written += p.stdout.String() + p.stderr.String()
	for _, path := range testkit.Glob(t, dir, "*.json*") {
		written += testkit.Read(t, path)
	}
	assert.NotContains(t, written, apiKey)
}

func TestAnUnreadableKeyFileStopsNoBenchmark(t *testing.T) {
	t.Parallel()
	args := capture(serve(t, behindKey), t.TempDir(), "--wait-ready", "1m", "--api-key-file", "/no/such/key")
	assert.Contains(t, start(t, append(args, "--", "sh", "-c", "exit 7")...).exits(7).stderr.String(), "/no/such/key")
	assert.Contains(t, start(t, args...).exits(2).stderr.String(), "/no/such/key")
}

func TestTheRemedyForASelfSignedCertificateWorks(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, vllmBody) }))
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	path := testkit.Write(t, filepath.Join(t.TempDir(), "cert.pem"), string(certificate))

	dir := t.TempDir()
	run(t, append([]string{"env", "SSL_CERT_FILE=" + path}, capture(server.URL, dir, "--interval", "1h", "--", "true")...)...)
	assert.EqualValues(t, 2, state(t, dir).Targets[0].Stored)
}
