package capture

import (
	"errors"
	"fmt"

	"srtscope/internal/reason"
)

// lineCount counts some lines of a segment.
type lineCount struct {
	lines int64
	first int // the number of one
}

func (c *lineCount) add(number int) {
	c.merge(lineCount{lines: 1, first: number})
}

func (c *lineCount) merge(other lineCount) {
	if c.lines == 0 || (other.lines > 0 && other.first < c.first) {
		c.first = other.first
	}
	c.lines += other.lines
}

// leftOut counts the lines that gave no scrape, by cause.
type leftOut struct {
	corrupt      lineCount
	tooLong      lineCount
	laterVersion lineCount
	wrongTime    lineCount
}

func (l leftOut) lines() int64 {
	return l.corrupt.lines + l.tooLong.lines + l.laterVersion.lines + l.wrongTime.lines
}

// gaps counts the places where compressed data was passed over, up to the next frame.
type gaps struct {
	count int
	// Of the first.
	line  int // among those that were read
	cause error
}

func (g *gaps) add(line int, cause error) {
	if g.count == 0 {
		g.line = line
		g.cause = cause
	}
	g.count++
}

func (g gaps) describe() string {
	text := fmt.Sprintf("cannot be unpacked at line %d (%v): the records from there to its next sound frame are lost", g.line, g.cause)
	if errors.Is(g.cause, errCutShort) {
		text = fmt.Sprintf("breaks off at line %d, where another stream begins", g.line)
	}
	if g.count > 1 {
		text += ", and it has " + reason.HowMany(g.count-1, "more such place")
	}
	return text + "; what follows was read"
}

// losses is all that a reading of a segment could not use, or cannot trust.
type losses struct {
	leftOut
	failed   []*frame
	gaps     gaps
	stopped  error // why the file was not read beyond lastLine
	lastLine int
}

// overLimit reports whether a higher --max-line would read more.
func (l losses) overLimit() bool {
	_, ofWindow := errors.AsType[*windowError](l.stopped)
	return ofWindow || l.tooLong.lines > 0
}

func (l losses) warnings(file string, maxLine int) (warnings []string) {
	overMax := fmt.Sprintf(" over %d bytes", maxLine)
	for _, kind := range []struct {
		lineCount
		one, many, remedy string
	}{
		{l.corrupt, "torn or corrupt line", "torn or corrupt lines", ""},
		{l.tooLong, "line" + overMax, "lines" + overMax, ": raise --max-line to read " + reason.OneOrMany(l.tooLong.lines, "it", "them")},
		{l.laterVersion, "line of a later schema_version", "lines of a later schema_version",
			": if " + reason.OneOrMany(l.laterVersion.lines, "it is", "they are") + " not corrupt, upgrade srtscope"},
		{l.wrongTime, "record whose timestamp is out of line", "records whose timestamps are out of line", ""},
	} {
		if kind.lines > 0 {
			leftOut := reason.OneOrMany(kind.lines, kind.one+" was left out; it", kind.many+" were left out; the first")
			warnings = append(warnings, fmt.Sprintf("%s: %d %s is line %d%s", file, kind.lines, leftOut, kind.first, kind.remedy))
		}
	}

	if len(l.failed) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s %s: %s", file, l.describeFailed(), reason.CaptureDamaged.Remedy))
	}
	if l.gaps.count > 0 {
		warnings = append(warnings, file+" "+l.gaps.describe())
	}
	if l.stopped != nil {
		warnings = append(warnings, file+" "+l.describeStop())
	}
	return warnings
}

func (l losses) describeFailed() string {
	first := l.failed[0]
	text := first.describeFault()
	if first.firstLine > 0 {
		text += fmt.Sprintf(", so any value in lines %d to %d may be wrong", first.firstLine, first.lastLine)
	}
	if more := len(l.failed) - 1; more > 0 {
		text += fmt.Sprintf(", and %d later %s damaged too", more, reason.OneOrMany(more, "part of it is", "parts of it are"))
	}
	return text
}

func (l losses) describeStop() string {
	switch {
	case errors.Is(l.stopped, errCutShort):
		return fmt.Sprintf("breaks off at line %d (%v); the records before that were read", l.lastLine, l.stopped)
	case len(l.failed) > 0 && errors.Is(l.stopped, l.failed[len(l.failed)-1].fault):
		return fmt.Sprintf("cannot be read beyond its damage, at line %d", l.lastLine)
	}
	return fmt.Sprintf("cannot be read from line %d on: %v", l.lastLine, l.stopped)
}
