package ready

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"srtscope/internal/fetch"
	"srtscope/schema"
)

// server is a frontend or a worker. Once it is ready it is left alone, since SGLang's /health generates a token.
type server struct {
	schema.Target
	endpoint *fetch.Endpoint

	// public is where clients connect. Its /health must answer 200, whatever else does.
	public bool

	ready  bool
	roster *roster // the last that it gave
}

func newServer(client *fetch.Client, t schema.Target) (*server, error) {
	endpoint, err := client.NewEndpoint(t)
	if err != nil {
		return nil, err
	}
	endpoint.HangUpEachTime() // so it needs no Close
	return &server{Target: t, endpoint: endpoint}, nil
}

func (s *server) healthURL() string { return s.endpoint.RouteURL("/health") }

func (s *server) unhealthy(err error) string {
	return fmt.Sprintf("%v (%s at %s)", err, s.Worker, s.healthURL())
}

// health returns no error, and no body, for a server that is up but has no /health that we may read.
func (d *deployment) health(ctx context.Context, s *server) ([]byte, error) {
	body, err := s.endpoint.Health(ctx)
	switch {
	case fetch.WantsKey(err) && (d.keyMissing || !s.public):
		return nil, nil
	case errors.Is(err, fetch.StatusError(http.StatusNotFound)) && !s.public && s.endpoint.ServesMetrics(ctx):
		return nil, nil
	}
	return body, err
}

// checkEntrance wants the server to be healthy, and to have every worker if it lists them.
func (d *deployment) checkEntrance(ctx context.Context, s *server) (problem string) {
	health, err := d.health(ctx, s)
	if err != nil {
		return s.unhealthy(err)
	}

	s.roster, err = d.askRoster(ctx, s, health)
	if err != nil {
		return fmt.Sprintf("%v (%s at %s)", err, s.Worker, s.endpoint.RouteURL(routerRoute))
	}
	if s.roster == nil {
		return ""
	}
	return d.shortfall(ctx, s)
}

// checkWorker asks a worker itself. listed is a frontend's roster, or nil. Not every listed worker has a /health
// that turns 200: that of Dynamo's may stay 503, and a router's may speak only gRPC.
func (d *deployment) checkWorker(ctx context.Context, s *server, listed *roster) (problem string) {
	counted := listed != nil && !listed.ofWorker && !s.Unlisted
	if s.Follower || (counted && listed.fromDynamo) {
		return ""
	}

	_, err := d.health(ctx, s)
	status, _ := errors.AsType[fetch.StatusError](err)
	if err == nil || (counted && status < http.StatusInternalServerError) {
		return ""
	}
	return s.unhealthy(err)
}
