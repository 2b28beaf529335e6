package chart

import (
	"cmp"
	"slices"

	"srtscope/schema"
)

// NoWindow stands for the whole run.
const NoWindow = -1

// Place is where something was seen.
type Place struct {
	// Window is a place among the run's windows, or NoWindow.
	Window int
	// AtNS may give a moment outside any window.
	AtNS int64
	// Worker and GPU may be "".
	Worker string
	GPU    string
}

// Link leads to a chart, and says what to show in it.
type Link struct {
	Text  string
	Chart string // the id of an element

	Window int // or NoWindow
	// FromS and ToS may give a time in place of a window.
	FromS, ToS *float64
	// Says is what was seen there, if that is not what the link's claim says.
	Says string
	// Subject is the worker or GPU to bring out, or "".
	Subject string
	// Point is a place among those of the Plot, for a curve.
	Point *int
}

// Links returns those to the charts of some kinds that show a place, in their order. It leaves out the charts that the run lacks.
func (c *Charts) Links(at Place, kinds ...Kind) (links []Link) {
	for _, kind := range kinds {
		links = append(links, kind.links(c, at)...)
	}
	return links
}

func (kind *TimelineKind) links(c *Charts, at Place) (links []Link) {
	if at.Window != NoWindow && !c.isOnTimelines(at.Window) {
		return nil
	}

	link := Link{Text: kind.title, Window: at.Window, Subject: at.Worker}
	if kind.ofGPU != nil {
		link.Subject = cmp.Or(at.GPU, at.Worker)
	}
	if at.AtNS != 0 {
		link.FromS = new(c.seconds(at.AtNS))
		link.ToS = link.FromS
	}

	sections := kind.sectionsShowing(c, link.Subject)
	for _, s := range sections {
		s.byKind[kind].linked = true
		link.Chart = s.byKind[kind].ID
		if len(sections) > 1 {
			link.Text = kind.title + " at " + s.Title
		}
		links = append(links, link)
	}
	return links
}

// sectionsShowing takes a subject, or "" for the deployment.
// That is the workers that generate tokens, and any others that had a queue.
func (kind *TimelineKind) sectionsShowing(c *Charts, subject string) []*Section {
	var all, chosen []*Section
	for _, s := range slices.SortedFunc(slices.Values(c.Sections), compareSections) {
		if kind.ofWindow != nil {
			c.drawWindows(s, kind)
		}
		t := s.byKind[kind]
		if t == nil || !t.shows(subject) {
			continue
		}

		all = append(all, s)
		generates := s.role == schema.RoleDecode || s.role == schema.RoleAgg
		if subject != "" || generates || (kind == Waiting && !t.isZero()) {
			chosen = append(chosen, s)
		}
	}

	if len(chosen) == 0 {
		return all
	}
	return chosen
}

func (c *Charts) isOnTimelines(window int) bool {
	span := c.Windows[window]
	return span.FromS != nil && *span.ToS >= 0 && *span.FromS <= c.LengthS
}

// shows takes a subject, or "" for any. A rare chart shows nothing by a line of zeros.
func (t *Timeline) shows(subject string) bool {
	return slices.ContainsFunc(t.Lines, func(l Line) bool {
		isOwn := subject == "" || l.Subject == subject || l.Worker == subject
		isBlank := l.Values.IsEmpty() || (t.kind.rare && l.Values.IsZero())
		return isOwn && !isBlank
	})
}

// Work is the chart of the tokens that a worker is there for: those of prompts for a prefill worker, else those that it generates.
var Work Kind = workKind{}

type workKind struct{}

func (workKind) links(c *Charts, at Place) []Link {
	isPrefill := c.section(schema.RolePrefill).timeline(PromptTokens).shows(at.Worker)
	if at.Worker != "" && isPrefill {
		return PromptTokens.links(c, at)
	}
	return OutputTokens.links(c, at)
}
