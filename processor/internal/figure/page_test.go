package figure

import (
	"fmt"
	"strings"
	"testing"

	"srtscope/internal/testkit"
)

const pageIntroduction = `# Figures

A figure is a named number about one [window](../concepts.md), such as its throughput or its joules per token. It is given for the whole
deployment, for each worker, or for both. This page lists every figure. Use these names in "--slo" and "--gate", and to query the tables.

A figure that is known has a row in [figures.parquet](tables.md#figuresparquet-a-known-figure-of-a-window), with its unit, its bounds and its
grade. A figure that is unknown has no row, and is never given as 0. Most figures also have a column of the same name: those of the deployment in
"windows.parquet", and those of a worker in "workers.parquet".

In the tables below, the unit share means a part of a whole, from 0 to 1. The column Better says which way "srt-process compare" counts as an improvement.

## Grades

A figure's grade says how far you can rely on it.

| Grade | Meaning |
|---|---|
| "measured" | The evidence is sound. A [warning](reasons.md#warnings) may still apply. |
| "estimated" | The evidence leaves some doubt, and the truth lies between "low" and "high". This is the grade of [energy whose window or readings are in doubt](../power.md#the-three-grades-of-energy), of energy per token when [someone else used the servers too](../details/limits.md#traffic-from-someone-else), and of a figure that comes from a gauge because the engine has no counters for it. |
| "invalid" | It was computed from evidence that is faulty, so do not rely on it. It is never ranked or averaged. |

For any grade but "measured", the column "reasons" has the [codes](reasons.md) that say why. Every figure of a window that is not
[valid](../details/windows.md#when-a-window-is-valid) is invalid. Each section below says what else makes its figures invalid.

## Bounds

Some figures cannot be known exactly, even from sound evidence. They have the bounds "low" and "high", between which the true value lies.
For all other figures, both are null.

- **The servers' counts.** A window rarely starts or ends just at a scrape, so it is not known how much of the work between two scrapes
  fell inside it. That gives bounds to every count, and to every rate, share and mean time that follows from counts, except "load_share".
  "high" is null if some of the counting was not seen, as after a restart. [Counting](../details/counting.md) has the rules.
- **The servers' percentiles.** These come from histograms, which tell only the buckets that a percentile may lie in. The last bucket has no
  upper end, so a percentile in it has only "low".
- **Estimates of GPU energy** [have bounds from the doubt of their window and readings](../details/energy.md#the-bounds-of-an-estimate).
- **The energy of CPUs and nodes** [has bounds whatever its grade](../details/cpu-and-node-energy.md#grades-and-bounds).
`

var sections = []struct {
	source       Source
	title, intro string
}{
	{ClientElseServers, "Throughput", `These come from the client's rate of output tokens if it gave one, and else from the servers'. They have the grade of that rate.`},
	{Client, "From the client's result", `These are what the load generator measured. They are invalid if its result has counts that cannot be true.

Any other percentile that the client gave is a figure too, such as "client_ttft_p99.9_s". If it gave no median, 90th or 99th percentile, that is
computed from its requests, interpolated linearly as NumPy does. A latency with no samples is unknown, whatever the client wrote.
In "--slo" and "--gate", the latencies also have [short names](../details/configurations.md#short-names-of-latencies).`},
	{Servers, "From the servers' metrics", `These are what the servers reported about themselves, and [Engines](engines.md) says which metrics give each. They are invalid
unless the window has "metrics_valid". A single figure is also invalid if it cannot be true, such as a share above 1. Its column in the other tables is then null.

A request may pass through a frontend, a prefill worker and a decode worker, and must count once. So the deployment's requests and tokens are counted
at one role, which the column "server_level" of "windows.parquet" names. The workers that generate tokens are those of the roles decode and agg.`},
	{ClientAndServers, "The servers against the client", `These show whether the servers did the work that the client counted. They are invalid if the figures of either side are.`},
	{Power, "From the power readings", `These are of the GPUs alone, and have the window's "energy_grade". Energy per request or per token is given only if the client's
count of those is a positive whole number.

In "windows.parquet" and "workers.parquet", their columns are null unless the window has "power_valid". An estimate stands in a column of its own,
whose name starts with "estimated_". The figures marked with * have no such column, so they are unknown where the energy is an estimate and lacks "power_valid".`},
	{Hosts, "CPUs and whole nodes", `These are only in "figures.parquet". Each has a grade of its own, and always has bounds.
[CPU and node energy](../details/cpu-and-node-energy.md) says how to record them, and what they leave out.`},
	{PowerAndHosts, "GPUs and CPUs together", `This is only in "figures.parquet". It has the worse of the grades of its two parts, and the sum of their bounds.`},
	{Capture, "About the GPUs and the capture", `These describe the recording itself and the state of the GPUs, and are always measured.`},
}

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
	page := testkit.GeneratedFrom("the table in `processor/internal/figure`, and the text in its `page_test.go`")
	page += testkit.Markdown(pageIntroduction)
	for _, section := range sections {
		page += fmt.Sprintf("\n## %s\n\n%s\n\n", section.title, testkit.Markdown(section.intro))
		page += "| Figure | Unit | For | Better | Meaning |\n|---|---|---|---|---|\n"
		for _, f := range table {
			if f.Source == section.source {
				page += tableRow(f)
			}
		}
	}
	testkit.Golden(t, testkit.Root("docs", "reference", "figures.md"), page)
}
