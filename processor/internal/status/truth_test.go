package status

import (
	"math"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/sim"
)

// direct calls a server without a network.
type direct struct{ http.Handler }

func (d direct) RoundTrip(request *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	d.ServeHTTP(response, request)
	return response.Result(), nil
}

func TestTheSimulatedDeploymentShowsItsTrueRate(t *testing.T) {
	t.Parallel()
	var lines string
	synctest.Test(t, func(t *testing.T) {
		d := sim.New([]sim.Place{{Role: "frontend"}, {Role: "prefill"}, {Role: "decode"}}, sim.Healthy)
		var client sync.WaitGroup
		client.Go(func() {
			load := sim.Load{Concurrency: 32, Duration: 9 * time.Second}
			_, err := sim.Benchmark(t.Context(), &http.Client{Transport: direct{d.Servers[0].Handler}}, "http://simulated", load)
			assert.NoError(t, err)
		})

		for second := range 9 {
			for i, server := range d.Servers {
				response := httptest.NewRecorder()
				server.Handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
				target := worker(i)
				target.Role = server.Role
				lines += line(target, float64(second), response.Body.String(), "")
			}
			time.Sleep(time.Second)
		}
		client.Wait()
	})

	s := files{rawName: lines}.at(t, 8)
	require.Len(t, s.Targets, 3)
	assert.True(t, s.Simulated)

	saturated := 32 / math.Hypot(0.004, 32*0.000625) // a token for each request in each step
	frontend, decode := s.Targets[0], s.Targets[2]
	assert.InEpsilon(t, saturated, *decode.OutputTokensPerS, 0.01)
	assert.InEpsilon(t, saturated, *frontend.OutputTokensPerS, 0.01)
	assert.InDelta(t, 32, *decode.Running, 3)
}
