package fetch

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveBytes answers every request with the same bytes, and then perhaps hangs up.
func serveBytes(t *testing.T, answer string, hangUp bool) (url string, connections *atomic.Int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	connections = new(atomic.Int64)

	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			connections.Add(1)
			for requests := bufio.NewReader(conn); ; {
				if _, err := http.ReadRequest(requests); err != nil {
					break
				}
				if fmt.Fprint(conn, answer); hangUp {
					break
				}
			}
			conn.Close()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return "http://" + listener.Addr().String() + "/metrics", connections
}

func TestAConnectionIsKeptOnlyWhileItIsSound(t *testing.T) {
	const sized = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\na 1"
	for name, c := range map[string]struct {
		answer      string
		hangUp      bool
		gives       string
		connections int64
	}{
		"a length":                {sized, false, "a 1", 1},
		"chunks and a trailer":    {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\na 1\r\n0\r\nX: y\r\n\r\n", false, "a 1", 1},
		"an interim answer":       {"HTTP/1.1 103 Early Hints\r\n\r\n" + sized, false, "a 1", 1},
		"a refusal":               {"HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n", false, "HTTP 503", 1},
		"HTTP/1.0":                {"HTTP/1.0 200 OK\r\n\r\na 1", true, "a 1", 3},
		"a silent hang-up":        {sized, true, "a 1", 3},
		"a 408 after the answer":  {sized + "HTTP/1.1 408 Request Timeout\r\n\r\n", true, "a 1", 3},
		"more than was announced": {sized + "\nb 2\n", false, "a 1", 3},
		"no answer":               {"", true, "hung up without an answer", 3},
		"no HTTP":                 {"SSH-2.0\r\n", false, "malformed HTTP", 3},
		"an endless header":       {"HTTP/1.1 200 OK\r\n" + strings.Repeat("X: y\r\n", 20_000), false, "header of the answer is over", 3},
	} {
		t.Run(name, func(t *testing.T) {
			url, connections := serveBytes(t, c.answer, c.hangUp)
			e := endpoint(t, Options{}, agg(url))
			for range 3 {
				assert.Contains(t, metrics(e), c.gives)
			}
			assert.Equal(t, c.connections, connections.Load())
		})
	}
}
