package sim

import (
	"errors"
	"net/http"
	"net/http/httptest"
)

// Network is an http.RoundTripper that calls handlers by host:port. It opens no
// socket, so that a test on it can run on the virtual clock.
type Network map[string]http.Handler

// RoundTrip implements http.RoundTripper. A handler that hangs must watch the request's context.
func (n Network) RoundTrip(request *http.Request) (*http.Response, error) {
	handler := n[request.URL.Host]
	if handler == nil {
		return nil, errors.New("connection refused")
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}
