package chart

import (
	"cmp"
	"fmt"
	"slices"

	"srtscope/internal/distinct"
	"srtscope/processor/internal/report/timeline"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Section is the timelines of one role, or those of the GPUs.
type Section struct {
	ID    string         `json:"id"`
	Title string         `json:"-"`
	Times timeline.Times `json:"times"`
	// Subjects are its workers or GPUs, in order. Each has one colour on the whole page.
	Subjects  []string    `json:"subjects"`
	Timelines []*Timeline `json:"timelines"`
	Marks     []Mark      `json:"marks"`

	role   string // schema.RoleGPU for the GPUs
	grid   *timeline.Grid
	byKind map[*TimelineKind]*Timeline
}

// Timeline is one chart of a Section.
type Timeline struct {
	ID           string  `json:"id"`
	Title        string  `json:"-"`
	Unit         string  `json:"-"`
	Top          float64 `json:"top,omitempty"`
	Interpolated bool    `json:"interpolated,omitempty"`
	Lines        []Line  `json:"lines"`

	kind   *TimelineKind
	byName map[LineName]*timeline.Line
	linked bool
}

// Line is one series of a Timeline.
type Line struct {
	LineName
	Values *timeline.Line `json:"values"`
}

// LineName says whose a Line is.
type LineName struct {
	// Subject is a worker or a GPU. Label tells the processes of a worker apart.
	Subject string `json:"subject"`
	Label   string `json:"label"`
	// Worker is set for a GPU that has one.
	Worker string `json:"worker,omitempty"`
}

func workerLine(worker string) LineName { return LineName{Subject: worker, Label: worker} }

// section returns that of a role, which it adds if need be.
func (c *Charts) section(role string) *Section {
	if place := slices.IndexFunc(c.Sections, func(s *Section) bool { return s.role == role }); place >= 0 {
		return c.Sections[place]
	}

	s := &Section{ID: role, Title: role, Marks: []Mark{}, role: role, grid: c.servers, byKind: map[*TimelineKind]*Timeline{}}
	switch role {
	case schema.RoleGPU:
		s.Title = "GPUs"
		s.grid = c.gpus
	case schema.RoleFrontend, schema.RolePrefill, schema.RoleDecode, schema.RoleAgg:
	default: // a capture may name any role, and its text must not become an id
		s.ID = fmt.Sprint("role", len(c.Sections))
	}
	c.Sections = append(c.Sections, s)
	return s
}

func (s *Section) timeline(kind *TimelineKind) *Timeline {
	if s.byKind[kind] == nil {
		s.byKind[kind] = &Timeline{
			ID:           s.ID + "-" + kind.id,
			Title:        kind.title,
			Unit:         kind.unit,
			Top:          kind.top,
			Interpolated: kind.interpolated,
			kind:         kind,
			byName:       map[LineName]*timeline.Line{},
		}
		s.Timelines = append(s.Timelines, s.byKind[kind])
	}
	return s.byKind[kind]
}

// line returns the same one for the same name.
func (s *Section) line(kind *TimelineKind, name LineName) *timeline.Line {
	t := s.timeline(kind)
	if t.byName[name] == nil {
		t.byName[name] = s.grid.NewLine()
		t.Lines = append(t.Lines, Line{name, t.byName[name]})
	}
	return t.byName[name]
}

// arrangeSections leaves out what has nothing to show.
func (c *Charts) arrangeSections() {
	for _, s := range c.Sections {
		s.arrange()
	}
	c.Sections = slices.DeleteFunc(c.Sections, func(s *Section) bool { return len(s.Timelines) == 0 })

	slices.SortFunc(c.Sections, compareSections)
}

// compareSections puts the GPUs last.
func compareSections(a, b *Section) int {
	switch {
	case a.role == schema.RoleGPU:
		return 1
	case b.role == schema.RoleGPU:
		return -1
	}
	return stats.CompareRoles(a.role, b.role)
}

func (s *Section) arrange() {
	s.Times = s.grid.Times()
	s.Marks = longestMarks(s.Marks)

	for _, t := range s.Timelines {
		t.Lines = slices.DeleteFunc(t.Lines, func(l Line) bool { return l.Values.IsEmpty() })
		slices.SortStableFunc(t.Lines, func(a, b Line) int { return compareLines(a.LineName, b.LineName) })
	}
	s.Timelines = slices.DeleteFunc(s.Timelines, func(t *Timeline) bool { return !t.isWorthShowing() })

	var names []LineName
	for _, t := range s.Timelines {
		for _, line := range t.Lines {
			names = append(names, line.LineName)
		}
	}
	for _, mark := range s.Marks {
		names = append(names, workerLine(mark.Subject))
	}
	slices.SortStableFunc(names, compareLines)

	for _, name := range names {
		s.Subjects = append(s.Subjects, name.Subject)
	}
	s.Subjects = distinct.Of(s.Subjects)
}

// compareLines puts the GPUs of a worker together.
func compareLines(a, b LineName) int {
	return cmp.Or(
		stats.CompareRoles(stats.RoleOfWorker(a.Worker), stats.RoleOfWorker(b.Worker)),
		stats.CompareWorkers(a.Worker, b.Worker),
		stats.CompareWorkers(a.Subject, b.Subject),
	)
}

func (t *Timeline) isWorthShowing() bool {
	if t.kind.rare {
		return !t.isZero()
	}
	return len(t.Lines) > 0 && (t.linked || t.kind.ofWindow == nil)
}

func (t *Timeline) isZero() bool {
	return !slices.ContainsFunc(t.Lines, func(l Line) bool { return !l.Values.IsZero() })
}
