package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// Table prints text for people, and aligns its columns. Every value passes through Plain,
// so only a format makes lines and columns. It is no io.Writer, so that nothing goes around that.
type Table struct{ columns *tabwriter.Writer }

// NewTable returns a Table that writes to w. Flush must follow.
func NewTable(w io.Writer) *Table {
	return &Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
}

// Printf takes a format of our own, in which a tab ends a cell.
func (t *Table) Printf(format string, args ...any) {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = plainValue{arg}
	}
	fmt.Fprintf(t.columns, format, values...)
}

// Row prints a line of cells.
func (t *Table) Row(cells ...string) {
	plain := make([]string, len(cells))
	for i, cell := range cells {
		plain[i] = Plain(cell)
	}
	fmt.Fprintln(t.columns, strings.Join(plain, "\t"))
}

// Flush writes what was printed.
func (t *Table) Flush() error { return t.columns.Flush() }

// plainValue formats as its value does, and then applies Plain.
type plainValue struct{ value any }

// Format implements fmt.Formatter.
func (p plainValue) Format(state fmt.State, verb rune) {
	fmt.Fprint(state, Plain(fmt.Sprintf(fmt.FormatString(state, verb), p.value)))
}
