// Package reason is the table of reasons, warnings and findings: what each code
// means, what to do about it, and what it does to a window's figures.
//
// The rows stand in a file for each kind. Messages take their code and their
// remedy from here, and docs/reference/reasons.md is generated from here.
package reason

import (
	"fmt"
	"slices"

	"srtscope/schema"
)

// Reason is one row of the table.
type Reason struct {
	Code string
	Kind Kind
	// Meaning and Remedy are clauses: lower case, and without a full stop.
	Meaning string
	Remedy  string
	// Brief keeps the remedy out of messages. Those of findings never have it.
	Brief bool

	// Spoils means that a window with it is not valid, and so neither is any of its figures.
	Spoils bool
	// What it does to the grades of each subject's figures.
	Servers Severity
	Client  Severity
	Energy  Severity
	// OneFigure is what it does to the one figure that it is about. The others keep their grades.
	OneFigure Severity

	// AllowsEstimate means that `power` still gives an estimate, where this clears power_valid.
	// It gives one only if some reason also has a Basis, which is the value of estimated_basis.
	AllowsEstimate bool
	Basis          string

	// WindowRule and WorkerRule raise a reason that follows from figures alone, so
	// that it needs no code elsewhere. They are asked once for each window, and once
	// for each worker in it.
	WindowRule Rule
	WorkerRule Rule

	Contract Contract
	// Absence means only that something was not measured, which is no fault of the run.
	Absence bool
	// OfFile marks a fault of a file in windows/, which counts even where no power was measured.
	OfFile bool
	// Apart means that each case is a cause of its own, and so gets its own warning.
	Apart bool
	// OfSweep marks a finding that compares windows.
	OfSweep bool
	// ShownAs is the finding that repeats this reason, if one does.
	ShownAs *Reason
}

// Kind is a reason's section of docs/reference/reasons.md.
type Kind int

// The kinds.
const (
	RunFault Kind = iota + 1
	MetricsFault
	PackageFault
	WindowFault
	DroppedReading
	Warning
	Note
	Finding
)

// Severity is what a reason does to a subject's figures. The zero value is nothing.
type Severity int

// The severities, from mild to grave.
const (
	Warns Severity = iota + 1
	Estimates
	Invalidates
)

// Subject is what a figure rests on.
type Subject int

// The subjects.
const (
	Servers Subject = iota // their metrics
	Client                 // its result
	Energy                 // the power readings
)

// Contract is a code's part in the power contract. The zero value is a code of
// our own, which never goes into a manifest's reason_codes.
type Contract int

// The contract's classes of codes.
const (
	FromFiles Contract = iota + 1 // an audit recomputes it
	Dropped                       // the collector dropped a reading
	Lifecycle                     // it explains an incomplete or failed status
)

// table has the rows of each file in their order there.
var table []*Reason

func add(r Reason) *Reason {
	table = append(table, &r)
	return &r
}

// withRemedy returns a case of r that has a remedy of its own, or with "" none.
func (r *Reason) withRemedy(remedy string) *Reason {
	special := *r
	special.Remedy = remedy
	special.Brief = remedy == ""
	return &special
}

// Of returns the row of a code. An unknown code, as from another writer, has an empty one.
func Of(code string) *Reason {
	if i := slices.IndexFunc(table, func(r *Reason) bool { return r.Code == code }); i >= 0 {
		return table[i]
	}
	return &Reason{Code: code}
}

// InContract lists the codes of one of the contract's classes.
func InContract(class Contract) (codes []string) {
	for _, r := range table {
		if r.Contract == class {
			codes = append(codes, r.Code)
		}
	}
	return codes
}

// Detailf returns one case of the reason: what was seen, and then the remedy.
func (r *Reason) Detailf(format string, args ...any) schema.Detail {
	message := fmt.Sprintf(format, args...)
	if !r.Brief && r.Kind != Finding {
		message += ": " + r.Remedy
	}
	return schema.Detail{Code: r.Code, Message: message}
}

// Detail is Detailf for a case about which no more is known than the meaning.
func (r *Reason) Detail() schema.Detail {
	return r.Detailf("%s", r.Meaning)
}

// Severity returns what the reason does to a subject.
func (r *Reason) Severity(subject Subject) Severity {
	return [...]Severity{Servers: r.Servers, Client: r.Client, Energy: r.Energy}[subject]
}

// With returns those of the codes that have a severity for a subject.
func With(severity Severity, subject Subject, codes []string) (matching []string) {
	for _, code := range codes {
		if Of(code).Severity(subject) == severity {
			matching = append(matching, code)
		}
	}
	return matching
}

// Spoiling returns those of the codes that make a window not valid.
func Spoiling(codes []string) (matching []string) {
	for _, code := range codes {
		if Of(code).Spoils {
			matching = append(matching, code)
		}
	}
	return matching
}

// RepeatsWarning reports whether a window's finding only repeats a warning of the run. It takes the codes of the window's own.
func RepeatsWarning(code string, warnings []string) bool {
	if code == ClientServerMismatch.Code {
		return slices.Contains(warnings, OtherTraffic.Code)
	}
	return slices.ContainsFunc(table, func(r *Reason) bool { return r.ShownAs != nil && r.ShownAs.Code == code })
}

// OnlyAbsence reports whether the codes say that something was not measured, and nothing else.
func OnlyAbsence(codes []string) bool {
	return len(codes) == 1 && Of(codes[0]).Absence
}

// Problem is a case of a reason in a window.
type Problem struct {
	schema.Detail
	Worker string `json:"worker,omitempty"` // "" if it is the whole deployment's
}
