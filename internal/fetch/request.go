package fetch

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"srtscope/internal/budget"
)

const maxRedirects = 5

// compression leaves out what servers put into Content-Encoding by mistake, such as utf-8.
var compression = regexp.MustCompile(`\b(br|compress|deflate|gzip|zstd)\b`)

// StatusError is an answer other than 200.
type StatusError int

func (e StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", int(e), http.StatusText(int(e)))
}

// reply is an answer of 200.
type reply struct {
	text        []byte // it lasts until the next request
	contentType string
	from        *url.URL // after redirects
}

func (r reply) isPage() bool { return strings.HasPrefix(strings.ToLower(r.contentType), "text/html") }

func checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || !strings.EqualFold(hostPort(next.URL), hostPort(first.URL)) {
		return fmt.Errorf("redirected to another host, %s://%s: name that one with --target", next.URL.Scheme, next.URL.Host)
	}
	if len(via) > maxRedirects {
		return fmt.Errorf("redirected more than %d times", maxRedirects)
	}

	// An absolute Location has no credentials, and net/http drops them for a host that is spelt otherwise.
	next.URL.Host = first.URL.Host
	next.URL.User = first.URL.User
	next.Header = first.Header
	next.Close = first.Close
	return nil
}

func requestHeader(apiKey string) http.Header {
	header := http.Header{
		// Negotiation changes names, and compressing runs on the server's event loop.
		"Accept":          {"text/plain;version=0.0.4"},
		"Accept-Encoding": {"identity"},
		"User-Agent":      {"srt-capture"},
	}
	if apiKey != "" {
		header.Set("Authorization", "Bearer "+apiKey)
	}
	return header
}

// request reads the body at u. Its errors never hold u, which may have credentials.
func (e *Endpoint) request(ctx context.Context, u url.URL, body *budget.Body, limit int64) (reply, error) {
	request := &http.Request{Method: http.MethodGet, URL: &u, Header: e.header, Close: e.hangsUp}
	response, err := e.http.Do(request.WithContext(ctx))
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return reply{}, urlErr.Err
	}
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // a drained connection can be used again
		return reply{}, StatusError(response.StatusCode)
	}

	e.BeforeBody()

	r := reply{contentType: response.Header.Get("Content-Type"), from: &u}
	if response.Request != nil {
		r.from = response.Request.URL
	}
	err = readBody(ctx, response, body, limit)
	r.text = body.Bytes()
	return r, err
}

func readBody(ctx context.Context, response *http.Response, body *budget.Body, limit int64) error {
	if response.ContentLength > limit {
		return budget.ErrTooLarge
	}

	var reader io.Reader = response.Body
	switch coding := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ", ")); {
	case coding == "gzip", coding == "x-gzip":
		unzipped, err := gzip.NewReader(reader)
		if err != nil {
			return fmt.Errorf("reading the gzip body: %w", err)
		}
		reader = unzipped
	case compression.MatchString(coding):
		return fmt.Errorf("the body came in the coding %s, unasked: turn compression off in the server or its proxy", coding)
	}

	if err := body.Fill(ctx, reader, limit); err != nil {
		return fmt.Errorf("reading the body: %w", err)
	}
	return nil
}
