// Package dcgm writes the power package: the collector turns exporters' answers
// into samples.csv and a manifest, and a Window marks the time of one
// concurrency. It does no polling of its own.
package dcgm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"srtscope/dcgm/internal/exporter"
	"srtscope/internal/engine"
	"srtscope/schema"
)

// Interval is the time between two readings of a GPU, whatever the scrape interval is.
const Interval = time.Second

// Options configures a Collector.
type Options struct {
	LogDir   string
	Plan     schema.Plan
	Port     int
	Timeout  time.Duration
	Wait     time.Duration // for one tick that sees every GPU
	Required bool

	Program   schema.Program
	JobID     string
	WallClock func() int64 // epoch nanoseconds
	// Warn logs a warning; those with the same key are repeats.
	Warn func(key, message string)

	// GPUsChanged, if set, is called when an exporter has changed what Collector.GPUs returns. It must not wait.
	GPUsChanged func()

	// Sidecar, if set, is the id of the collector's sidecar. The running windows of other sidecars are left out of the package.
	Sidecar string
}

// Answer is the outcome of one request to an exporter.
type Answer struct {
	Node      int // its index in Targets
	Tick      int64
	ArrivedNS int64
	Duration  time.Duration
	Body      []byte
	Err       error
}

// Collector keeps one power package.
type Collector struct {
	opts   Options
	nodes  []*node
	writer *writer
	ready  chan struct{}
	late   *time.Timer

	mu       sync.Mutex
	gpus     []schema.GPU // the plan's, which the nodes point into
	manifest schema.Manifest
	complete map[int64]int // by recent tick, the nodes that gave all their GPUs; nil once ready

	provenance provenance
}

type node struct {
	*plannedNode
	lastUnix   float64
	unresolved bool // its name has never resolved
	answered   bool
}

// Start creates the package in the log directory, which ClearWay must have cleared.
func Start(opts Options) (*Collector, error) {
	c := &Collector{opts: opts, ready: make(chan struct{}), manifest: newManifest(opts), complete: map[int64]int{}}
	c.gpus = slices.Clone(opts.Plan.GPUs)
	for _, planned := range plannedNodes(c.gpus, opts.Plan.JobGPUs) {
		c.nodes = append(c.nodes, &node{plannedNode: planned, lastUnix: c.manifest.StartedUnix})
	}

	var err error
	c.writer, err = startWriter(opts.LogDir, c.snapshot, opts.Warn)
	if err != nil {
		return nil, err
	}

	c.late = time.AfterFunc(opts.Wait, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.noteLate()
	})
	return c, nil
}

// Targets returns the exporters to poll.
func (c *Collector) Targets() (targets []schema.Target) {
	for _, n := range c.nodes {
		targets = append(targets, n.target(c.opts.Port))
	}
	return targets
}

// GPUs returns those of the plan, with the indexes that their exporters have given them so far.
func (c *Collector) GPUs() []schema.GPU {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.gpus)
}

// Ready is closed once one tick has seen every expected GPU.
func (c *Collector) Ready() <-chan struct{} { return c.ready }

// Observe takes one answer. It does not wait for the disk.
func (c *Collector) Observe(a Answer) {
	n := c.nodes[a.Node]
	var body exporter.Body
	if a.Err == nil {
		body = c.read(n, a.Body)
	}
	for _, d := range slices.Concat(body.Dropped, body.Caveats) {
		c.opts.Warn(n.host+d.Code, fmt.Sprintf("%s: %s (%s)", n.host, d.Message, d.Code))
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.noteRequest(a)
	if a.Err != nil {
		c.noteFailure(n, a.Err)
		return
	}

	n.answered = true
	n.unresolved = false
	c.noteSource(n.host, body)
	for _, d := range body.Dropped {
		c.note(d.Code, n.host+": "+d.Message)
	}
	c.store(n, a, body)
}

// store queues the readings of an answer, dated to the middle of its request. It needs c.mu.
func (c *Collector) store(n *node, a Answer, body exporter.Body) {
	// After the clock steps back, readings wait until it has caught up: times must increase.
	unix := schema.Unix(a.ArrivedNS - int64(a.Duration/2))
	inOrder := unix > n.lastUnix || (unix == n.lastUnix && a.Tick == 0)
	if !inOrder {
		return
	}

	n.lastUnix = unix
	c.writer.add(rows(n.host, a.Tick, unix, body.Readings))
	if body.Covered() == len(n.indexes) && len(n.sought) == 0 {
		c.noteComplete(a.Tick)
	}
}

// read returns the readings of a node's planned GPUs, and first looks for those whose indexes are not yet certain.
func (c *Collector) read(n *node, text []byte) exporter.Body {
	parsed := exporter.Parse(text)
	if n.isSettled() {
		return parsed.Select(n.indexes)
	}

	listed := parsed.List()
	caveats := c.locate(n, listed, parsed.Source)

	body := parsed.Select(n.indexes)
	body.Caveats = append(body.Caveats, caveats...)
	body.Dropped = append(n.unlocated(listed), body.Dropped...)
	return body
}

// locate finds a node's GPUs in its exporter's list. If an index changes, the manifest and the plan follow.
func (c *Collector) locate(n *node, listed []exporter.GPU, source string) (caveats []schema.Detail) {
	c.mu.Lock()
	changed, caveats := n.locate(listed, source)
	if changed {
		c.manifest.ExpectedDevices = n.replaceDevices(c.manifest.ExpectedDevices)
		c.writer.manifestChanged()
	}
	c.mu.Unlock()

	if changed && c.opts.GPUsChanged != nil {
		c.opts.GPUsChanged()
	}
	return caveats
}

// rows has the columns of schema.SamplesHeader(1).
func rows(host string, tick int64, unix float64, readings []exporter.Reading) (rows [][]string) {
	for _, r := range readings {
		rows = append(rows, []string{
			"1",
			strconv.FormatFloat(unix, 'f', -1, 64),
			strconv.FormatInt(tick, 10),
			host,
			strconv.Itoa(r.Index),
			cmp.Or(r.UUID, engine.IdentityBySlot(host, r.Index)),
			strconv.FormatFloat(r.Watts, 'f', -1, 64),
		})
	}
	return rows
}

// noteComplete counts a node that gave all its GPUs. It needs c.mu, as does isReady.
func (c *Collector) noteComplete(tick int64) {
	const longestRequest = 100 // ticks
	if c.isReady() {
		return
	}

	delete(c.complete, tick-longestRequest)
	c.complete[tick]++
	if c.complete[tick] < len(c.nodes) {
		return
	}

	c.complete = nil
	c.manifest.Status = schema.StatusRunning
	c.writer.manifestChanged()
	close(c.ready)
}

func (c *Collector) isReady() bool { return c.complete == nil }
