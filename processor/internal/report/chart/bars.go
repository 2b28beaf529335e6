package chart

import (
	"slices"

	"srtscope/internal/cli"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/run"
)

// maxBarRows is the windows that a chart of bars shows, beside those that links lead to.
const maxBarRows = 60

// Bars is a chart with a row of bars for each window.
type Bars struct {
	ID    string
	Title string
	Rows  []BarRow
	// More counts the windows that were left out.
	More int

	kind   *BarsKind
	linked map[int]bool // by window
}

// BarRow is one window of Bars.
type BarRow struct {
	Window int
	Name   string
	Valid  bool
	Bars   []Bar
}

// Bar is some parts, end to end.
type Bar []Part

// Part is a piece of a Bar.
type Part struct {
	// Text gives its value and its name.
	Text   string
	Colour int
	Grade  string
	// Left and Width are in percent of the chart's longest bar.
	Left, Width float64

	value float64
}

// BarsKind is a sort of Bars.
type BarsKind struct {
	id    string
	title string
	bars  []barSource
}

// barSource gives a window's bar.
type barSource struct {
	name  string
	value func(*run.MeasuredWindow) float64
	// gradedAs names the figure whose grade it has, or is "".
	gradedAs string
}

func figureBar(name, figure string) barSource {
	return barSource{name: name, value: func(w *run.MeasuredWindow) float64 { return w.Figures.Value(figure) }, gradedAs: figure}
}

func (kind *BarsKind) barsOf(w *run.MeasuredWindow) (bars []Bar) {
	for colour, source := range kind.bars {
		value := source.value(w)
		if !maybe.Known(value) {
			continue
		}

		part := Part{Text: cli.Number(&value) + " " + source.name, Colour: colour, value: value}
		if source.gradedAs != "" {
			part.Grade, _ = w.Figures.GradeOf(source.gradedAs)
		}
		bars = append(bars, Bar{part})
	}
	return bars
}

func (kind *BarsKind) links(c *Charts, at Place) []Link {
	if at.Window == NoWindow || len(kind.barsOf(c.run.Windows[at.Window])) == 0 {
		return nil
	}

	place := slices.IndexFunc(c.Bars, func(b *Bars) bool { return b.kind == kind })
	if place < 0 {
		place = len(c.Bars)
		c.Bars = append(c.Bars, &Bars{ID: "bars-" + kind.id, Title: kind.title, kind: kind, linked: map[int]bool{}})
	}

	bars := c.Bars[place]
	bars.linked[at.Window] = true
	return []Link{{Text: kind.title, Chart: bars.ID, Window: at.Window}}
}

func (b *Bars) fill(r *run.Run) {
	for place, w := range r.Windows {
		b.addRow(place, w, b.kind.barsOf(w))
	}
	b.finish()
}

func (b *Bars) addRow(place int, w *run.MeasuredWindow, bars []Bar) {
	if len(bars) > 0 {
		b.Rows = append(b.Rows, BarRow{Window: place, Name: w.Name, Valid: w.Valid, Bars: bars})
	}
}

// finish follows the last link.
func (b *Bars) finish() {
	var shown []BarRow
	for i, row := range b.Rows {
		if i < maxBarRows || b.linked[row.Window] {
			shown = append(shown, row)
		}
	}
	b.More = len(b.Rows) - len(shown)
	b.Rows = shown

	var all []Bar
	longest := 0.0
	for _, row := range b.Rows {
		for _, bar := range row.Bars {
			all = append(all, bar)
			longest = max(longest, bar.length())
		}
	}
	for _, bar := range all {
		bar.scaleTo(longest)
	}
}

func (bar Bar) length() (sum float64) {
	for _, part := range bar {
		sum += max(part.value, 0)
	}
	return sum
}

func (bar Bar) scaleTo(longest float64) {
	left := 0.0
	for i := range bar {
		bar[i].Left = left
		bar[i].Width = maybe.Or(100*max(bar[i].value, 0)/longest, 0)
		left += bar[i].Width
	}
}
