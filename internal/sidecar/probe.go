package sidecar

import (
	"context"

	"golang.org/x/sync/errgroup"

	"srtscope/internal/engine"
	"srtscope/internal/fetch"
	"srtscope/schema"
	"srtscope/scraper"
)

const parallelProbes = 256

// Probe is what one scrape of a target showed.
type Probe struct {
	URL     string // with the path that was found
	Up      bool
	Problem string // and its remedy; "" if there is none
	Survey  engine.Survey
}

// ProbeAll scrapes each target once, within one budget of memory, and stores nothing.
func ProbeAll(ctx context.Context, targets []schema.Target, opts scraper.Options) []Probe {
	client := newClient(opts)
	defer client.Close()

	probes := make([]Probe, len(targets))
	var group errgroup.Group
	group.SetLimit(min(parallelProbes, fetch.RequestsWithin(fetch.SpareConnections())))
	for i, t := range targets {
		group.Go(func() error {
			probes[i] = probe(ctx, client, t)
			return nil
		})
	}
	_ = group.Wait() // failures are in the list
	return probes
}

func probe(ctx context.Context, client *fetch.Client, t schema.Target) Probe {
	endpoint, err := client.NewEndpoint(t)
	if err != nil {
		return Probe{URL: t.URL, Problem: err.Error()}
	}
	defer endpoint.Close()

	answer, err := endpoint.Metrics(ctx)
	scrape := scraper.Scrape{Err: err}
	if err == nil {
		defer answer.Release()
		scrape.Body = answer.Bytes()
	}
	problem, survey := diagnose(t, scrape)
	return Probe{URL: endpoint.URL(), Up: err == nil, Problem: problem, Survey: survey}
}
