package status

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// usualInterval and usualTimeout are the sidecar's defaults. They hold where the files tell no other.
	usualInterval = time.Second
	usualTimeout  = 5 * time.Second
	// longestWait bounds what a file may claim for either.
	longestWait = 24 * time.Hour

	// missedIntervals, a request's timeout and slack add up to the longest that a live sidecar is silent.
	missedIntervals = 3
	slack           = 5 * time.Second

	// rewriteEvery is how often a sidecar rewrites its capture.json.
	rewriteEvery = 30 * time.Second
	// nfsDelay is twice the time after which Linux sends what was written to a file that stays open.
	nfsDelay = time.Minute
)

func longestSilence(interval, timeout time.Duration) time.Duration {
	return missedIntervals*interval + timeout + slack
}

func delayOf(dir string) time.Duration {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) == nil && fs.Type == unix.NFS_SUPER_MAGIC {
		return nfsDelay
	}
	return 0
}

// between cannot overflow, whatever the timestamps.
func between(fromNS, toNS int64) time.Duration { return time.Unix(0, toNS).Sub(time.Unix(0, fromNS)) }

// boundedDuration turns seconds from a file into a time from 0 to longestWait.
func boundedDuration(seconds float64) time.Duration {
	return time.Duration(min(max(seconds, 0), longestWait.Seconds()) * 1e9)
}

func shown(d time.Duration) string { return d.Round(time.Second).String() }

// settled moves a time that lies ahead, because the clock has since gone back, to where the clock now has it.
func (l *look) settled(ns int64) int64 {
	latest := l.latestSidecar()
	endNS := l.nowNS
	if latest.StoppedNS != nil {
		endNS = *latest.StoppedNS
	}
	for _, step := range latest.ClockSteps {
		// The step fell somewhere in the second after BeforeNS.
		if step.StepS < 0 && between(endNS, ns) > time.Second && between(step.BeforeNS, ns) <= time.Second {
			ns += int64(step.StepS * 1e9)
		}
	}
	return ns
}
