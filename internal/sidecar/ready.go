package sidecar

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"srtscope/schema"
	"srtscope/scraper"
)

// waitReady waits until the public endpoint is healthy.
func waitReady(opts Options) error {
	public, err := publicEndpoint(opts.Plan)
	if err != nil {
		return errors.Join(err, opts.PlanErr)
	}
	opts.Logger.Info("waiting for /health to answer 200", "server", public.URL, "limit", opts.WaitReady)
	ctx, cancel := context.WithTimeout(context.Background(), opts.WaitReady)
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = scraper.AwaitHealth(ctx, public, opts.Scraper)
	}()
	signal := await(opts.Command.Signals, done, nil)
	cancel()
	<-done
	switch {
	case signal != nil:
		return &SignalError{signal, "while waiting for the server"}
	case err != nil:
		return fmt.Errorf("/health of %s did not answer 200 within --wait-ready %s: %w", public.URL, opts.WaitReady, err)
	}
	return nil
}

// publicEndpoint is the plan's own, else the first frontend, else the first target.
func publicEndpoint(plan schema.Plan) (schema.Target, error) {
	switch {
	case plan.PublicURL != "":
		return schema.Target{URL: plan.PublicURL}, nil
	case len(plan.Targets) == 0:
		return schema.Target{}, errors.New("--wait-ready has no server to wait for")
	}
	frontend := slices.IndexFunc(plan.Targets, func(t schema.Target) bool { return t.Role == schema.RoleFrontend })
	return plan.Targets[max(frontend, 0)], nil
}
