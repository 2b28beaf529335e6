// Package figure is the table of figures: each one's name, unit, meaning, which
// way is better, and formula.
//
// The rows stand in a file for each topic. They give figures.parquet, the columns
// of the same names in windows.parquet and workers.parquet, and docs/reference/figures.md.
package figure

import (
	"fmt"

	"srtscope/internal/reason"
	"srtscope/processor/internal/stats"
	"srtscope/schema"
)

// Figure is one row of the table: a named number about a window.
type Figure struct {
	// Name ends in the unit, unless it is a count or a share.
	Name string
	Unit string
	// Meaning is a clause: lower case, and without a full stop.
	Meaning string
	Better  Direction
	Scope   Scope
	// Source is what the figure rests on, which decides its grade.
	Source Source
	// Percentile is set for a figure that rests on that percentile of the requests.
	Percentile float64

	// Formula returns NaN, or an infinity, where the figure is unknown. Unknown facts
	// are NaN and arithmetic passes that on, so most formulas need no check.
	Formula func(f *Facts) float64
	// Amount takes the place of Formula in a figure that has bounds. An estimate of energy gets its bounds without it.
	Amount func(f *Facts) stats.Amount

	// A figure of the servers is invalid outside what it can be: from Least to Most. Without Most, only a share has an end.
	Least float64
	Most  func(f *Facts) float64
	// Doubt may give a reason that lowers the grade of this figure alone.
	Doubt func(f *Facts) *reason.Reason
	// Limits gives all that keeps a figure of CPU or node energy from being measured.
	Limits func(f *Facts) []schema.Detail
	// FromColumns gives a figure that has no column from those that have one, for a run without figures.parquet.
	FromColumns func(column func(name string) float64) float64
}

func (f *Figure) amount(facts *Facts) stats.Amount {
	if f.Amount != nil {
		return f.Amount(facts)
	}
	return stats.WithoutBounds(f.Formula(facts))
}

// Direction says which way a figure is better. The zero value is neither.
type Direction int

// The directions. Each is the sign of a change for the better.
const (
	Higher Direction = +1
	Lower  Direction = -1
)

// Scope says for whom a figure is given.
type Scope int

// The scopes.
const (
	Deployment Scope = 1 << iota
	Worker
	Both = Deployment | Worker
)

// Source is what a figure rests on.
type Source int

// The sources.
const (
	Client            Source = iota + 1 // its result
	Servers                             // their metrics
	ClientElseServers                   // the client's output rate if it gave one, else theirs
	ClientAndServers                    // both; it is invalid if either is
	Power                               // the power readings
	Capture                             // the plan and the scrapes themselves; always measured
	Hosts                               // the readings of CPUs and whole nodes
	PowerAndHosts                       // those and the GPUs'; it has the worse grade
)

// The table has the rows of each file in their order there.
var (
	table  []*Figure
	byName = map[string]*Figure{}
)

// add is called by each file's init.
func add(figures ...Figure) {
	for _, f := range figures {
		table = append(table, &f)
		byName[f.Name] = &f
	}
}

// Named returns a row of the table. Names stand in the code, so one that is no figure panics.
func Named(name string) *Figure {
	f := Find(name)
	if f == nil {
		panic(fmt.Sprintf("%q is no figure: see docs/reference/figures.md", name))
	}
	return f
}

// Names returns those of the table's figures that are given for a scope.
func Names(scope Scope) (names []string) {
	for _, f := range table {
		if f.Scope&scope != 0 {
			names = append(names, f.Name)
		}
	}
	return names
}

// Find returns nil for a name that is no figure.
func Find(name string) *Figure {
	if f := byName[name]; f != nil {
		return f
	}
	return clientPercentileNamed(name)
}
