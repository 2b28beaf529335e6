package sidecar

import "time"

const (
	setupPatience      = 8 * time.Second
	firstRoundPatience = 3 * time.Second
	// lateSetupPatience is the last chance of a set-up that has stalled, when the run ends.
	lateSetupPatience = time.Second

	// After a signal, the command, the last scrapes and the files share the 10 s
	// that we promise. Without a command they have most of SLURM's 30 s.
	afterSignal      = 9500 * time.Millisecond
	afterSignalAlone = 25 * time.Second
	commandGrace     = 4 * time.Second

	// shardsEndPatience and afterSignal together fit into the 30 s that SLURM gives a cancelled job.
	shardsEndPatience = 20 * time.Second

	// giveWayPatience is a part of setupPatience. To give way, an attached run takes
	// followerLooksEvery and hurriedLastScrapes at most, and then the time of its audit.
	giveWayPatience = 6 * time.Second

	// How long the end of a run waits for each of its steps.
	lastScrapes        = 5 * time.Second
	hurriedLastScrapes = 2 * time.Second
	lastWrites         = 15 * time.Second
	auditPerRow        = 10 * time.Microsecond // several times what it takes
)
