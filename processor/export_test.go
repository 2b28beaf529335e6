package processor

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
)

func exported(t *testing.T, dir string, selection Selection) (text string, samples int64) {
	var out strings.Builder
	samples, err := Export(t.Context(), Input{Dir: dir}, selection, &out)
	require.NoError(t, err)
	return out.String(), samples
}

func TestExportsAreFiltered(t *testing.T) {
	dir := raw(every(9, bodies{"agg-0": rising(map[string]float64{"a_total": 1, `b{x="1"}`: 2})})).write(t)
	powerkit.Window{Concurrency: 4, From: 2, To: 4}.Write(t, dir)
	for _, format := range ExportFormats() {
		for want, s := range map[int64]Selection{
			20: {}, 10: {Metrics: []string{"a*"}}, 4: {Concurrencies: []int{4}}, 2: {Metrics: []string{"b", "c"}, Concurrencies: []int{4}}, 0: {Metrics: []string{"c"}},
		} {
			s.Format = format
			_, samples := exported(t, dir, s)
			assert.Equal(t, want, samples, s)
		}
		_, err := Export(t.Context(), Input{Dir: dir}, Selection{Format: format, Concurrencies: []int{8}}, new(bytes.Buffer))
		require.ErrorContains(t, err, "no finished window of concurrency 8")
	}

	text, _ := exported(t, dir, Selection{Format: "arrow", Metrics: []string{"b"}, Concurrencies: []int{4}})
	file, err := ipc.NewFileReader(bytes.NewReader([]byte(text)))
	require.NoError(t, err)
	defer file.Close()
	record, err := file.Record(0)
	require.NoError(t, err)
	row := testkit.Decode[[]map[string]any](t, testkit.JSON(t, record))[1]
	assert.JSONEq(t, `{"run_id":"`+process(t, dir).RunID+`","timestamp_ns":1800000003000000000,"series_id":1,"metric":"b","labels":[{"key":"x","value":"1"}],
		"endpoint_url":"http://agg-0:1/metrics","role":"agg","worker":"agg-0","rank":0,"window_id":"c4","concurrency":4,"value":6}`, testkit.JSON(t, row))
}

func TestAnExportSaysWhatItLost(t *testing.T) {
	var warnings []string
	in := Input{Dir: raw(scrape(0, "agg-0", "a 1\n"), "torn").write(t), Warn: func(message string) { warnings = append(warnings, message) }}
	_, err := Export(t.Context(), in, Selection{Format: "server-metrics"}, new(bytes.Buffer))
	require.NoError(t, err)
	assert.Equal(t, []string{"raw_prometheus.jsonl: 1 torn or corrupt line was left out; it is line 2"}, warnings)
}

func TestOpenMetrics(t *testing.T) {
	body := `{"a.b",job="theirs",x="q\"\n",empty=""} NaN` + "\n"
	dir := raw(scrape(1.25, "agg-0", body), scrape(1.2501, "agg-0", body), scrape(0.5, "agg-0", body)).write(t)
	text, _ := exported(t, dir, Selection{Format: "openmetrics"})
	assert.Equal(t, `a_b{exported_job="theirs",instance="agg-0:1",job="agg",role="agg",run_id="`+process(t, dir).RunID+
		`",worker="agg-0",x="q\"\n"} NaN 1800000001.2505`+"\n# EOF\n", text)
}

func TestOpenMetricsKeepsEveryLabelOfThoseThatEscapeToOneName(t *testing.T) {
	const count = 2000
	var labels []string
	for i := range count {
		labels = append(labels, fmt.Sprintf(`"a%c"="%d"`, '一'+i, i))
	}
	text, _ := exported(t, raw(scrape(0, "agg-0", "m{"+strings.Join(labels, ",")+"} 1\n")).write(t), Selection{Format: "openmetrics"})

	assert.Len(t, regexp.MustCompile(`a_\w*="\d+"`).FindAllString(text, -1), count)
	assert.Less(t, len(text), 60*count, "a name does not grow with their number")
}

func TestServerMetrics(t *testing.T) {
	text, _ := exported(t, raw(
		foreignScrape(t, 1, "http://f:1/metrics", "frontend", "a 1\nonly 2\nnan NaN\n"),
		scrape(2, "prefill-0", "b 3\n"),
		scrape(2, "prefill-0", "b 3\n"),
		scrape(2, "agg-0", "b{dynamo_component=\"own\"} 4\nc 5\n"),
		foreignScrape(t, 1, "http://f:2/metrics", "frontend", "a 1\n"),
		scrape(3, "agg-0", "nan NaN\n"),
	).write(t), Selection{Format: "server-metrics"})
	lines := strings.Split(strings.TrimSpace(text), "\n")
	require.Len(t, lines, 2)
	assert.JSONEq(t, `{"timestamp_ns":1800000001000000000,"metrics":{"only":[{"labels":{},"value":2}],
		"a":[{"labels":{"srtscope_endpoint":"http://f:1/metrics"},"value":1},{"labels":{"srtscope_endpoint":"http://f:2/metrics"},"value":1}]}}`, lines[0])
	assert.JSONEq(t, `{"timestamp_ns":1800000002000000000,"metrics":{
		"b":[{"labels":{"worker_id":"prefill-0","dynamo_component":"prefill"},"value":3},{"labels":{"worker_id":"agg-0","dynamo_component":"own"},"value":4}],
		"c":[{"labels":{"worker_id":"agg-0","dynamo_component":"backend"},"value":5}]}}`, lines[1])
}
