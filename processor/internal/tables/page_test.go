package tables

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/processor/internal/figure"
	"srtscope/processor/internal/run"
	"srtscope/schema"
)

const pageIntroduction = `# The tables

"srt-process" writes a run as Parquet tables, which pandas, Polars, DuckDB and Spark can read. This page lists every column.
[Notebooks](../notebooks.md) shows how to query them, and [The processed directory](../details/processed-directory.md) describes the files beside them.

These rules hold for every table:

- It is always written, even if it is empty, and is compressed with zstd.
- What is unknown is null, never 0. A type with a ? may be null.
- A name that ends in "_s", "_w" or "_j" is in seconds, watts or joules. A time in "_ns" is nanoseconds since the Unix epoch, as a plain integer, since Spark refuses timestamps of that precision.
- Columns are only ever added. The metadata key "srtscope.schema_version" has the version of the format.
  The first release [gave wrong values in some columns](../details/processed-directory.md#upgrading-from-the-first-release).
`

const commonIntroduction = `
## Common columns

These columns mean the same in each table that has them, unless that table lists them again. In a capture that srt-slurm wrote itself,
workers are [matched to their names](../details/counting.md#srt-slurms-own-captures) where that is possible.
`

// commonColumns have their meanings from schema.SampleRow, which has them all.
var commonColumns = []string{"run_id", "timestamp_ns", "series_id", "metric", "role", "worker", "rank", "window_id", "concurrency"}

// tableSection describes one table. Its columns come from its row's type.
type tableSection struct {
	file, rowIs string
	row         any
	figures     figure.Scope // those that may have a column in it
	intro       string
	notes       string
}

var tableSections = []tableSection{
	{
		file: schema.RunsTable, rowIs: "the run", row: schema.RunRow{},
		intro: `It has one row. When you read many runs as one data set, join their other tables to it by "run_id".
[Settings](../details/settings.md) explains names, tags and settings.`,
	},
	{
		file: schema.FiguresTable, rowIs: "a known figure of a window", row: schema.FigureRow{},
		intro: `Start here for results: it has every figure, with its bounds and its grade. [Figures](figures.md) lists them, and explains
bounds and grades. A figure that is unknown has no row.`,
	},
	{
		file: schema.WindowsTable, rowIs: "a window", row: schema.WindowRow{}, figures: figure.Deployment,
		intro: `It says what each [window](../details/windows.md) was, and whether it can be trusted. [Reasons](reasons.md) explains its codes,
[How GPU energy is computed and judged](../details/energy.md#the-power-contract) its "power_valid" and "estimated_basis", and [Limits](../details/limits.md) its "leading_limit". A concurrency that was
expected and never ran has a row with only that concurrency and its reasons, and no rows in "figures.parquet".`,
		notes: `Goodput, interactivity, the client's other percentiles and several more figures are only in "figures.parquet".`,
	},
	{
		file: schema.WorkersTable, rowIs: "a worker in a window", row: schema.WorkerRow{}, figures: figure.Worker,
		intro: `Frontends have rows too. A worker that was planned and never scraped has a row with a "coverage" of 0.`,
	},
	{
		file: schema.RequestsTable, rowIs: "a request that a client recorded", row: schema.RequestRow{},
		intro: `[Clients](clients.md) says what makes each client record its requests, and which of them record start times. Warm-up requests are left out.`,
		notes: `"running", "waiting" and "kv_usage" come from each worker's last scrape before "start_ns". They are null if a worker has no scrape within three intervals.`,
	},
	{
		file: schema.StatsTable, rowIs: "a series in a window", row: schema.StatsRow{},
		intro: `It says what every series did in each window in which it was seen, whatever its engine. Join "series.parquet" on "run_id" and "series_id" for the
labels, or let ["srt-process metric"](../details/metrics.md) add the rows up for you. They have no grade, so check the window's "valid" and "metrics_valid".`,
		notes: `[Counting](../details/counting.md#counters-at-the-bounds) says how an increase and its bounds are found. Some series lack a part of them:

- A series without a "TYPE" line is taken for a gauge. It also has an increase if its name ends in "_total", "_sum", "_count" or "_bucket".
- A series that [moved as no counter does](../details/counting.md#counters-that-fall) has no increase.
- A series whose server has no scrape on one side of the window has only "increase_low".
- A series that was reset or vanished has no "increase_high".`,
	},
	{
		file: schema.SignalsTable, rowIs: "a successful scrape of a server", row: schema.SignalRow{},
		intro: `Use it to plot a run over time. Its columns are signals: a few quantities that mean the same for every engine. [Engines](engines.md) has the
metrics behind them, and [Counting](../details/counting.md#adding-up) says how a server's series are added up, and
[what counts as a restart](../details/counting.md#counters-that-fall). A server of no known engine has null signals, and a server's first scrape has no increases.`,
		notes: `Three columns still differ by engine:

- SGLang and TensorRT-LLM count "output_tokens" when a request ends, so their rates come in steps.
- A Dynamo worker without engine metrics, SGLang's gateway and a disaggregating router count requests as they arrive. Their
  "requests" are arrivals here, and only the figures take the failures away.
- On a vLLM without "prompt_tokens_cached_total", "cached_tokens" is the hits as it counts them, and may exceed "prompt_tokens".`,
	},
	{
		file: schema.PowerTable, rowIs: "a GPU reading", row: run.PowerRow{},
		intro: `These are the readings that energy is computed from. They come from the power packages, one [attempt](../details/attempts.md) after another.
With "--power-log" they are those of the log's GPUs that count, and "hostname" is [the log's node](../details/power-logs.md#several-nodes).`,
	},
	{
		file: schema.GPUsTable, rowIs: "a GPU in a scrape of its exporter", row: schema.GPURow{},
		intro: `It has the state of every GPU that an exporter reported, whether or not a worker uses it, except in superseded scrapes. A reading that is absent,
blank or impossible is null. If a power log has more than the power, each GPU's first row of each second is here too, before the rows of any exporter.`,
	},
	{
		file: schema.SamplesTable, rowIs: "a sample line of a scrape", row: schema.SampleRow{},
		intro: `It has every sample that was scraped, and is by far the longest table. Filter on "metric" to skip most of the file, since a row group spans few metrics.

The file is not sorted as a whole, so ask for the order that you need. Successive scrapes are gathered into a batch of 12 to 48 MiB, which is larger if the servers
send more series. Each batch is sorted by metric, series and time, and cut into row groups of about 128 Ki rows.`,
		notes: `A sample's own timestamp and exemplar are dropped. If an answer has a series twice, the first value counts.`,
	},
	{
		file: schema.SeriesTable, rowIs: "a series of an endpoint", row: schema.SeriesRow{},
		intro: `A series is a metric with one set of labels, at one URL. Join this table to "samples.parquet" or "stats.parquet" on "run_id" and "series_id".`,
	},
	{
		file: schema.ScrapesTable, rowIs: "a request to a target", row: schema.ScrapeRow{},
		intro: `It has the scrapes that failed as well as those that succeeded, so it shows when and why a recording has gaps.`,
	},
}

func TestGoldenPage(t *testing.T) {
	comments := fieldComments(t, "schema", "processor/internal/run")

	page := testkit.GeneratedFrom("the types in `schema` and their comments, the table of figures, and the text in `processor/internal/tables/page_test.go`")
	page += testkit.Markdown(pageIntroduction) + "\n| Table | Has a row for |\n|---|---|\n"
	for _, s := range tableSections {
		page += fmt.Sprintf("| [%s](#%s) | %s |\n", s.file, s.anchor(), strings.ToUpper(s.rowIs[:1])+s.rowIs[1:])
	}

	common := slices.DeleteFunc(columnsOf(reflect.TypeFor[schema.SampleRow](), comments), func(c pageColumn) bool {
		return !slices.Contains(commonColumns, c.name)
	})
	page += testkit.Markdown(commonIntroduction) + columnTable(common)

	for _, s := range tableSections {
		page += s.text(t, columnsOf(reflect.TypeOf(s.row), comments), common)
	}
	testkit.Golden(t, testkit.Root("docs", "reference", "tables.md"), page)
}

func TestThePageHasEveryTable(t *testing.T) {
	var described []string
	for _, s := range tableSections {
		described = append(described, s.file)
	}

	isNoTable := func(name string) bool { return !strings.HasSuffix(name, ".parquet") }
	assert.ElementsMatch(t, slices.DeleteFunc(slices.Clone(Names), isNoTable), described)
}

func (s tableSection) anchor() string {
	return strings.ReplaceAll(s.file, ".", "") + "-" + strings.ReplaceAll(strings.ToLower(s.rowIs), " ", "-")
}

func (s tableSection) text(t *testing.T, columns, common []pageColumn) string {
	var shared []string
	var own, figures []pageColumn
	for _, c := range columns {
		isCommon := slices.ContainsFunc(common, func(other pageColumn) bool {
			return c.name == other.name && c.kind == other.kind && (c.meaning == "" || c.meaning == other.meaning)
		})

		switch meaning := figureMeaning(c.name, s.figures); {
		case isCommon:
			shared = append(shared, "`"+c.name+"`")
		case meaning != "":
			figures = append(figures, pageColumn{c.name, c.kind, meaning})
		default:
			assert.NotEmpty(t, c.meaning, "the column %s of %s needs a comment on its field", c.name, s.file)
			own = append(own, c)
		}
	}

	text := fmt.Sprintf("\n## %s: %s\n\n%s\n", s.file, s.rowIs, testkit.Markdown(s.intro))
	text += fmt.Sprintf("\nOf the [common columns](#common-columns), it has %s.\n", strings.Join(shared, ", "))
	text += columnTable(own)
	if len(figures) > 0 {
		text += testkit.Markdown(figuresIntroduction) + columnTable(figures)
	}
	if s.notes != "" {
		text += "\n" + testkit.Markdown(s.notes) + "\n"
	}
	return text
}

const figuresIntroduction = `
The columns below hold [figures](figures.md), without their grades. Those that come from the power readings are null unless the window has
"power_valid". An [estimate](../details/energy.md#the-columns-of-an-estimate) stands in a column that starts with "estimated_".
`

func columnTable(columns []pageColumn) string {
	if len(columns) == 0 {
		return ""
	}

	text := "\n| Column | Type | Meaning |\n|---|---|---|\n"
	for _, c := range columns {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", c.name, c.kind, strings.ReplaceAll(c.meaning, "|", `\|`))
	}
	return text
}
