package processor

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestTheThreeTables(t *testing.T) {
	first := "# HELP b_total Bees.\n# TYPE b_total counter\nb_total{x=\"1\"} 16777217\nb_total{x=\"1\"} 7\na NaN\noops\n"
	fs := raw(scrape(0, "agg-0", first), scrape(2, "agg-0", "b_total{x=\"1\"} 1.32435563e+08\n"))
	fs["scrape_errors.jsonl"] = failure(1, "agg-0", "HTTP 500")
	p := process(t, fs.write(t))

	samples, url, rank := p.samples(), "http://agg-0:1/metrics", new(int64(0))
	require.Len(t, samples, 3)
	assert.True(t, math.IsNaN(samples[0].Value))
	assert.Equal(t, []schema.SampleRow{
		{RunID: p.RunID, TimestampNS: ns(0), Metric: "b_total", Role: "agg", Worker: "agg-0", Rank: rank, Value: 16777217},
		{RunID: p.RunID, TimestampNS: ns(2), Metric: "b_total", Role: "agg", Worker: "agg-0", Rank: rank, Value: 132435563},
	}, samples[1:])
	assert.Equal(t, []schema.SeriesRow{
		{
			RunID: p.RunID, Metric: "b_total", Family: "b_total", Type: "counter", Help: new("Bees."), Labels: map[string]string{"x": "1"},
			EndpointURL: url, Role: "agg", Worker: "agg-0", Rank: rank,
		},
		{RunID: p.RunID, SeriesID: 1, Metric: "a", Family: "a", Type: "untyped", Labels: map[string]string{}, EndpointURL: url, Role: "agg", Worker: "agg-0", Rank: rank},
	}, p.series())
	assert.Equal(t, []schema.ScrapeRow{
		{
			RunID: p.RunID, TimestampNS: ns(0), EndpointURL: url, Role: "agg", Worker: "agg-0", Rank: rank, Up: true,
			Bytes: new(int64(len(first))), Samples: new(int64(2)), BadLines: new(int64(1)), DuplicateLines: new(int64(1)),
		},
		{RunID: p.RunID, TimestampNS: ns(1), EndpointURL: url, Role: "agg", Worker: "agg-0", Rank: rank, Error: new("HTTP 500")},
	}, p.scrapes()[:2])
	assert.Equal(t, schema.ScrapeTotals{Scrapes: 2, FailedScrapes: 1, Samples: 3, BadLines: 1, DuplicateLines: 1}, p.ScrapeTotals)
	assert.Equal(t, p.Summary, new(testkit.Decode[schema.Summary](t, testkit.Read(t, p.out, "summary.json"))))
}

func TestRecordsInAnySpelling(t *testing.T) {
	p := process(t, raw(
		"\ufeff"+`{"timestamp_ns": 1, "endpoint_url": "http://u:secret@h:1/m", "role": "decode", "worker_id": "h", "text": "a{x=\"\u00e9\"} 1\n"}`+"\r\n\r\n",
		`{"endpoint_url":"http://u:secret@h:1/m","role":"decode","text":"a{x=\"é\"} 2","timestamp_ns":2}`+"\n",
		`{"text":"a{x=\u0022é\u0022} 3\u000a","timestamp_ns":3,"endpoint_url":"http:\/\/u:secret@h:1\/m","role":"decode"}`+"\n",
		`{"timestamp_ns":4,"endpoint_url":"http://u:secret@h:1/m","role":"decode","text" : "a{x=\"é\"} 4\n","note":"x\n"}`+"\n",
		`{"timestamp_ns":5,"endpoint_url":"http://u:secret@h:1/m","role":"decode","text":"a{x=\"é\"} 5\n","note":"x\n"}`,
	).write(t))
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, values(p.samples()))
	require.Len(t, p.series(), 1)
	s := p.series()[0]
	assert.Equal(t, []any{"http://h:1/m", "h:1", (*int64)(nil)}, []any{s.EndpointURL, s.Worker, s.Rank})
	assert.Empty(t, p.Warnings)
}

func TestACorruptLineCostsThatLineAlone(t *testing.T) {
	torn := scrape(1, "agg-0", "a 2\nghost 1\n")
	p := process(t, raw(
		scrape(0, "agg-0", "a 1\n"),
		torn[:len(torn)-8]+scrape(2, "agg-0", "a 2\n"),
		"\x00\x00\x00\n", "[]\n", `{"timestamp_ns":1}`+"\n",
		strings.Replace(torn, "ghost", `gho"st`, 1),
		scrape(3, "agg-0", "a 3\n"),
	).write(t))
	assert.Equal(t, []float64{1, 3}, values(p.samples()))
	assert.Len(t, p.series(), 1)
	assert.EqualValues(t, 5, p.CorruptRecords)
	assert.Contains(t, p.warnings(), "the first is line 2")
}

func TestSegmentsMergeInTimeOrder(t *testing.T) {
	p := process(t, files{
		"raw_prometheus.jsonl":    scrape(4, "agg-0", "a 4\n"),
		"raw_prometheus.2.jsonl":  scrape(1, "agg-1", "a 1\n") + scrape(3, "agg-1", "a 3\n"),
		"raw_prometheus.10.jsonl": scrape(0, "agg-0", "a 0\n") + scrape(2, "agg-0", "a 2\n"),
	}.write(t))
	for i, row := range p.scrapes() {
		assert.Equal(t, ns(float64(i)), row.TimestampNS)
		assert.False(t, row.Superseded)
	}
	assert.Equal(t, []float64{0, 2, 4, 1, 3}, values(p.samples()))
}

func TestRunIDSurvivesMovingAndGrowing(t *testing.T) {
	one, two := scrape(0, "agg-0", "a 1\n"), scrape(1, "agg-0", "a 1\n")
	id := process(t, raw(one).write(t)).RunID
	assert.Equal(t, id, process(t, raw(one, two).write(t)).RunID)
	assert.NotEqual(t, id, process(t, raw(two).write(t)).RunID)
}

func TestAnEmptyCaptureNamesItsCause(t *testing.T) {
	for want, fs := range map[string]files{
		"has no capture":           {"other.txt": "x"},
		"is empty":                 raw(),
		"holds no whole record":    raw(`{"timestamp_ns": 1, "endp`),
		"connection refused":       {"raw_prometheus.jsonl": "", "scrape_errors.jsonl": failure(0, "agg-0", "connection refused")},
		"output of srt-process":    {"samples.parquet": ""},
		"jsonl has format version": raw(strings.Replace(scrape(0, "agg-0", "a 1\n"), `"schema_version":1`, `"schema_version":2`, 1)),
		"json has format version":  {"capture.json": `{"schema_version": 2, "plan": 7}`},
	} {
		out := filepath.Join(t.TempDir(), "out")
		_, err := Process(t.Context(), Input{Dir: fs.write(t)}, out)
		require.ErrorContains(t, err, want)
		assert.NoDirExists(t, out)
	}
}

func TestTargetsThatGaveTooLittleAreNamed(t *testing.T) {
	fs := raw(scrape(0, "decode-0", "dynamo_component_uptime 1\n"), scrape(0, "decode-1", ""))
	fs["scrape_errors.jsonl"] = failure(0, "decode-2", "HTTP 404 Not Found")
	fs["capture.json"] = `{"schema_version":1,"stopped_ns":1,"plan":{"targets":[{"url":"http://decode-3:1","role":"decode","worker":"decode-3"}]}}`
	warnings := process(t, fs.write(t)).warnings()
	assert.Regexp(t, "decode-0 .* no engine metrics.*publish_metrics.*--target", warnings)
	assert.Regexp(t, "decode-1 .* no samples.*--enable-metrics", warnings)
	assert.Regexp(t, "decode-2 .* never answered: HTTP 404.*--enable-metrics", warnings)
	assert.Regexp(t, "decode-3 .* was planned, and has no record", warnings)
}

func TestAFailedRunLeavesThePreviousOutput(t *testing.T) {
	var body strings.Builder
	for i := range 10 {
		fmt.Fprintf(&body, "many{id=\"%d\"} 1\n", i)
	}
	p := process(t, raw(scrape(0, "agg-0", "a 1\n")).write(t))
	testkit.Write(t, filepath.Join(p.out, "notes.txt"), "mine")
	dir := raw(scrape(0, "agg-0", body.String())).write(t)

	_, err := Process(t.Context(), Input{Dir: dir, MaxSeries: 9}, p.out)
	require.ErrorContains(t, err, `"many" (10): raise --max-series`)
	assert.Equal(t, []float64{1}, values(p.samples()))

	_, err = Process(t.Context(), Input{Dir: dir, MaxSeries: 10}, p.out)
	require.NoError(t, err)
	assert.Len(t, p.samples(), 10)
	assert.Equal(t, "mine", testkit.Read(t, p.out, "notes.txt"))
	assert.NoDirExists(t, filepath.Join(p.out, ".srtscope-staging"))
}

func TestAUsersFileOfOurNameIsNotReplaced(t *testing.T) {
	out := files{"summary.json": `{"mine": true}`}.write(t)
	_, err := Process(t.Context(), Input{Dir: raw(scrape(0, "agg-0", "a 1\n")).write(t)}, out)
	require.ErrorContains(t, err, "summary.json was not written by srt-process")
	entries, err := os.ReadDir(out)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestALineOverTheLimitCostsThatLine(t *testing.T) {
	long := scrape(1, "agg-0", "a 2\n#"+strings.Repeat("x", 3<<20))
	dir := raw(scrape(0, "agg-0", "a 1\n"), long, scrape(2, "agg-0", "a 3\n")).write(t)
	assert.Equal(t, []float64{1, 2, 3}, values(process(t, dir).samples()))
	p := processInput(t, Input{Dir: dir, MaxLine: 1 << 20})
	assert.Equal(t, []float64{1, 3}, values(p.samples()))
	assert.Contains(t, p.warnings(), "--max-line")
}
