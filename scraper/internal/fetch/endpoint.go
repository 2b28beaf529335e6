package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"srtscope/schema"
)

const (
	metricsPath    = "/metrics"
	prometheusPath = "/prometheus/metrics"
)

// ErrJSON is a 200 that holds JSON, as trtllm-serve gives at /metrics.
var ErrJSON = errors.New("answered JSON, not metrics")

// Endpoint finds and remembers where a target serves its metrics. On
// trtllm-serve a read of /metrics drains statistics that the benchmark may
// need, so that path is never asked again once it has answered JSON.
type Endpoint struct {
	client  *http.Client
	maxBody int64

	shown, secret url.URL
	searching     bool // no path was given, and none has worked yet
	settled       bool // the path is final
	gaveUp        bool
}

// NewEndpoint returns the endpoint of t.
func NewEndpoint(client *http.Client, t schema.Target, maxBody int64) (*Endpoint, error) {
	shown, shownErr := url.Parse(t.URL)
	secret, secretErr := url.Parse(cmp.Or(t.SecretURL, t.URL))
	if shownErr != nil || secretErr != nil {
		return nil, fmt.Errorf("target %s is not a URL", t.URL)
	}
	return &Endpoint{
		client: client, maxBody: maxBody, shown: *shown, secret: *secret,
		searching: shown.Path == "" || shown.Path == "/",
		settled:   t.Role == schema.RoleGPU,
	}, nil
}

// URL returns the endpoint's current URL, without credentials.
func (e *Endpoint) URL() string { return e.shown.String() }

// GaveUp reports whether the endpoint must not be polled any more.
func (e *Endpoint) GaveUp() bool { return e.gaveUp }

// Get reads the metrics into body, and returns their content type.
func (e *Endpoint) Get(ctx context.Context, body *bytes.Buffer) (contentType string, err error) {
	if e.searching {
		return e.search(ctx, body)
	}
	contentType, err = e.get(ctx, e.secret, body)
	if !errors.Is(err, ErrJSON) || e.settled {
		e.settled = e.settled || err == nil
		return contentType, err
	}
	if e.shown.Path == prometheusPath {
		return "", e.afterJSON(err)
	}
	contentType, err = e.get(ctx, e.at(prometheusPath), body)
	return contentType, e.afterJSON(err)
}

// Health returns nil if the server's /health answers 200.
func (e *Endpoint) Health(ctx context.Context) error {
	_, err := get(ctx, e.client, new(e.at("/health")), e.maxBody, new(bytes.Buffer))
	return err
}

func (e *Endpoint) search(ctx context.Context, body *bytes.Buffer) (string, error) {
	contentType, first := e.get(ctx, e.at(prometheusPath), body)
	if first == nil && !strings.HasPrefix(contentType, "text/html") {
		e.settle(prometheusPath)
		return contentType, nil
	}
	if _, answered := errors.AsType[StatusError](first); !answered && first != nil && !errors.Is(first, ErrJSON) {
		return "", first
	}
	contentType, err := e.get(ctx, e.at(metricsPath), body)
	if errors.Is(err, ErrJSON) {
		return "", e.afterJSON(cmp.Or(first, err))
	}
	if err == nil {
		e.settle(metricsPath)
	}
	return contentType, err
}

// afterJSON decides by what /prometheus/metrics gave: to stay there, or to stop.
func (e *Endpoint) afterJSON(err error) error {
	status, _ := errors.AsType[StatusError](err)
	if errors.Is(err, ErrJSON) || status/100 == 4 {
		e.gaveUp = true
		return fmt.Errorf("%w, and %s gave: %w; it is no longer polled", ErrJSON, prometheusPath, err)
	}
	e.settle(prometheusPath)
	return err
}

func (e *Endpoint) settle(path string) {
	e.shown.Path, e.secret.Path = path, path
	e.searching, e.settled = false, true
}

func (e *Endpoint) at(path string) url.URL {
	u := e.secret
	u.Path = path
	return u
}

func (e *Endpoint) get(ctx context.Context, u url.URL, body *bytes.Buffer) (string, error) {
	contentType, err := get(ctx, e.client, &u, e.maxBody, body)
	// The first byte rules out JSON for a body of metrics, so this costs nothing.
	if err == nil && json.Valid(body.Bytes()) {
		return "", ErrJSON
	}
	return contentType, err
}
