package reason

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Reasons, warnings and findings

When srtscope distrusts a figure, or sees something that holds a benchmark back, it names the cause with a code such as "scrape_gap".
The terminal and the report tell each cause once, with the windows that it touches, what was seen, and the code in brackets. The tables
and "summary.json" have the same codes. Look a code up here to learn exactly when it is given, and what to do about it.

The column Effect says what the code does to the [grade](figures.md#grades) of the window's figures:

| Effect | Meaning |
|---|---|
| the window is not valid | Every figure of the window is invalid, and it is [left out](../details/windows.md#when-a-window-is-valid) of means, comparisons and rankings |
| servers, client, energy | The figures from the servers' metrics, from the client's result, or from the GPUs' power get the grade that follows. Where energy is unknown, it is not computed at all |
| estimated, as "word" | That word stands in the column "estimated_basis" of "windows.parquet" |
| that figure | Only the figure that the code is about gets the grade |
| none | No grade changes |

Several codes are about the power package: the folder "power/" of a log directory, which holds the GPUs' readings and the windows that they
are published for. Its format and its rules are srt-slurm's, and are called the contract here. The collector is the program that wrote the
package, which is "srt-capture run --power" or srt-slurm's own. [Power](../power.md) explains its verdicts.
`

var sections = []struct {
	kind         Kind
	title, intro string
}{
	{RunFault, "Windows that are not valid", `The client's run itself went wrong. These codes are listed in a window's "reasons", and make "valid" false.
So does every code further down whose effect says that the window is not valid.`},
	{MetricsFault, "Metrics that are not valid", `The scrapes do not show what the servers did in the window. These codes are listed in its "metrics_reasons", and make
"metrics_valid" false. So can "window_bounds_inferred" and "clock_step", further down.`},
	{PackageFault, "Faults of the power package", `Something is wrong with the package as a whole. These codes make its "publication_valid" false, and "power_valid" in every window.`},
	{WindowFault, "Faults of a window", `The power of one window cannot be published. These codes are listed in its "power_reasons", and make its "power_valid" false.
Those that start with "measurement_window" or "sample" are the contract's, and make the package's "publication_valid" false too.`},
	{DroppedReading, "Readings that were dropped", `The collector could not use a reading, and noted why in "power/manifest.json". That makes nothing invalid by itself, but many
dropped readings leave a gap, which does.`},
	{Warning, "Warnings", `Something deserves a look before you rely on the window. These codes are listed in its "warnings", and make "srt-process --strict"
exit 3. They leave "power_valid" as it is, even where they lower the grade of the energy.`},
	{Note, "Notes", `These are no faults. They only explain a figure's grade, in the column "reasons" of "figures.parquet", and they pass "--strict".`},
	{Finding, "Findings", `A finding is about the deployment or the benchmark, and not about the measurement, so it changes no grade. It says what was seen,
in which window and on which worker. One of a window's findings may be named as its [limit](../details/limits.md), the thing that held it back.
A healthy sweep of long runs has at most "throughput_plateau" or "still_scaling".`},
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
	page := testkit.GeneratedFrom("the table in `internal/reason`, and the text in its `page_test.go`") + testkit.Markdown(pageIntroduction)
	listed := 0
	for _, section := range sections {
		page += fmt.Sprintf("\n## %s\n\n%s\n\n", section.title, testkit.Markdown(section.intro))
		page += "| Code | Meaning | Remedy | Effect |\n|---|---|---|---|\n"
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
