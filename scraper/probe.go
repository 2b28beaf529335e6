package scraper

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"srtscope/schema"
	"srtscope/scraper/internal/fetch"
)

const healthInterval = 500 * time.Millisecond

// Probe scrapes t once, and stores nothing. Of opts it uses Timeout, MaxBody and Transport.
func Probe(ctx context.Context, t schema.Target, opts Options) Scrape {
	client := fetch.NewClient(opts.Transport)
	defer client.CloseIdleConnections()
	endpoint, err := fetch.NewEndpoint(client, t, opts.MaxBody)
	if err != nil {
		return Scrape{URL: t.URL, Err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	var body bytes.Buffer
	began := time.Now()
	_, err = endpoint.Get(ctx, &body)
	return Scrape{URL: endpoint.URL(), Duration: time.Since(began), Body: body.Bytes(), Err: explain(ctx, err, opts.Timeout, "--timeout")}
}

// AwaitHealth asks /health on the server of t until it answers 200. If ctx ends
// first, it returns the last failure.
func AwaitHealth(ctx context.Context, t schema.Target, opts Options) error {
	client := fetch.NewClient(opts.Transport)
	defer client.CloseIdleConnections()
	endpoint, err := fetch.NewEndpoint(client, t, opts.MaxBody)
	if err != nil {
		return err
	}
	for last := error(nil); ; {
		attempt, cancel := context.WithTimeout(ctx, opts.Timeout)
		err := endpoint.Health(attempt)
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return cmp.Or(last, err)
		case <-time.After(healthInterval):
		}
	}
}
