package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
)

const maxHeaderBytes = 64 << 10

// connection is an http.RoundTripper for one server and one request at a time, over HTTP/1.1. It ignores proxy variables.
//
// http.Transport hands each request to two more goroutines, which makes the last of hundreds start late. It also
// goes on connecting after a request has been given up, so a host that hangs would collect sockets.
type connection struct {
	socket  net.Conn // nil while there is none
	limited io.LimitedReader
	reader  *bufio.Reader
	writer  *bufio.Writer
}

func newConnection() *connection {
	const usualHeaderBytes = 1 << 10
	return &connection{reader: bufio.NewReader(nil), writer: bufio.NewWriterSize(nil, usualHeaderBytes)}
}

func (c *connection) open(ctx context.Context, u *url.URL) error {
	socket, err := dialer.DialContext(ctx, "tcp", hostPort(u))
	if err != nil {
		return err
	}
	if u.Scheme == "https" {
		secure := tls.Client(socket, &tls.Config{ServerName: u.Hostname()})
		if err := secure.HandshakeContext(ctx); err != nil {
			socket.Close()
			return err
		}
		socket = secure
	}

	c.socket = socket
	c.limited.R = socket
	c.reader.Reset(&c.limited)
	c.writer.Reset(socket)
	return nil
}

func (c *connection) close() {
	if c.socket != nil {
		c.socket.Close()
		c.socket = nil
	}
}

// RoundTrip implements http.RoundTripper.
func (c *connection) RoundTrip(request *http.Request) (*http.Response, error) {
	// A server may have hung up on a connection that was idle, perhaps with a 408.
	if c.socket != nil {
		response, err := c.exchange(request)
		if request.Context().Err() != nil || (err == nil && response.StatusCode != http.StatusRequestTimeout) {
			return response, err
		}
		if err == nil {
			response.Body.Close()
		}
		c.close()
	}

	if err := c.open(request.Context(), request.URL); err != nil {
		return nil, err
	}
	return c.exchange(request)
}

func (c *connection) exchange(request *http.Request) (*http.Response, error) {
	socket := c.socket
	stopWatching := context.AfterFunc(request.Context(), func() { socket.Close() })

	response, err := c.askForHeader(request)
	if err != nil {
		stopWatching()
		c.close()
		return nil, err
	}

	closeUnlessReusable := func(bodyEnded bool) {
		wasCancelled := !stopWatching()
		if wasCancelled || !bodyEnded || response.Close || request.Close || c.reader.Buffered() > 0 {
			c.close()
		}
	}
	response.Body = &responseBody{Reader: response.Body, ended: response.Body == http.NoBody, done: closeUnlessReusable}
	return response, nil
}

func (c *connection) askForHeader(request *http.Request) (*http.Response, error) {
	if err := request.Write(c.writer); err != nil {
		return nil, err
	}
	if err := c.writer.Flush(); err != nil {
		return nil, err
	}

	c.limited.N = maxHeaderBytes
	for {
		response, err := http.ReadResponse(c.reader, request)
		switch {
		case err != nil && c.limited.N == 0:
			return nil, fmt.Errorf("the header of the answer is over %d bytes", maxHeaderBytes)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, fmt.Errorf("the server hung up without an answer: %w", err)
		case err != nil:
			return nil, err
		case response.StatusCode >= http.StatusOK: // and no interim answer
			c.limited.N = math.MaxInt64
			return response, nil
		}
	}
}

// responseBody does not close net/http's own, which would read an endless body to its end.
type responseBody struct {
	io.Reader
	ended bool
	done  func(ended bool) // nil once it is closed
}

func (b *responseBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.ended = b.ended || errors.Is(err, io.EOF)
	return n, err
}

func (b *responseBody) Close() error {
	if b.done != nil {
		b.done(b.ended)
		b.done = nil
	}
	return nil
}

func hostPort(u *url.URL) string {
	defaultPort := "80"
	if u.Scheme == "https" {
		defaultPort = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
}
