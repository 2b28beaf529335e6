package processor

import (
	"cmp"
	"slices"

	"srtscope/internal/window"
)

// Which of the power packages of a log directory holds for a window.

// measuredPower reports whether a window's energy is to be judged at all.
func (l *logDir) measuredPower(w *window.Window) bool {
	return l.log != nil || l.judgingPackage(w).hasPower
}

// hasPower reports whether there is a log, or any attempt has measured it.
func (l *logDir) hasPower() bool {
	return l.log != nil || l.hasPackagedPower()
}

func (l *logDir) hasPackagedPower() bool {
	return slices.ContainsFunc(l.packages, func(p *powerPackage) bool { return p.hasPower })
}

// mayCover reports whether the package should have a window's readings. One of srt-slurm's may span several attempts.
func (p *powerPackage) mayCover(w *window.Window) bool {
	wasRunning := p.startNS <= w.TimeNS() && middleNS(w) <= p.endNS
	return p.hasPower && (p.attempt == w.Attempt || wasRunning)
}

// packageOf returns the package that should have a window's readings, or nil. Of several, it is
// the one that has the window, else the last to have begun, else the first.
func (l *logDir) packageOf(w *window.Window) (found *powerPackage) {
	if w.Package != nil && l.pkg.mayCover(w) {
		return l.pkg
	}

	for _, p := range l.packages {
		if p.mayCover(w) && (found == nil || p.startNS <= middleNS(w)) {
			found = p
		}
	}
	return found
}

// judgingPackage is packageOf, or else the last package, which then tells why the window has no energy.
func (l *logDir) judgingPackage(w *window.Window) *powerPackage { return cmp.Or(l.packageOf(w), l.pkg) }

// packageAt returns the last package to have begun by a time.
func (l *logDir) packageAt(ns int64) *powerPackage {
	for _, p := range slices.Backward(l.packages) {
		if p.startNS <= ns {
			return p
		}
	}
	return l.pkg
}

// measuringPackage is packageOf, unless that one's collector had stopped or not yet started.
func (l *logDir) measuringPackage(w *window.Window) *powerPackage {
	pkg := l.packageOf(w)
	if pkg != nil && pkg.collector != nil && !slices.Contains(l.sidecarsOf(w), pkg.collector) {
		return nil
	}
	return pkg
}
