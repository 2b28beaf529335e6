package journal

import (
	"fmt"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Disk is a log directory and the limits that its journals share. Past them,
// bodies are refused, so that the benchmark can still write its results.
type Disk struct {
	Dir      string
	MinFree  int64
	MaxBytes int64 // 0 for no limit
	Warnf    func(format string, args ...any)

	written atomic.Int64
}

// Written returns the bytes stored so far.
func (d *Disk) Written() int64 { return d.written.Load() }

func (d *Disk) checkSize(more int) error {
	if d.Written()+int64(more) > d.MaxBytes {
		return fmt.Errorf("the capture has reached --max-bytes (%d)", d.MaxBytes)
	}
	return nil
}

func (d *Disk) checkFree() error {
	var stat unix.Statfs_t
	// Some network file systems give no figures; the write itself then decides.
	known := unix.Statfs(d.Dir, &stat) == nil && stat.Blocks > 0
	if known && float64(stat.Bavail)*float64(stat.Bsize) < float64(d.MinFree) {
		return fmt.Errorf("%s has less free space than --min-free (%d bytes)", d.Dir, d.MinFree)
	}
	return nil
}
