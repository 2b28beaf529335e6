// Package fetch gets bodies from the servers under test, within limits on time, memory and
// file descriptors. Its errors say what to do, and never hold a credential.
package fetch

import (
	"cmp"
	"net/http"
	"time"

	"srtscope/internal/budget"
)

// defaultMemory keeps the whole sidecar under 350 MB.
const defaultMemory = 256 << 20

// Options configures a Client.
type Options struct {
	Timeout      time.Duration
	PowerTimeout time.Duration // for GPU exporters
	MaxBody      int64
	MaxQueue     int64
	// MaxMemory is for all bodies together. 0 means 256 MiB, or room for MaxQueue or two of MaxBody if that is more.
	MaxMemory int64
	APIKey    string            // for every target but the GPU exporters
	Transport http.RoundTripper // nil for the network
}

// Client is what the endpoints of a run share.
type Client struct {
	opts       Options
	memory     *budget.Budget
	allowances allowances
}

// NewClient returns a Client. Close should follow.
func NewClient(opts Options) *Client {
	memory := cmp.Or(opts.MaxMemory, max(defaultMemory, opts.MaxQueue, 2*opts.MaxBody))
	return &Client{
		opts:       opts,
		memory:     budget.New(budget.Affordable(memory)),
		allowances: allowances{maxBody: opts.MaxBody},
	}
}

// Close gives back the memory that no body holds.
func (c *Client) Close() { c.memory.Close() }
