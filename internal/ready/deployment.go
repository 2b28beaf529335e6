package ready

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"srtscope/internal/fetch"
	"srtscope/schema"
)

// maxRequests are under way at once.
const maxRequests = 128

// deployment is the servers that are waited for.
type deployment struct {
	plan       schema.Plan
	keyMissing bool
	logger     *slog.Logger
	entrances  []*server // where clients connect, and the frontends behind that
	workers    []*server

	mu sync.Mutex // for asking a worker its engine, which every entrance may want to
}

func newDeployment(opts Options) (*deployment, error) {
	d := &deployment{plan: opts.Plan, keyMissing: opts.KeyMissing, logger: opts.Logger}
	targets := opts.Plan.Servers()
	if opts.Plan.PublicURL != "" {
		public := schema.Target{URL: opts.Plan.PublicURL, Role: schema.RoleFrontend, Worker: "the public endpoint"}
		targets = slices.Concat([]schema.Target{public}, targets)
	}

	seen := map[string]bool{}
	for _, t := range targets {
		if t.MetricsOnly {
			continue
		}
		s, err := newServer(opts.Client, t)
		if err != nil {
			return nil, err
		}

		_, query, _ := strings.Cut(t.URL, "?") // a proxy may choose the server by it
		address := s.healthURL() + "?" + query
		if seen[address] {
			continue
		}
		seen[address] = true

		if t.Role == schema.RoleFrontend {
			d.entrances = append(d.entrances, s)
		} else {
			d.workers = append(d.workers, s)
		}
	}

	if len(d.entrances) == 0 {
		if len(d.workers) == 0 {
			return nil, errors.New("there is no server to wait for")
		}
		d.entrances = d.workers[:1]
		d.workers = d.workers[1:]
	}
	d.entrances[0].public = true
	return d, nil
}

// check asks each server that is not yet ready, and returns what is missing.
func (d *deployment) check(ctx context.Context) []string {
	problems := askAll(d.entrances, func(s *server) string { return d.checkEntrance(ctx, s) })

	var listed *roster
	for _, s := range d.entrances {
		listed = cmp.Or(listed, s.roster)
	}
	workerProblems := askAll(d.workers, func(s *server) string { return d.checkWorker(ctx, s, listed) })
	return append(problems, workerProblems...)
}

func askAll(servers []*server, ask func(*server) (problem string)) []string {
	problems := make([]string, len(servers))
	var group errgroup.Group
	group.SetLimit(min(maxRequests, fetch.RequestsWithin(fetch.SpareConnections())))
	for i, s := range servers {
		if !s.ready {
			group.Go(func() error {
				problems[i] = ask(s)
				s.ready = problems[i] == ""
				return nil
			})
		}
	}
	_ = group.Wait() // failures are among the problems
	return slices.DeleteFunc(problems, func(problem string) bool { return problem == "" })
}
