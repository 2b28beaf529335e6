package processor

import (
	"fmt"
	"slices"

	"srtscope/internal/reason"
	"srtscope/internal/window"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

// causes gathers warnings, so that each is told once, with the first windows that it touches.
// windows.parquet has the codes of all.
type causes struct {
	all   []*cause
	byKey map[schema.Detail]*cause
}

type cause struct {
	first   schema.Detail
	windows []string // their names
	// differs means that some case has other numbers, or another worker or GPU, than the first.
	differs bool
}

// add takes a case in a window, whose name is "" if the case is of the whole run. The cases of one window come together.
func (c *causes) add(name string, detail schema.Detail) {
	key := schema.Detail{Code: detail.Code}
	if reason.Of(detail.Code).Apart {
		key = detail
	}

	if c.byKey == nil {
		c.byKey = map[schema.Detail]*cause{}
	}
	if c.byKey[key] == nil {
		c.byKey[key] = &cause{first: detail}
		c.all = append(c.all, c.byKey[key])
	}
	c.byKey[key].add(name, detail)
}

func (c *cause) add(name string, detail schema.Detail) {
	hasWindows := len(c.windows) > 0
	if name == "" && hasWindows { // the whole run's case only sums those up
		return
	}

	if detail != c.first {
		c.differs = true
	}
	isListed := hasWindows && c.windows[len(c.windows)-1] == name
	if name != "" && !isListed {
		c.windows = append(c.windows, name)
	}
}

func (c *causes) lines() (lines []string) {
	for _, known := range c.all {
		lines = append(lines, known.line())
	}
	return lines
}

func (c *cause) line() string {
	told := fmt.Sprintf("%s (%s)", c.first.Message, c.first.Code)
	switch {
	case c.differs && len(c.windows) > 1:
		return fmt.Sprintf("%s: %s; likewise in %s", c.windows[0], told, reason.ListNames(c.windows[1:]))
	case c.differs:
		told += "; there are more like it"
	}

	if len(c.windows) == 0 {
		return told
	}
	return reason.ListNames(c.windows) + ": " + told
}

// tellOfWindow adds what --strict must not let pass.
func (p *pass) tellOfWindow(told *causes, w *window.Window, measured *run.MeasuredWindow) {
	nothingMeasured := len(p.servers.All) == 0 && !p.logs.hasPower() && !p.hosts.Any()
	for _, problem := range measured.Problems {
		switch why := reason.Of(problem.Code); {
		case why.Absence && len(p.servers.All) == 0:
		case why == reason.NoBounds && !w.Completed(): // that is told already
		case nothingMeasured && why.Servers == reason.Invalidates && !why.Spoils && why != reason.WindowsOverlap:
		default:
			told.add(measured.Name, problem.Detail)
		}
	}

	for _, detail := range measured.PowerDetails {
		told.add(measured.Name, detail)
	}
	if !nothingMeasured && len(p.servers.All) == 0 && w.Completed() && !w.Placed() {
		seen := "the client gave no bounds, and no server was scraped to infer them from, so energy is unknown"
		if p.logs.log != nil {
			seen += "; nor does the power log show work that ended shortly before the result was written: " +
				"check --gpus and --timezone, and next time run the client under `srt-capture window`"
		}
		told.add(measured.Name, reason.BoundsInferred.Detailf("%s", seen))
	}
}

// tellOfPackage adds the faults of the power package as a whole. That it cannot hold rates or repeats is none of the run's.
func (l *logDir) tellOfPackage(told *causes) {
	for _, fault := range l.pkg.audit.Faults {
		switch why := reason.Of(fault.Code); {
		case why == reason.ManifestMissing && !l.pkg.hasPower:
		case why == reason.WindowMissing && len(l.windows) > 0:
		case why == reason.WindowDuplicate:
		case why == reason.EvidenceMismatch && l.pkg.isRenamed() && !slices.Contains(l.pkg.readingFaults(), fault):
			// Its windows tell of their results.
		default:
			told.add("", fault)
		}
	}
}

// tellOfEarlierPackages adds the faults that lower the grade of a window's energy. Nothing else is asked of those packages.
func (l *logDir) tellOfEarlierPackages(told *causes) {
	for _, w := range l.windows {
		p := l.judgingPackage(w)
		if p == l.pkg || !w.Completed() {
			continue
		}
		for _, fault := range p.readingFaults() {
			fault.Message = p.name + ": " + fault.Message
			told.add(l.places[w].name, fault)
		}
	}
}

// warningsBesidePower returns what bears on the energy of the listed windows, and is in no verdict of the contract.
func (l *logDir) warningsBesidePower() []string {
	told := &causes{}
	for _, w := range l.windows {
		for _, problem := range w.Problems() {
			why := reason.Of(problem.Code)
			unreadable := why == reason.WindowIncomplete && w.Afterwards
			inPackage := w.Package != nil && (why == reason.RequestsFailed || why == reason.BoundsOutsideCommand)
			if unreadable || inPackage || why == reason.WindowsOverlap {
				told.add(l.places[w].name, problem)
			}
		}
	}
	return told.lines()
}
