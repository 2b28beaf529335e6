// Package ready waits until a deployment can serve: its frontends answer, and have every worker of the plan.
package ready

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"srtscope/internal/fetch"
	"srtscope/schema"
)

const (
	askEvery = 500 * time.Millisecond

	// What is missing is logged when it changes, within these bounds.
	logAtMostEvery  = 2 * time.Second
	logAtLeastEvery = time.Minute

	maxListed = 8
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

		since := time.Since(loggedAt)
		if since >= logAtLeastEvery || (missing != logged && since >= logAtMostEvery) {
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
		return fmt.Sprintf("%s; and %d more", strings.Join(problems[:maxListed], "; "), len(problems)-maxListed)
	}
	return strings.Join(problems, "; ")
}
