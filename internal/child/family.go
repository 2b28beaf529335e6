package child

import (
	"os"
	"strconv"
	"syscall"

	"srtscope/internal/procid"
)

// family is the command, and the processes that it started. Signalling fails only for one that has just ended.
type family struct {
	leader int
	// sharesGroup means that it was started in our process group, which has others too: perhaps our shell.
	sharesGroup bool
}

// hasLeftOurGroup reports whether the command has made a group of its own, as timeout does. The terminal's signals then miss it.
func (f family) hasLeftOurGroup() bool {
	group, err := syscall.Getpgid(f.leader)
	return f.sharesGroup && err == nil && group != syscall.Getpgrp()
}

// signalGroupThatLeft makes up for a signal to our group. Under env, the command would have led that.
func (f family) signalGroupThatLeft(signal syscall.Signal) {
	if f.hasLeftOurGroup() {
		_ = syscall.Kill(-f.leader, signal)
	}
}

// signal sends a signal that ends a run to all of the family in the command's group, and any other to the command alone.
func (f family) signal(signal syscall.Signal) {
	switch {
	case !Ends(signal):
		_ = syscall.Kill(f.leader, signal)
	case !f.sharesGroup || f.hasLeftOurGroup():
		_ = syscall.Kill(-f.leader, signal)
	default:
		for _, pid := range withDescendants(f.leader, isInOurGroup) {
			_ = syscall.Kill(pid, signal)
		}
	}
}

// kill reaches the descendants of the command in any group, and the orphans in a group that it leads.
func (f family) kill() {
	for _, pid := range withDescendants(f.leader, func(procid.Stat) bool { return true }) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	_ = syscall.Kill(-f.leader, syscall.SIGKILL)
}

// gone reports whether nothing is left of a family whose leader has been waited for, and whose orphans we adopt.
func (f family) gone() bool {
	for reaped := 1; reaped > 0; {
		reaped, _ = syscall.Wait4(-f.leader, nil, syscall.WNOHANG, nil)
	}
	if syscall.Kill(-f.leader, 0) == nil {
		return false
	}
	return !f.sharesGroup || len(withDescendants(os.Getpid(), isInOurGroup)) == 1
}

func isInOurGroup(p procid.Stat) bool { return p.Group == syscall.Getpgrp() }

// withDescendants lists a process, and the live ones that descend from it through wanted ones.
func withDescendants(ancestor int, wanted func(procid.Stat) bool) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc") // without it no group is shared
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p, err := procid.ReadStat(entry.Name()); err == nil && !p.IsZombie && wanted(p) {
			children[p.Parent] = append(children[p.Parent], pid)
		}
	}

	all := []int{ancestor}
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i]]...)
	}
	return all
}
