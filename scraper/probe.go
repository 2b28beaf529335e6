package scraper

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"srtscope/internal/fetch"
	"srtscope/schema"
)

const healthInterval = 500 * time.Millisecond

// Probe scrapes t once, and stores nothing. Of opts it uses Timeout, MaxBody, MaxMemory, APIKey and Transport.
func Probe(ctx context.Context, t schema.Target, opts Options) Scrape {
	opts.PowerTimeout = opts.Timeout
	client := fetch.NewClient(opts.forRequests())
	defer client.Close()
	endpoint, err := client.NewEndpoint(t)
	if err != nil {
		return Scrape{URL: t.URL, Err: err}
	}
	defer endpoint.Close()

	began := time.Now()
	answer, err := endpoint.Metrics(ctx)
	scrape := Scrape{URL: endpoint.URL(), Duration: time.Since(began), Err: err}
	if err == nil {
		scrape.Body = bytes.Clone(answer.Bytes())
		answer.Release()
	}
	return scrape
}

// AwaitHealth asks /health on the server of t until it answers 200. If ctx ends
// first, it returns the last failure. A frontend may answer so before it has any worker.
func AwaitHealth(ctx context.Context, t schema.Target, opts Options) error {
	client := fetch.NewClient(opts.forRequests())
	defer client.Close()
	endpoint, err := client.NewEndpoint(t)
	if err != nil {
		return err
	}
	defer endpoint.Close()

	var last error
	for {
		_, err := endpoint.Health(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			last = err
		}

		select {
		case <-ctx.Done():
			return cmp.Or(last, ctx.Err())
		case <-time.After(healthInterval):
		}
	}
}
