package reason

import (
	"strings"

	"srtscope/schema"
)

// Rule returns what it sees, with its numbers, or "" if the reason does not apply.
// The text is a clause, such as "decode-0 preempted 12 requests".
type Rule func(Facts) (seen string)

// Facts is what a Rule looks at: one window, for the deployment or for one worker.
type Facts struct {
	// Role and Worker are "" for the deployment.
	Role   string
	Worker string
	// DurationS is the window's length, or NaN if it has no bounds.
	DurationS float64
	Figures
}

// Figures gives the figures of docs/reference/figures.md by name. An unknown one is NaN,
// with which every comparison is false. A name that is no figure panics.
type Figures interface {
	Value(name string) float64
	// Low is the least that the true value can be, where the figure has bounds.
	Low(name string) float64
	// Impossible describes those that are outside what they can be.
	Impossible() []string
}

// anyRole, in the code of a WorkerRule, stands for the worker's role.
const anyRole = "{role}"

// CodeFor returns the code that the reason has at a worker of some role.
func (r *Reason) CodeFor(role string) string { return strings.Replace(r.Code, anyRole, role, 1) }

// Findings applies the rules of the findings.
func Findings(f Facts) []schema.Detail {
	return apply(table, f, func(r *Reason) bool { return r.Kind == Finding })
}

// Faults applies the rules of all other kinds.
func Faults(f Facts) []schema.Detail {
	return apply(table, f, func(r *Reason) bool { return r.Kind != Finding })
}

func apply(rows []*Reason, f Facts, wanted func(*Reason) bool) (details []schema.Detail) {
	for _, r := range rows {
		rule := r.WindowRule
		if f.Worker != "" {
			rule = r.WorkerRule
		}
		if rule == nil || !wanted(r) {
			continue
		}

		if seen := rule(f); seen != "" {
			detail := r.Detailf("%s", seen)
			detail.Code = r.CodeFor(f.Role)
			details = append(details, detail)
		}
	}
	return details
}
