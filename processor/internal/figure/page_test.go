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
| "measured" | The evidence is sound. A [warning](reasons.md#warnings) may still apply. |
| "estimated" | It is [energy whose bounds or readings are in doubt](../power.md#the-three-grades-of-energy), or energy per token [that others shared](../details/limits.md#traffic-from-someone-else), or comes from a gauge that stands in for counters. The truth lies between "low" and "high". |
| "invalid" | It was computed from evidence that is faulty, so do not rely on it. It is never ranked or averaged. |

The column "reasons" gives the [codes](reasons.md) behind any grade but "measured". Every figure of a window that is not
[valid](../details/windows.md#when-a-window-is-valid) is invalid. Each section below says what else makes its figures invalid.

## Bounds

The true value lies from "low" to "high". These figures have bounds, and for the others both are null.

- A count of the servers is in doubt where two scrapes straddle one of the window's bounds, and so is every rate, share and
  mean time that follows from counts, except "load_share". [Counting](../details/counting.md) has the rules. "high" is null where some of the counting was not seen.
- A percentile of the servers comes from a histogram, so it is known only to lie in some buckets. The last bucket has no
  upper end, and a percentile in it has only "low".
- An estimate of energy is bounded by sliding the window by "bounds_uncertainty_s" either way, while power is held at the
  lower, or the higher, of each two neighbouring readings. That leaves out the sensor's own error.
- The energy of CPUs and nodes [has bounds whatever its grade](../details/cpu-and-node-energy.md#grades-and-bounds).
`

var sections = []struct {
	source       Source
	title, intro string
}{
	{ClientElseServers, "Throughput", `These have the grade of the rate that they come from.`},
	{Client, "From the client's result", `These are invalid if the result has counts that cannot be true. Any other percentile that the client gave is a
figure too, such as "client_ttft_p99.9_s". Where it gave no median, 90th or 99th percentile, they come from its requests, interpolated
linearly as NumPy does. A latency with no samples is unknown, whatever the client wrote.`},
	{Servers, "From the servers' metrics", `These are invalid unless the window has "metrics_valid". One is also invalid if it is outside what it can be, such as a
share above 1, and its column is then null. [Engines](engines.md) says which metrics give each.`},
	{ClientAndServers, "The servers against the client", `These are invalid if the figures of either are.`},
	{Power, "From the power readings", `These have the window's "energy_grade". Without "power_valid", the other tables have them in columns that
start with "estimated_". Those marked with * have no such column, and are unknown where the energy is an estimate that lacks "power_valid".
Energy per request or token needs that count of the client's to be a positive whole number.`},
	{Hosts, "CPUs and whole nodes", `These are only in "figures.parquet". Each has a grade of its own, and always has bounds.
[CPU and node energy](../details/cpu-and-node-energy.md) says what gives them, and what they leave out.`},
	{PowerAndHosts, "GPUs and CPUs together", `This is only in "figures.parquet". It has the worse grade of the two, and the sum of their bounds.`},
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
	testkit.Golden(t, testkit.Root("docs", "reference", "figures.md"), page)
}
