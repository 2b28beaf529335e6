package sidecar

import (
	"context"
	"errors"
	"fmt"

	"srtscope/internal/fetch"
	"srtscope/internal/ready"
	"srtscope/scraper"
)

// waitReady waits until the deployment can serve.
func waitReady(opts Options) error {
	if opts.Plan.PublicURL == "" && len(opts.Plan.Servers()) == 0 {
		return errors.Join(errors.New("--wait-ready has no server to wait for"), opts.PlanErr)
	}
	opts.Logger.Info("waiting for every server to be ready", "limit", opts.WaitReady)

	client := newClient(opts.Scraper)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), opts.WaitReady)
	defer cancel()

	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = ready.Wait(ctx, ready.Options{Plan: opts.Plan, Client: client, KeyMissing: opts.KeyErr != nil, Logger: opts.Logger})
	}()
	signal := await(opts.Command.Signals, done, nil)
	cancel()
	<-done

	switch {
	case signal != nil:
		return &SignalError{signal, "while waiting for the server"}
	case err != nil:
		return fmt.Errorf("the deployment was not ready within --wait-ready %s: %w", opts.WaitReady, err)
	}
	return nil
}

// newClient is for the requests that come before, or without, a capture.
func newClient(opts scraper.Options) *fetch.Client {
	return fetch.NewClient(fetch.Options{
		Timeout:      opts.Timeout,
		PowerTimeout: opts.PowerTimeout,
		MaxBody:      opts.MaxBody,
		MaxMemory:    opts.MaxMemory,
		APIKey:       opts.APIKey,
		Transport:    opts.Transport,
	})
}
