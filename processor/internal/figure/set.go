package figure

import (
	"slices"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/processor/internal/energy"
	"srtscope/schema"
)

// Set is the known figures of one window, for the deployment or for one worker, in the table's order.
type Set []Entry

// Entry is what is known of one figure. Of its numbers, any may be NaN.
type Entry struct {
	Figure *Figure
	Value  float64
	Low    float64
	High   float64

	doubt  *reason.Reason // about this figure alone
	limits []string       // the codes of the figure's Limits
	grade  *grade         // nil until the set is graded
}

func (e Entry) known() bool { return maybe.Known(e.Value) || maybe.Known(e.Low) }

// Compute applies the formulas of a scope: Deployment or Worker.
func Compute(scope Scope, facts *Facts) (set Set) {
	for _, f := range slices.Concat(table, otherClientPercentiles(facts.Result)) {
		isEstimate := f.Source == Power && facts.EnergyIsEstimate
		isWithheld := isEstimate && !facts.PowerValid && !columnsOf[scope].allowEstimate(f)
		if f.Scope&scope == 0 || isWithheld {
			continue
		}

		entry := newEntry(f, facts)
		if isEstimate && maybe.Known(entry.Value) {
			entry.setBounds(boundsOfEstimate(f, *facts))
		}
		if entry.known() {
			set = append(set, entry)
		}
	}
	return set
}

func newEntry(f *Figure, facts *Facts) Entry {
	amount := f.amount(facts)
	entry := Entry{Figure: f, Value: knownOrNaN(amount.Value), Low: amount.Low, High: amount.High}
	if f.Doubt != nil {
		entry.doubt = f.Doubt(facts)
	}
	if f.Limits != nil {
		entry.limits = schema.Codes(f.Limits(facts)...)
	}
	if f.Source == Servers {
		entry.keepWithin(f.possibleRange(facts))
	}

	entry.setBounds(entry.Low, entry.High)
	return entry
}

func (e *Entry) setBounds(low, high float64) {
	e.Low = knownOrNaN(low)
	e.High = knownOrNaN(high)
}

func boundsOfEstimate(f *Figure, facts Facts) (low, high float64) {
	return facts.Energy.Bounds(func(use *energy.Use) float64 {
		facts.Energy = use
		return f.Formula(&facts)
	})
}

func (s Set) entry(name string) Entry {
	for _, entry := range s {
		if entry.Figure.Name == name {
			return entry
		}
	}
	return Entry{Figure: Named(name), Value: maybe.Unknown, Low: maybe.Unknown, High: maybe.Unknown}
}

// Value returns a figure whatever its grade, or NaN.
func (s Set) Value(name string) float64 { return s.entry(name).Value }

// Low returns the least that a figure's true value can be, or NaN.
func (s Set) Low(name string) float64 { return s.entry(name).Low }

// High returns the most that a figure's true value can be, or NaN.
func (s Set) High(name string) float64 { return s.entry(name).High }

// Only returns a set of the named figures, which shares no memory with the others.
func (s Set) Only(names []string) (kept Set) {
	for _, entry := range s {
		if slices.Contains(names, entry.Figure.Name) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Doubted returns the names of the figures whose grade a reason of their own has lowered.
func (s Set) Doubted(why *reason.Reason) (names []string) {
	for _, entry := range s {
		if entry.doubt == why {
			names = append(names, entry.Figure.Name)
		}
	}
	return names
}

// Rows returns the rows of figures.parquet for a graded set. whose says of which run, window and worker they are.
func (s Set) Rows(whose schema.FigureRow) []schema.FigureRow {
	rows := make([]schema.FigureRow, 0, len(s))
	for _, entry := range s {
		row := whose
		row.Figure = entry.Figure.Name
		row.Value = maybe.Ptr(entry.Value)
		row.Low = maybe.Ptr(entry.Low)
		row.High = maybe.Ptr(entry.High)
		row.Unit = entry.Figure.Unit
		row.Grade = entry.grade.name
		row.Reasons = entry.grade.reasons
		rows = append(rows, row)
	}
	return rows
}

// AddRow is the inverse of Rows. It passes over a figure that only a later release knows.
func (s *Set) AddRow(row schema.FigureRow) {
	f := Find(row.Figure)
	if f == nil {
		return
	}

	*s = append(*s, Entry{
		Figure: f,
		Value:  maybe.Of(row.Value),
		Low:    maybe.Of(row.Low),
		High:   maybe.Of(row.High),
		grade:  &grade{name: row.Grade, reasons: append([]string(nil), row.Reasons...)},
	})
}
