package sidecar

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"srtscope/dcgm"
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
	probes := make([]Probe, len(targets))
	scrapeOnce(ctx, targets, opts, func(s scraper.Scrape) {
		problem, survey := diagnose(targets[s.Target], s)
		probes[s.Target] = Probe{URL: s.URL, Up: s.Err == nil, Problem: problem, Survey: survey}
	})
	return probes
}

// ProbeGPUs asks the exporters for the plan's GPUs. While one cannot be measured it asks again, for up to power.Wait.
func ProbeGPUs(ctx context.Context, plan schema.Plan, power Power, opts scraper.Options) *dcgm.Probe {
	deadline := time.Now().Add(power.Wait)
	for {
		probe := dcgm.NewProbe(plan, power.portFor(plan))
		scrapeOnce(ctx, probe.Targets(), opts, func(s scraper.Scrape) {
			probe.Observe(dcgm.Answer{Node: s.Target, Body: s.Body, Err: s.Err})
		})
		if probe.FoundAll() || time.Until(deadline) <= 0 {
			return probe
		}

		select {
		case <-ctx.Done():
			return probe
		case <-time.After(min(dcgm.Interval, time.Until(deadline))):
		}
	}
}

// scrapeOnce calls observe from several goroutines. A body lives until observe returns.
func scrapeOnce(ctx context.Context, targets []schema.Target, opts scraper.Options, observe func(scraper.Scrape)) {
	client := newClient(opts)
	defer client.Close()

	var group errgroup.Group
	group.SetLimit(min(parallelProbes, fetch.RequestsWithin(fetch.SpareConnections())))
	for i, t := range targets {
		group.Go(func() error {
			endpoint, err := client.NewEndpoint(t)
			if err != nil {
				observe(scraper.Scrape{Target: i, URL: t.URL, Err: err})
				return nil
			}
			defer endpoint.Close()

			answer, err := endpoint.Metrics(ctx)
			scrape := scraper.Scrape{Target: i, URL: endpoint.URL(), Err: err}
			if err == nil {
				defer answer.Release()
				scrape.Body = answer.Bytes()
			}
			observe(scrape)
			return nil
		})
	}
	_ = group.Wait() // failures go to observe
}
