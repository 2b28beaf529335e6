// Package fetch gets one /metrics body over HTTP, within limits.
package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
)

const maxRedirects = 5

// StatusError is an answer other than 200.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", int(e), http.StatusText(int(e)))
}

// NewClient returns a client that keeps connections alive, ignores proxy
// variables, and follows redirects only within a server. transport may be nil.
func NewClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = &http.Transport{
			DisableCompression:     true,
			MaxIdleConnsPerHost:    1024, // targets may differ by path alone
			MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		return fmt.Errorf("redirected to another host, %s://%s: name that one with --target", next.URL.Scheme, next.URL.Host)
	}
	next.URL.User = via[0].URL.User // an absolute Location has no credentials
	if len(via) > maxRedirects {
		return fmt.Errorf("redirected more than %d times", maxRedirects)
	}
	return nil
}

// get reads the body at u into body, and returns its content type. Its errors
// never hold u, which may have credentials.
func get(ctx context.Context, client *http.Client, u *url.URL, maxBody int64, body *bytes.Buffer) (string, error) {
	body.Reset()
	request := (&http.Request{Method: http.MethodGet, URL: u, Header: http.Header{
		// Negotiation changes names, and compressing runs on the server's event loop.
		"Accept":          {"text/plain;version=0.0.4"},
		"Accept-Encoding": {"identity"},
		"User-Agent":      {"srt-capture"},
	}}).WithContext(ctx)
	response, err := client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return "", urlErr.Err
	} else if err != nil {
		return "", err
	}
	defer response.Body.Close()
	runtime.Gosched() // requests of this tick that are still to be sent go first
	if response.StatusCode != http.StatusOK {
		_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // a drained connection can be used again
		return "", StatusError(response.StatusCode)
	}
	return response.Header.Get("Content-Type"), readBody(response, maxBody, body)
}

func readBody(response *http.Response, maxBody int64, body *bytes.Buffer) error {
	var reader io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" {
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return fmt.Errorf("reading the gzip body: %w", err)
		}
		reader = unzipped
	}
	if response.ContentLength <= maxBody {
		body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
		if _, err := body.ReadFrom(io.LimitReader(reader, maxBody+1)); err != nil {
			return fmt.Errorf("reading the body: %w", err)
		}
	}
	if max(response.ContentLength, int64(body.Len())) > maxBody {
		return fmt.Errorf("the body is over %d bytes: raise --max-body if that is expected", maxBody)
	}
	return nil
}
