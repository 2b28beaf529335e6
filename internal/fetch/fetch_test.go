package fetch

import (
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"io"
	"log"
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
	"go.uber.org/goleak"

	"srtscope/internal/budget"
	"srtscope/internal/sim"
	"srtscope/schema"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "made-up-key-0123"

func endpoint(t *testing.T, opts Options, target schema.Target) *Endpoint {
	opts.Timeout = time.Minute
	opts.MaxBody = 4 << 20
	client := NewClient(opts)
	t.Cleanup(client.Close)
	e, err := client.NewEndpoint(target)
	require.NoError(t, err)
	t.Cleanup(e.Close)
	return e
}

func agg(url string) schema.Target { return schema.Target{URL: url, Role: "agg"} }

// metrics returns the body, or the error's text.
func metrics(e *Endpoint) string {
	answer, err := e.Metrics(context.Background())
	if err != nil {
		return err.Error()
	}
	defer answer.Release()
	return string(answer.Bytes())
}

// serve returns a server's address on loopback.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestARedirectIsRememberedWhileItHolds(t *testing.T) {
	var asked []string
	location := "/metrics/"
	e := endpoint(t, Options{}, agg(serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path)
		switch r.URL.Path {
		case "/metrics":
			http.Redirect(w, r, location, http.StatusTemporaryRedirect)
		case "/login":
			fmt.Fprint(w, "the model is loading")
		case location:
			fmt.Fprint(w, "a 1\n")
		default:
			http.NotFound(w, r)
		}
	})+"/metrics"))

	for _, step := range []struct {
		location string
		asked    []string
	}{
		{"/metrics/", []string{"/metrics", "/metrics/"}},
		{"/metrics/", []string{"/metrics/"}},
		{"/login", []string{"/metrics/", "/metrics", "/login"}},
		{"/new", []string{"/metrics", "/new"}},
		{"/new", []string{"/new"}},
	} {
		asked, location = nil, step.location
		metrics(e)
		assert.Equal(t, step.asked, asked)
		assert.True(t, strings.HasSuffix(e.URL(), "/metrics"))
	}
}

func TestTheKeyGoesToTheServerAlone(t *testing.T) {
	sent := map[string]string{}
	note := func(w http.ResponseWriter, r *http.Request) {
		sent[r.URL.Host+r.URL.Path] = r.Header.Get("Authorization")
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}
	opts := Options{APIKey: key, Transport: sim.Network{"a": http.HandlerFunc(note), "a:81": http.HandlerFunc(note), "sub.a": http.HandlerFunc(note)}}

	assert.Empty(t, metrics(endpoint(t, opts, agg("http://a/first?to=http://A:80/respelt"))))
	assert.Empty(t, metrics(endpoint(t, opts, schema.Target{URL: "http://a/exporter", Role: "gpu"})))
	assert.Empty(t, metrics(endpoint(t, opts, schema.Target{URL: "http://a/own", SecretURL: "http://u:p@a/own"})))
	for _, other := range []string{"http://a:81/x", "http://sub.a/x", "https://a/x"} {
		assert.Contains(t, metrics(endpoint(t, opts, agg("http://a/first?to="+other))), "another host")
	}

	assert.Equal(t, map[string]string{"a/first": "Bearer " + key, "a/respelt": "Bearer " + key, "a/exporter": "", "a/own": "Basic dTpw"}, sent)
}

func TestAKeyThatTheServerRepeatsIsHidden(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			http.Redirect(w, r, "http://"+key+".invalid/", http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/plain; key="+key+strings.Repeat("x", 5000))
		fmt.Fprintf(w, "info{api_key=%q} 1\n# %[1]s", key)
	})
	answer, err := endpoint(t, Options{APIKey: key}, agg(server+"/metrics")).Metrics(t.Context())
	require.NoError(t, err)
	defer answer.Release()

	assert.Equal(t, "info{api_key=\"****************\"} 1\n# ****************", string(answer.Bytes()))
	assert.NotContains(t, answer.ContentType, key)
	assert.Len(t, answer.ContentType, maxServerText)
	assert.Contains(t, metrics(endpoint(t, Options{APIKey: key}, agg(server+"/away"))), "http://****************.invalid")
}

func TestAKeyIsHiddenEverywhereButInTheNamesAndValuesOfSamples(t *testing.T) {
	for _, c := range []struct{ key, body, want string }{
		{"llamacpp", `llamacpp:a{key="llamacpp",llamacpp="\""} 1`, `llamacpp:a{key="********",llamacpp="\""} 1`},
		{"llamacpp", "llamacpp_b 1\r\nc_llamacpp 1", "llamacpp_b 1\r\nc_llamacpp 1"},
		{"llamacpp", "# TYPE llamacpp:a gauge\n# HELP llamacpp:a of llamacpp", "# TYPE llamacpp:a gauge\n# HELP llamacpp:a of ********"},
		{"12345678", "a 112345678\nb{c=\"d\"} 0.12345678", "a 112345678\nb{c=\"d\"} 0.12345678"},
		{"sk-abcde", `a{b="sk-abcde:admin",c="Bearer_sk-abcde"} 1`, `a{b="********:admin",c="Bearer_********"} 1`},
		{"12345678", `a{b="#"} 12345678 # key 12345678`, `a{b="#"} 12345678 # key ********`},
		{"sk-abcde", "<p>Bearer_sk-abcde: refused", "<p>Bearer_********: refused"},
	} {
		body := []byte(c.body)
		secrets{c.key}.hideInBody(body)
		assert.Equal(t, c.want, string(body))
	}
	assert.Equal(t, "http://********:81", secrets{"llamacpp"}.presentable("http://llamacpp:81"), "a message has no names to spare")
}

func TestTheSecretsOfAURLAreHiddenToo(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/away" {
			w.Header().Set("Location", "http://[bad"+r.URL.RequestURI())
			w.WriteHeader(http.StatusFound)
		}
		fmt.Fprintf(w, "requests{path=%q} 1", r.URL.RequestURI())
	})
	for _, path := range []string{"/away", "/metrics"} {
		target := schema.Target{URL: server + path + "?token=REDACTED&view=everything", SecretURL: server + path + "?token=" + key + "&view=everything"}
		assert.Contains(t, metrics(endpoint(t, Options{}, target)), "token=****************&view=everything")
	}
}

func TestAnEndpointThatHangsUpDoesSoAfterARedirect(t *testing.T) {
	e := endpoint(t, Options{}, agg(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metrics" {
			http.Redirect(w, r, "/metrics/", http.StatusTemporaryRedirect)
		}
	})+"/metrics"))
	e.HangUpEachTime()
	assert.Empty(t, metrics(e))
	assert.Nil(t, e.connection.socket)
}

func TestABodyThatWasCrowdedOutMayBeAsLargeAsItsPeers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := &allowances{maxBody: 64 << 20}
		(&allowance{shared: shared}).noteWhole(6 << 20)
		shared.bookSecondChance()

		a := allowance{shared: shared}
		require.ErrorIs(t, a.noteFailure(budget.ErrNoRoom, a.limit()), budget.ErrNoRoom)
		assert.EqualValues(t, 12<<20, a.limit())
		require.ErrorIs(t, a.noteFailure(budget.ErrTooLarge, a.limit()), budget.ErrNoRoom)
		assert.EqualValues(t, 1<<20, a.limit(), "it is larger than they are")
		time.Sleep(time.Second)
		assert.EqualValues(t, 64<<20, a.limit())
	})
}

func TestCodingsIgnoreCase(t *testing.T) {
	for coding, want := range map[string]string{"GZIP": "a 1\n", "X-Gzip": "a 1\n", "BR": "the coding br", "gzip, gzip": "the coding gzip, gzip"} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			zipper := gzip.NewWriter(w)
			fmt.Fprint(zipper, "a 1\n")
			zipper.Close()
		})
		assert.Contains(t, metrics(endpoint(t, Options{}, agg(server+"/metrics"))), want)
	}
}

// serveSelfSigned returns the address of a server whose certificate has a common name, and names these addresses.
func serveSelfSigned(t *testing.T, addresses ...net.IP) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "127.0.0.1"}, IPAddresses: addresses, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)

	server := httptest.NewUnstartedServer(status(http.StatusOK))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachMistakeHasItsOwnRemedy(t *testing.T) {
	locked := serve(t, status(http.StatusUnauthorized))

	for _, c := range []struct{ url, key, remedy string }{
		{locked, "", "put that in a file and give --api-key-file"},
		{locked + "/metrics", key, "refuses the key in --api-key-file"},
		{strings.Replace(locked, "//", "//u:p@", 1), key, "refuses the user and password"},
		{serve(t, status(http.StatusNotImplemented)), "", "started with --metrics"},
		{serve(t, http.NotFound) + "/v1", "", "/metrics in place of /v1"},
		{locked + "/v1/", "", "/metrics in place of /v1"},
		{serveSelfSigned(t, net.IPv4(127, 0, 0, 1)), "", "self-signed, or from an authority of your own, set SSL_CERT_FILE"},
		{serveSelfSigned(t, net.IPv4(127, 0, 0, 2)), "", "put a name that the certificate has into the URL"},
		{serveSelfSigned(t), "", "make it again with a subjectAltName"},
		{strings.Replace(locked, "http", "https", 1), "", "start the URL with http://"},
	} {
		_, err := endpoint(t, Options{APIKey: c.key}, agg(c.url)).Metrics(t.Context())
		require.ErrorContains(t, err, c.remedy)
		assert.True(t, HasRemedy(err))
	}
}

func TestTheFirstRequestUsesTheEarlyConnection(t *testing.T) {
	connected := make(chan struct{}, 2)
	server := httptest.NewUnstartedServer(status(http.StatusOK))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connected <- struct{}{}
		}
	}
	server.Start()
	defer server.Close()

	e := endpoint(t, Options{}, agg(server.URL+"/metrics"))
	e.Connect(t.Context())
	<-connected
	assert.Empty(t, metrics(e))
	assert.Empty(t, connected)
}

func TestAHandshakeThatHangsIsNotLeftOpen(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	e, err := NewClient(Options{Timeout: 200 * time.Millisecond}).NewEndpoint(agg("https://" + listener.Addr().String()))
	require.NoError(t, err)
	defer e.Close()
	assert.Contains(t, metrics(e), "timeout")

	conn, err := listener.Accept()
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(conn)
	assert.NoError(t, err, "the client has hung up")
}

// endless is a network whose bodies never end while it is sick. It counts what is read of them.
type endless struct {
	sick bool
	read atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	e.read.Add(int64(len(p)))
	return len(p), nil
}

func (e *endless) RoundTrip(*http.Request) (*http.Response, error) {
	var body io.Reader = strings.NewReader("a 1\n")
	if e.sick {
		body = e
	}
	return &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: io.NopCloser(body)}, nil
}

func TestEndlessServersTakeTurnsToBeReadInFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &endless{sick: true}
		client := NewClient(Options{Timeout: time.Second, MaxBody: 8 << 20, Transport: network})
		defer client.Close()
		var endpoints []*Endpoint
		for range 5 {
			e, err := client.NewEndpoint(agg("http://a/metrics"))
			require.NoError(t, err)
			endpoints = append(endpoints, e)
		}

		var mibByTick []int64
		for range 5 {
			for _, e := range endpoints {
				assert.Contains(t, metrics(e), "over 8388608 bytes: raise --max-body")
			}
			mibByTick = append(mibByTick, network.read.Swap(0)>>20)
			time.Sleep(time.Second)
		}
		assert.Equal(t, []int64{5 * 8, 2*8 + 3, 8 + 4, 8 + 4, 8 + 4}, mibByTick)

		network.sick = false
		for _, e := range endpoints {
			assert.Equal(t, "a 1\n", metrics(e), "a server that recovers waits for no turn")
		}
	})
}
