package sidecar

import (
	"path/filepath"

	"srtscope/internal/lockfile"
	"srtscope/internal/procid"
	"srtscope/internal/window"
)

// endedWithCommand reports whether the client of a running window is certainly dead, now that nothing
// of this sidecar's command is left. record is nil if the client wrote the window itself.
func (p power) endedWithCommand(record *window.Record) bool {
	if record == nil {
		return isOnlySidecar(p.logDir)
	}

	if record.Sidecar != "" && record.Sidecar != p.sidecarID { // the end of this run is not why it ended
		return false
	}
	if state := procid.Check(record.Process); state != procid.Unknown {
		return state == procid.Gone
	}
	return record.Sidecar != "" // else ssh or a container has dropped our variables, and may have let its command live
}

// isOnlySidecar reports whether every other sidecar of the log directory
// that may have a command has finished, or is known to be dead.
func isOnlySidecar(logDir string) bool {
	names, err := captureNames(logDir)
	if err != nil {
		return false
	}

	own := procid.Self()
	for _, name := range names {
		c, err := readCapture(filepath.Join(logDir, name))
		if err != nil {
			continue // its sidecar has not started a command
		}
		if c.Shard != "" && !c.LeadsShards {
			continue // it takes no command
		}

		isOwn := own != nil && c.Process != nil && *c.Process == *own
		isDead := procid.Check(c.Process) == procid.Gone || lockfile.IsOfEarlierRestart(c.JobID, c.RestartCount)
		if !isOwn && !isDead && c.StoppedNS == nil {
			return false
		}
	}
	return true
}
