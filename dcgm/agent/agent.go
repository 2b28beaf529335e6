// Package agent reads the GPUs of one node, and serves their readings under
// dcgm-exporter's names. It is the only package that needs cgo.
//
// A call into a GPU library can hang for good and cannot be cancelled. So each
// GPU is read on a goroutine of its own, answers come from the last readings,
// and no wait for a library is without a bound. With NVML that isolates a GPU
// that hangs. DCGM samples them all on one thread of its own, so there it stops all.
package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"srtscope/dcgm/agent/internal/source"
	"srtscope/internal/engine"
	"srtscope/internal/patient"
)

// Auto is the source that tries DCGM, then NVML.
const Auto = "auto"

const (
	// openPatience allows for a node of eight GPUs without persistence mode.
	openPatience  = 20 * time.Second
	closePatience = 2 * time.Second
)

// Options configures the agent.
type Options struct {
	Source     string // Auto, "dcgm" or "nvml"
	HostEngine string // HOST:PORT or a socket's path; "" for an embedded one
	Interval   time.Duration
	Linger     time.Duration // how long it may go on after its context has ended, while a client is connected
	Logger     *slog.Logger
}

// node is an open source, and the GPUs that it has identified so far.
type node struct {
	source.Source
	name string
	opts Options

	stop      context.CancelFunc
	following sync.WaitGroup

	mu               sync.Mutex
	gpus             []*gpu // by index, once started
	started          bool
	numberingWarning string // the last one
}

// open returns the first source that can read a GPU, else the first that lists one, which it keeps trying.
func open(opts Options) (*node, error) {
	var errs []error
	var waiting *node
	for _, name := range []string{engine.SourceDCGM, engine.SourceNVML} {
		if opts.Source != Auto && opts.Source != name {
			continue
		}

		n, err := openSource(name, opts)
		switch {
		case err != nil:
			errs = append(errs, err)
		case len(n.identified()) > 0:
			if waiting != nil {
				waiting.close()
				errs = append(errs, errNoGPU(waiting.name))
			}
			return n.announce(errs), nil
		case waiting == nil:
			waiting = n
		default:
			n.close()
		}
	}

	if waiting != nil {
		return waiting.announce(errs), nil
	}
	return nil, fmt.Errorf("cannot read the GPUs:\n%w", errors.Join(errs...))
}

func errNoGPU(name string) error {
	return fmt.Errorf("%s sees no GPU that it can read: under SLURM, give this step the node's GPUs", name)
}

// announce logs which source is used, and why not DCGM.
func (n *node) announce(errs []error) *node {
	if n.name == engine.SourceNVML && len(errs) > 0 {
		n.opts.Logger.Warn("DCGM is not used, and the upstream validators refuse readings from NVML", "why", errs[0])
	}
	n.opts.Logger.Info("reading the GPUs", "source", n.name, "gpus", len(n.identified()), "driver", n.driver(), "interval", n.opts.Interval)
	return n
}

// driver returns its version, or "".
func (n *node) driver() string {
	if gpus := n.identified(); len(gpus) > 0 {
		return gpus[0].Driver
	}
	return ""
}

func openSource(name string, opts Options) (*node, error) {
	s, err := patient.Do(openPatience, func() (source.Source, error) {
		if name == engine.SourceDCGM {
			return source.OpenDCGM(opts.HostEngine, opts.Interval)
		}
		return source.OpenNVML()
	})
	if errors.Is(err, patient.ErrStalled) {
		return nil, fmt.Errorf("%s did not start within %s: check that nvidia-smi works on this node", name, openPatience)
	} else if err != nil {
		return nil, err
	}

	ctx, stop := context.WithCancel(context.Background())
	n := &node{Source: s, name: name, opts: opts, stop: stop}
	if len(s.IDs()) == 0 {
		n.close()
		return nil, errNoGPU(name)
	}
	n.start(ctx)
	n.awaitReadings()
	return n, nil
}

func (n *node) close() {
	n.stop()
	_ = patient.Run(closePatience, func() error { // the process ends either way
		n.following.Wait() // the library must not be unloaded under a call that hangs
		n.Close()
		return nil
	})
}
