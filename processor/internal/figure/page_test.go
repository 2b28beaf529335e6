package figure

import (
	"fmt"
	"strings"
	"testing"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Figures

A figure is a named number about one window, for the whole deployment or for one worker. Each known one has a row in
[figures.parquet](tables.md#figuresparquet-a-known-figure-of-a-window), with its unit, its bounds and its grade. Most also have a column of the same name in
"windows.parquet" (the deployment) or "workers.parquet". A share runs from 0 to 1.

## Grades

| Grade | Meaning |
|---|---|
| "measured" | The verdict on the evidence is that it is sound. A [warning](reasons.md#warnings) may still apply. |
| "estimated" | It is energy that can be computed but [not published](power.md#estimates). In the other tables it stands in a column that starts with "estimated_". |
| "invalid" | It was computed from evidence that is faulty, so do not rely on it. |

The column "reasons" gives the [codes](reasons.md) behind any grade but "measured". Each section below says what makes
its figures invalid.

## Bounds

Two kinds of figure have bounds, and for the others "low" and "high" are null.

- A percentile of the servers comes from a histogram, so it is known only to lie in its bucket. The value assumes that
  the bucket is filled evenly. The last bucket has no upper end, and a percentile in it has only "low".
- An estimate of energy may be off by as much as it moves when the window slides by "bounds_uncertainty_s". That leaves
  out the sensor's own error.
`

var sections = []struct {
	source       Source
	title, intro string
}{
	{ClientElseServers, "Throughput", `These have the grade of the rate that they come from.`},
	{Client, "From the client's result", `These are invalid if the window is incomplete, or if the result does not belong to it.`},
	{Servers, "From the servers' metrics", `These are invalid unless the window has "metrics_valid". An increase is interpolated at the window's
bounds. A sum is unknown if a process that belongs in it does not bracket the window.`},
	{ClientAndServers, "The servers against the client", `These are invalid if the figures of either are.`},
	{Power, "From the power readings", `These are measured if the window has "power_valid". Otherwise they are estimated or unknown, and those
marked with * are unknown. Energy per request or token needs all three of the client's counts to be positive whole numbers.`},
	{Capture, "About the GPUs and the capture", `These are always measured.`},
}

// markdown turns the double quotes of this file's texts into backticks, which a raw string cannot hold.
func markdown(text string) string { return strings.ReplaceAll(text, `"`, "`") }

func tableRow(f *Figure) string {
	name := "`" + f.Name + "`"
	if f.Source == Power && !columnsOf[Deployment].allowEstimate(f) {
		name += " *"
	}
	scope := map[Scope]string{Deployment: "deployment", Worker: "worker", Both: "both"}[f.Scope]
	better := map[Direction]string{Higher: "higher", Lower: "lower"}[f.Better]
	meaning := strings.ToUpper(f.Meaning[:1]) + f.Meaning[1:] + "."
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", name, f.Unit, scope, better, meaning)
}

func TestGoldenPage(t *testing.T) {
	page := testkit.GeneratedFrom("processor/internal/figure") + markdown(pageIntroduction)
	for _, section := range sections {
		page += fmt.Sprintf("\n## %s\n\n%s\n\n", section.title, markdown(section.intro))
		page += "| Figure | Unit | For | Better | Meaning |\n|---|---|---|---|---|\n"
		for _, f := range table {
			if f.Source == section.source {
				page += tableRow(f)
			}
		}
	}
	testkit.Golden(t, testkit.Root("docs", "figures.md"), page)
}
