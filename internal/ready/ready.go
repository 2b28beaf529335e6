// Package ready waits until a deployment can serve: its frontends answer, and have every worker of the plan.
package ready

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"srtscope/internal/fetch"
	"srtscope/schema"
)

const (
	askEvery = 500 * time.Millisecond
	// What is missing is logged when it changes, though not more often than the first of these, and at least as often as the second.
	logAtMostEvery  = 2 * time.Second
	logAtLeastEvery = time.Minute

	maxListed   = 8
	maxRequests = 128 // at once
)

// Options configures Wait.
type Options struct {
	Plan   schema.Plan
	Client *fetch.Client
	// KeyMissing means that the API key could not be read. A server that asks for one then counts as ready.
	KeyMissing bool
	Logger     *slog.Logger
}

// Wait returns nil once the deployment is ready. If ctx ends first, the error says what was still missing.
func Wait(ctx context.Context, opts Options) error {
	d, err := newDeployment(opts)
	if err != nil {
		return err
	}

	var missing, logged string
	var loggedAt time.Time
	for {
		problems := d.check(ctx)
		if len(problems) == 0 {
			return nil
		}
		if !hasEnded(ctx) || missing == "" { // a request that was cut off says less than the one before
			missing = list(problems)
		}

		if since := time.Since(loggedAt); since >= logAtLeastEvery || (missing != logged && since >= logAtMostEvery) {
			opts.Logger.Info("not ready yet: " + missing)
			logged = missing
			loggedAt = time.Now()
		}

		select {
		case <-ctx.Done():
			return errors.New(missing)
		case <-time.After(askEvery):
		}
	}
}

// hasEnded looks at the clock too, since a dial may give up at the deadline before the context does.
func hasEnded(ctx context.Context) bool {
	deadline, hasDeadline := ctx.Deadline()
	return ctx.Err() != nil || (hasDeadline && !time.Now().Before(deadline))
}

func list(problems []string) string {
	if len(problems) > maxListed {
		problems = append(problems[:maxListed:maxListed], fmt.Sprintf("and %d more", len(problems)-maxListed))
	}
	return strings.Join(problems, "; ")
}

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
	return append(problems, askAll(d.workers, func(s *server) string { return d.checkWorker(ctx, s, listed) })...)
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
