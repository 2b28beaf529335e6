package dcgm

import (
	"fmt"
	"path/filepath"
	"slices"

	"srtscope/dcgm/audit"
	"srtscope/internal/powerwindow"
	"srtscope/internal/window"
	"srtscope/schema"
)

// Ending says how the run ended.
type Ending struct {
	Interrupted bool // by a signal, before the benchmark had ended
	ClientAlive bool // the benchmark outlived that signal
}

// Finish audits the package and makes its manifest final. No Observe may follow.
func (c *Collector) Finish(end Ending) (*audit.Report, error) {
	c.late.Stop()
	ours, closeErr := c.writer.close()
	defer c.writer.unlock()

	c.conclude(end, closeErr)
	if !ours {
		return nil, fmt.Errorf("%s was moved or removed during the run, and could not be made again, so it has no final manifest", c.writer.dir)
	}

	if c.opts.Sidecar != "" {
		if err := powerwindow.Withdraw(filepath.Join(c.writer.dir, schema.WindowsDir), c.opts.Sidecar); err != nil {
			c.writer.warn("power withdraw", "another sidecar's running window stays in the power package: "+err.Error())
		}
	}

	m := c.snapshot()
	report := audit.Seal(c.writer.dir, c.opts.LogDir, &m)
	return report, c.writer.writeManifest(m)
}

// conclude sets the final status, and the reasons for it.
func (c *Collector) conclude(end Ending, closeErr error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := &c.manifest

	stoppedUnix := max(m.StartedUnix, schema.Unix(c.opts.WallClock()))
	for _, n := range c.nodes {
		stoppedUnix = max(stoppedUnix, n.lastUnix)
		if n.unresolved {
			c.note(schema.EndpointResolutionFailed, n.host+" never resolved")
		}
	}
	m.StoppedUnix = &stoppedUnix

	m.Status = schema.StatusComplete
	incomplete := func(code, message string) {
		m.Status = schema.StatusIncomplete
		c.note(code, message)
	}
	switch {
	case closeErr != nil:
		incomplete(schema.CollectorException, closeErr.Error())
	case end.Interrupted:
		incomplete(schema.CollectorInterrupted, "a signal ended the run")
	case m.Required && (!c.isReady() || slices.Contains(m.ReasonCodes, schema.ExporterStartupTimeout)):
		m.Status = schema.StatusFailed
		c.noteLate()
	}
	if end.ClientAlive {
		incomplete(schema.ChildReapTimeout, "the command had not ended")
	}
}

// InterruptWindows marks the windows in dir that are still running. Their client must be dead.
func InterruptWindows(dir, reason string) error {
	return powerwindow.Interrupt(dir, reason, func(*window.Record) bool { return true })
}
