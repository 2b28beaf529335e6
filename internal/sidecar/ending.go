package sidecar

import "time"

// ending is how a run ends.
type ending struct {
	reason   string
	deadline time.Time // for the files, if SLURM's SIGKILL is on its way
	status   *int      // the command's, if it has ended

	interrupted bool // a signal cut the command short
	clientDead  bool // nothing of the command is left
}

// failedSetUp ends a part that was started before another failed to.
var failedSetUp = ending{reason: "the set-up failed", interrupted: true, clientDead: true}

func (e ending) hurried() bool { return !e.deadline.IsZero() }

func (e ending) scrapesPatience() time.Duration {
	if e.hurried() {
		return hurriedLastScrapes
	}
	return lastScrapes
}

func (e ending) filesPatience() time.Duration {
	if e.hurried() {
		return min(lastWrites, time.Until(e.deadline))
	}
	return lastWrites
}

func (e ending) auditPatience(rows int64) time.Duration {
	if e.hurried() {
		return time.Until(e.deadline)
	}
	return lastWrites + time.Duration(rows)*auditPerRow
}
