package reason

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Reasons, warnings and findings

Each code comes with a message that says where, when and by how much. This page says what the code means, and what to do.
Its last column is what the code does to the [grade](figures.md#grades) of the window's figures: those from the servers'
metrics, those from the client's result, and energy. In a window that is not [valid](../details/windows.md#when-a-window-is-valid),
every figure is invalid. The terminal tells each cause once, with the windows that it touches and its code in brackets.
`

var sections = []struct {
	kind         Kind
	title, intro string
}{
	{RunFault, "Windows that are not valid", "These stand in a window's `reasons`, and clear `valid`. " +
		"So does every code below whose effect says so."},
	{MetricsFault, "Metrics that are not valid", "These stand in a window's `metrics_reasons`, and clear `metrics_valid`. " +
		"So do `window_bounds_inferred` and `clock_step`, below."},
	{PackageFault, "Faults of the power package", "These clear `publication_valid`, and `power_valid` in every window."},
	{WindowFault, "Faults of a window", "These stand in a window's `power_reasons`, and clear its `power_valid`. " +
		"Those that start with `measurement_window` or `sample` are the power contract's, and clear `publication_valid` too."},
	{DroppedReading, "Readings that were dropped", "The manifest records these. They invalidate nothing, though the gap that they leave may."},
	{Warning, "Warnings", "These stand in a window's `warnings`. They leave `power_valid` as it is, and fail `--strict`."},
	{Note, "Notes", "These stand only in the `reasons` of a figure. They pass `--strict`."},
	{Finding, "Findings", "A finding says what was seen, in which window and on which worker. It changes no grade. " +
		"One of a window's findings may be its [limit](../details/limits.md). A healthy sweep of long runs has at most `throughput_plateau` or `still_scaling`."},
}

func sentence(clause string) string {
	if first, _, _ := strings.Cut(clause, " "); strings.ContainsAny(first, "./-") { // a file or a flag
		return clause + "."
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

func effects(r *Reason) string {
	if r.Spoils {
		return "the window is not valid"
	}

	switch r.OneFigure {
	case Invalidates:
		return "that figure: invalid"
	case Estimates:
		return "that figure: estimated"
	}

	var list []string
	for subject, name := range []string{Servers: "servers", Client: "client", Energy: "energy"} {
		switch severity := r.Severity(Subject(subject)); {
		case severity == Invalidates && Subject(subject) == Energy && r.Kind != Warning && r.Kind != MetricsFault: // it is not computed at all
			list = append(list, name+": unknown")
		case severity == Invalidates:
			list = append(list, name+": invalid")
		case severity == Estimates && r.Basis != "":
			list = append(list, name+": estimated, as `"+r.Basis+"`")
		case severity == Estimates:
			list = append(list, name+": at best estimated")
		}
	}
	if len(list) == 0 {
		return "none"
	}
	return strings.Join(list, "; ")
}

func TestGoldenPage(t *testing.T) {
	page := testkit.GeneratedFrom("internal/reason") + pageIntroduction
	listed := 0
	for _, section := range sections {
		page += fmt.Sprintf("\n## %s\n\n%s\n\n| Code | Meaning | Remedy | Effect |\n|---|---|---|---|\n", section.title, section.intro)
		for _, r := range table {
			if r.Kind == section.kind {
				page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", r.Code, sentence(r.Meaning), sentence(r.Remedy), effects(r))
				listed++
			}
		}
	}
	require.Len(t, table, listed, "every kind needs a section")
	testkit.Golden(t, testkit.Root("docs", "reference", "reasons.md"), page)
}
