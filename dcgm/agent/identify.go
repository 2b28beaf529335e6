package agent

import (
	"context"
	"errors"
	"slices"
	"time"

	"srtscope/dcgm/agent/internal/source"
)

const (
	identifyPatience = 5 * time.Second
	// retryEvery is how often a GPU that could not be identified is tried again.
	retryEvery = time.Second
)

var errNoAnswer = errors.New("the library does not answer")

// indexedGPU is a GPU with its index at one moment. A GPU that joins later may correct it.
type indexedGPU struct {
	*gpu
	index int
}

// identified returns the GPUs that have been identified so far, by index.
func (n *node) identified() (gpus []indexedGPU) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, g := range n.gpus {
		gpus = append(gpus, indexedGPU{g, g.index})
	}
	return gpus
}

// start follows each GPU on a goroutine of its own until ctx ends. It returns once all have been tried, or have had their time.
func (n *node) start(ctx context.Context) {
	waiting, cancel := context.WithTimeout(ctx, identifyPatience)
	defer cancel()

	var firstTries []chan error
	for _, id := range n.IDs() {
		firstTry := make(chan error, 1)
		firstTries = append(firstTries, firstTry)
		n.following.Go(func() {
			if g := n.identify(ctx, id, firstTry); g != nil {
				n.sample(ctx, g)
			}
		})
	}

	for i, id := range n.IDs() {
		if err := outcome(waiting, firstTries[i]); err != nil {
			n.opts.Logger.Warn("a GPU is left out until it can be read", "source", n.name, "id", id, "error", err)
		}
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	n.started = true
	n.renumber()
}

// outcome waits for that of a try. One that has arrived counts even if the wait is over.
func outcome(waiting context.Context, try <-chan error) error {
	select {
	case err := <-try:
		return err
	case <-waiting.Done():
		if len(try) > 0 {
			return <-try
		}
		return errNoAnswer
	}
}

// identify tries until it succeeds, or returns nil when ctx ends. A call that hangs is waited for, so that none pile up.
func (n *node) identify(ctx context.Context, id int, firstTry chan<- error) *gpu {
	for try := 0; ; try++ {
		var g *gpu
		identity, err := n.Identify(id)
		if err == nil {
			g = n.admit(id, identity)
		}
		if try == 0 {
			firstTry <- err
		}
		if g != nil {
			return g
		}

		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryEvery):
		}
	}
}

func (n *node) admit(id int, identity source.Identity) *gpu {
	g := &gpu{Identity: identity, id: id, since: time.Now(), firstRead: make(chan struct{}), reported: map[string]bool{}}

	n.mu.Lock()
	defer n.mu.Unlock()
	n.gpus = append(n.gpus, g)
	if n.started {
		n.renumber()
		n.opts.Logger.Info("a GPU that was left out can now be read", "gpu", g.index, "uuid", g.UUID)
	}
	return g
}

// renumber needs n.mu.
func (n *node) renumber() {
	if len(n.gpus) == 0 {
		return
	}

	warning := number(n.gpus, slices.Max(n.IDs())+1, nodeBusIDs(driverDir))
	if warning != "" && warning != n.numberingWarning {
		n.opts.Logger.Warn(warning)
	}
	n.numberingWarning = warning
	slices.SortFunc(n.gpus, func(a, b *gpu) int { return a.index - b.index })
}
