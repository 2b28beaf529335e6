package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"srtscope/internal/budget"
	"srtscope/schema"
)

// Endpoint is one target. One goroutine at a time may use it.
type Endpoint struct {
	// BeforeBody is called when the server has answered 200. It may hold the reading up.
	BeforeBody func()

	client     *Client
	target     schema.Target
	http       http.Client
	connection *connection // nil under Options.Transport
	header     http.Header
	apiKey     string
	secrets    secrets
	hangsUp    bool

	timeout     time.Duration
	timeoutFlag string

	location
	allowance allowance
}

// Answer is a whole body. The caller must release it.
type Answer struct {
	*budget.Body
	ContentType string
}

// NewEndpoint returns the endpoint of t. Close should follow.
func (c *Client) NewEndpoint(t schema.Target) (*Endpoint, error) {
	location, err := newLocation(t)
	if err != nil {
		return nil, err
	}

	e := &Endpoint{
		BeforeBody:  func() {},
		client:      c,
		target:      t,
		location:    location,
		allowance:   allowance{shared: &c.allowances},
		timeout:     c.opts.Timeout,
		timeoutFlag: "--timeout",
	}
	if t.Role == schema.RoleGPU {
		e.timeout = cmp.Or(c.opts.PowerTimeout, c.opts.Timeout)
		e.timeoutFlag = "--power-timeout"
	}
	if schema.IsServerRole(t.Role) && e.secret.User == nil { // a URL's own credentials come first
		e.apiKey = c.opts.APIKey
	}
	e.header = requestHeader(e.apiKey)
	e.secrets = secretsOf(location, e.apiKey)

	e.http = http.Client{Transport: c.opts.Transport, CheckRedirect: checkRedirect}
	if c.opts.Transport == nil {
		e.connection = newConnection()
		e.http.Transport = e.connection
	}
	return e, nil
}

// Connect opens the connection ahead of the first request, if it can before ctx ends.
func (e *Endpoint) Connect(ctx context.Context) {
	if e.connection != nil {
		_ = e.connection.open(ctx, &e.secret) // the first request will meet the same failure
	}
}

// HangUpEachTime has the connection closed after every request.
func (e *Endpoint) HangUpEachTime() { e.hangsUp = true }

// Close closes the connection.
func (e *Endpoint) Close() {
	if e.connection != nil {
		e.connection.close()
	}
}

// Metrics reads the target's metrics.
func (e *Endpoint) Metrics(ctx context.Context) (Answer, error) {
	limit := e.allowance.limit()
	answer, err := e.read(ctx, func(ctx context.Context, body *budget.Body) (reply, error) {
		return e.findMetrics(func(u url.URL) (reply, error) { return e.request(ctx, u, body, limit) })
	})
	if err != nil {
		return answer, e.allowance.noteFailure(err, limit)
	}
	e.allowance.noteWhole(len(answer.Bytes()))
	return answer, nil
}

// read runs requests under the timeout, with one body for all of them.
func (e *Endpoint) read(ctx context.Context, requests func(context.Context, *budget.Body) (reply, error)) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	ctx, body := e.client.memory.NewBody(ctx, e.allowance.usualSize)

	r, err := requests(ctx, body)
	if err != nil {
		err = e.explain(ctx, err)
		body.Release()
		return Answer{}, err
	}

	body.Keep()
	e.secrets.hideInBody(body.Bytes())
	return Answer{Body: body, ContentType: e.secrets.hideInHeader(r.contentType)}, nil
}

// Route reads another route of the target's server, such as /health, below the path that a proxy puts before it.
func (e *Endpoint) Route(ctx context.Context, route string) ([]byte, error) {
	answer, err := e.read(ctx, func(ctx context.Context, body *budget.Body) (reply, error) {
		return e.request(ctx, e.at(e.prefix+route), body, e.client.opts.MaxBody)
	})
	if err != nil {
		return nil, err
	}
	defer answer.Release()

	// A longer one is no list of workers, and would be a copy outside the budget.
	const maxRouteBody = 4 << 20
	if len(answer.Bytes()) > maxRouteBody {
		return nil, nil
	}
	return bytes.Clone(answer.Bytes()), nil
}

// Health reads the server's /health, which must answer 200. If only the metrics answer below
// the prefix, that is part of their own path and no proxy's, and routes are asked without it from then on.
func (e *Endpoint) Health(ctx context.Context) ([]byte, error) {
	const route = "/health"
	body, err := e.Route(ctx, route)
	if e.prefix == "" || !errors.Is(err, StatusError(http.StatusNotFound)) || !e.ServesMetrics(ctx) {
		return body, err
	}
	e.prefix = ""
	return e.Route(ctx, route)
}

// ServesMetrics reads the metrics once, to see whether it can.
func (e *Endpoint) ServesMetrics(ctx context.Context) bool {
	if e.GaveUp() {
		return false
	}
	answer, err := e.Metrics(ctx)
	if err == nil {
		answer.Release()
	}
	return err == nil
}

// RouteURL returns where Route asks, without credentials.
func (e *Endpoint) RouteURL(route string) string {
	return fmt.Sprintf("%s://%s%s%s", e.shown.Scheme, e.shown.Host, e.prefix, route)
}
