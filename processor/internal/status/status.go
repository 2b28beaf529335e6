// Package status tells the state of a capture, which may be live, from the end of its files.
// What it reads follows the number of targets and the size of their bodies, and not the
// length of the run. docs/details/status.md states its rules.
package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	"srtscope/internal/distinct"
	"srtscope/schema"
)

// look is one reading of a log directory.
type look struct {
	dir   string
	nowNS int64
	// delay is how much later than they were written records may show.
	delay     time.Duration
	seekSkims int // in each segment, at most

	sidecars []*sidecar // by their start
	segments []*segment
	power    power

	planned     map[string]targetKey // by URL, and by address
	lastErrorNS map[targetKey]int64  // of a request that failed, or an answer that was dropped

	warnings  []string
	bytesRead int64 // of the files that grow with the run
}

// Read returns the status of a log directory at a time.
func Read(ctx context.Context, dir string, now time.Time) (*schema.Status, error) {
	l := &look{dir: dir, nowNS: now.UnixNano(), delay: delayOf(dir), seekSkims: maxSeekSkims}
	return l.status(ctx)
}

func (l *look) status(ctx context.Context) (*schema.Status, error) {
	files, err := l.listFiles()
	if err != nil {
		return nil, err
	}
	if err := l.readSidecars(files); err != nil {
		return nil, err
	}
	if err := l.readServers(ctx, files); err != nil {
		return nil, err
	}
	if err := l.readPower(ctx, files); err != nil {
		return nil, err
	}

	l.judgeSidecars()
	a := l.latestAttempt()
	s := &schema.Status{State: a.state(), Targets: l.targets(a), Simulated: l.isSimulated(a)}
	l.addSidecars(s, a)
	l.addPower(s, a)
	if err := l.addWindow(s, a); err != nil {
		return nil, err
	}

	l.warnOfSegments(a)
	s.Warnings = append([]string{}, l.warnings...)
	return s, nil
}

func (l *look) isSimulated(a attempt) bool {
	saysSo := func(s *sidecar) bool { return s.Simulated }
	showsSo := func(s *segment) bool { return s.simulated && s.newestNS >= a.sinceNS }
	return slices.ContainsFunc(a.sidecars, saysSo) || slices.ContainsFunc(l.segments, showsSo)
}

func (l *look) warnf(format string, args ...any) {
	l.warnings = distinct.Append(l.warnings, fmt.Sprintf(format, args...))
}

// ageS returns nil for the time 0, which stands for none. One that lies ahead has no age yet.
func (l *look) ageS(ns int64) *float64 {
	if ns == 0 {
		return nil
	}
	return new(max(between(ns, l.nowNS), 0).Seconds())
}
