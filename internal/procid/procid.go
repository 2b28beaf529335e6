// Package procid reads what /proc says of a process, and identifies one, so that another can later tell whether it still runs.
package procid

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"srtscope/schema"
)

// State is what is known of a process.
type State int

// The states.
const (
	Unknown State = iota // it is, or was, out of this process's sight
	Alive
	Gone
)

// Self returns the identity of this process, or nil if /proc does not give it.
func Self() *schema.Process {
	bootID, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	own, statErr := ReadStat("self")
	// A /proc that was mounted for another namespace numbers processes differently.
	if errors.Join(bootErr, namespaceErr, statErr) != nil || own.PID != os.Getpid() {
		return nil
	}

	return &schema.Process{
		PID:          own.PID,
		StartTicks:   own.StartTicks,
		BootID:       strings.TrimSpace(string(bootID)),
		PIDNamespace: namespace,
	}
}

// Check tells what has become of a process, which may be nil.
func Check(p *schema.Process) State {
	self := Self()
	if p == nil || self == nil || p.PID <= 0 || p.BootID != self.BootID || p.PIDNamespace != self.PIDNamespace {
		return Unknown
	}

	now, err := ReadStat(strconv.Itoa(p.PID))
	if err != nil {
		// /proc may hide the processes of other users. Signal 0 only asks whether one exists.
		if errors.Is(syscall.Kill(p.PID, 0), syscall.ESRCH) {
			return Gone
		}
		return Unknown
	}

	if now.StartTicks != p.StartTicks || now.IsZombie {
		return Gone
	}
	return Alive
}
