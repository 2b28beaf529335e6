package figure

import (
	"reflect"
	"slices"
	"strings"

	"srtscope/internal/maybe"
	"srtscope/internal/reason"
	"srtscope/schema"
)

// columns finds the fields of a row's type by their names in Parquet.
type columns map[string][]int

// columnsOf has those of windows.parquet and workers.parquet. A figure need not have one.
var columnsOf = map[Scope]columns{
	Deployment: columnsOfRow[schema.WindowRow](),
	Worker:     columnsOfRow[schema.WorkerRow](),
}

func columnsOfRow[Row any]() columns {
	c := columns{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Row]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("parquet"), ","); name != "" {
			c[name] = field.Index
		}
	}
	return c
}

// valueColumn names the column of a figure's value. Energy stands apart unless the window's power is valid.
func valueColumn(f *Figure, powerValid bool) string {
	if f.Source == Power && !powerValid {
		return "estimated_" + f.Name
	}
	return f.Name
}

// boundColumns names the columns of a figure's bounds, which only the quantiles of latencies have.
func boundColumns(f *Figure) (low, high string) {
	stem := strings.TrimSuffix(f.Name, "_s")
	return stem + "_low_s", stem + "_high_s"
}

// allowEstimate keeps the tables equal: a figure that has a column, and none for an estimate, is not estimated without power_valid.
func (c columns) allowEstimate(f *Figure) bool {
	return c[valueColumn(f, true)] == nil || c[valueColumn(f, false)] != nil
}

// FillWindow sets the columns of the deployment's figures. row has its verdicts on power.
func (s Set) FillWindow(row *schema.WindowRow) { s.fill(columnsOf[Deployment], row, row) }

// FillWorker sets the columns of a worker's figures.
func (s Set) FillWorker(row *schema.WorkerRow, w *schema.WindowRow) {
	s.fill(columnsOf[Worker], row, w)
}

func (s Set) fill(c columns, row any, w *schema.WindowRow) {
	for _, entry := range s {
		if entry.doubt != nil && entry.doubt.OneFigure == reason.Invalidates { // a column has no grade to say so
			continue
		}

		low, high := boundColumns(entry.Figure)
		c.set(row, valueColumn(entry.Figure, w.PowerValid), entry.Value)
		c.set(row, low, entry.Low)
		c.set(row, high, entry.High)

		if w.EstimatedBasis != nil { // a window that was made afterwards has it, even if its power is valid
			c.set(row, valueColumn(entry.Figure, false), entry.Value)
		}
	}
}

// FromWindow returns the figures in a row's columns, for a run that has no figures.parquet.
// Its estimates have no bounds.
func FromWindow(row *schema.WindowRow) Set { return fromColumns(Deployment, row, row) }

// FromWorker is FromWindow for one of the window's workers.
func FromWorker(row *schema.WorkerRow, w *schema.WindowRow) Set { return fromColumns(Worker, row, w) }

func fromColumns(scope Scope, row any, w *schema.WindowRow) (set Set) {
	column := func(name string) float64 { return columnsOf[scope].get(row, name) }
	for _, f := range table {
		low, high := boundColumns(f)
		entry := Entry{Figure: f, Value: column(valueColumn(f, w.PowerValid)), Low: column(low), High: column(high)}
		if f.FromColumns != nil {
			entry.Value = f.FromColumns(column)
		}
		if f.Scope&scope != 0 && entry.known() {
			set = append(set, entry)
		}
	}

	_, energyReasons := EnergyGrade(slices.Concat(w.Reasons, w.Warnings))
	set.Grade(w, energyReasons)
	return set
}

// address returns a pointer to a column's field in a pointer to a row, or nil.
func (c columns) address(row any, column string) any {
	if c[column] == nil {
		return nil
	}
	return reflect.ValueOf(row).Elem().FieldByIndex(c[column]).Addr().Interface()
}

func (c columns) set(row any, column string, number float64) {
	if !maybe.Known(number) {
		return
	}
	switch field := c.address(row, column).(type) {
	case **float64:
		*field = new(number)
	case **int64:
		*field = new(int64(number))
	case *float64:
		*field = number
	}
}

func (c columns) get(row any, column string) float64 {
	switch field := c.address(row, column).(type) {
	case **float64:
		return maybe.Of(*field)
	case **int64:
		return maybe.Of(*field)
	case *float64:
		return *field
	}
	return maybe.Unknown
}
