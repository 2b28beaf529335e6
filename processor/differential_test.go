package processor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func describe(timestampNS int64, url, metric string, labels map[string]string, value float64) string {
	return fmt.Sprintf("%d %s %s %q %v", timestampNS, url, metric, labels, value)
}

// plainSamples reads a capture with encoding/json and expfmt, and none of our code.
func plainSamples(t *testing.T, capture string) (samples []string) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	for line := range strings.Lines(capture) {
		var r struct {
			TimestampNS int64  `json:"timestamp_ns"`
			URL         string `json:"endpoint_url"`
			Text        string `json:"text"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		// Without TYPE lines, expfmt leaves histograms as they were sent.
		families, err := parser.TextToMetricFamilies(strings.NewReader(strings.ReplaceAll(r.Text, "# TYPE", "# type") + "\n"))
		require.NoError(t, err)
		for name, family := range families {
			for _, m := range family.GetMetric() {
				labels := map[string]string{}
				for _, l := range m.GetLabel() {
					labels[l.GetName()] = l.GetValue()
				}
				samples = append(samples, describe(r.TimestampNS, r.URL, name, labels, m.GetUntyped().GetValue()))
			}
		}
	}
	slices.Sort(samples)
	return samples
}

func (p processed) described() (samples []string) {
	series := p.series()
	for _, row := range p.samples() {
		s := series[row.SeriesID]
		samples = append(samples, describe(row.TimestampNS, s.EndpointURL, row.Metric, s.Labels, row.Value))
	}
	slices.Sort(samples)
	return samples
}

// randomCapture has series that come, go and change places.
func randomCapture(t *testing.T, seed uint64, scrapes int) string {
	random := rand.New(rand.NewPCG(seed, 1))
	var capture strings.Builder
	for second := range scrapes {
		var lines []string
		for i := range 60 {
			value := []any{i, second, random.Float64() * 1e9, random.Uint64(), "NaN", "-1e-7"}[i%6]
			if i < 50 || random.IntN(2) == 0 {
				lines = append(lines, fmt.Sprintf(`m%d{id="%d",odd="é\"\\<%d"} %v`+"\n", i%7, i, i/55*second, value))
			}
		}
		if random.IntN(5) == 0 {
			random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		}
		body, worker := strings.Join(lines, ""), fmt.Sprint("agg-", random.IntN(3))
		if seed%2 == 0 {
			capture.WriteString(scrape(float64(second), worker, body))
		} else {
			capture.WriteString(foreignScrape(t, float64(second), "http://"+worker, "decode", body))
		}
	}
	return capture.String()
}

func TestTablesEqualPlainJSONAndExpfmt(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		capture := randomCapture(t, seed, 300)
		p := process(t, raw(capture).write(t))
		assert.Equal(t, plainSamples(t, capture), p.described(), "seed %d", seed)
		assert.True(t, slices.IsSortedFunc(p.samples(), func(a, b schema.SampleRow) int {
			return cmp.Or(cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.SeriesID, b.SeriesID), cmp.Compare(a.TimestampNS, b.TimestampNS))
		}))
	}
}

// wideCapture has 600,000 samples, which is more than two row groups hold.
func wideCapture() string {
	var capture strings.Builder
	for second := range 150 {
		var body strings.Builder
		for i := range 4000 {
			fmt.Fprintf(&body, "m%d{id=\"%d\"} %d\n", i%50, i, i%3*second)
		}
		capture.WriteString(scrape(float64(second), fmt.Sprint("decode-", second%3), body.String()))
	}
	return capture.String()
}

func TestOutputDoesNotDependOnTheCores(t *testing.T) {
	dir := files{"raw_prometheus.jsonl": randomCapture(t, 0, 500), "raw_prometheus.2.jsonl": wideCapture()}.write(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := process(t, dir)
	runtime.GOMAXPROCS(7)
	seven := process(t, dir)

	samples := strings.NewReader(testkit.Read(t, seven.out, "samples.parquet"))
	table, err := parquet.OpenFile(samples, samples.Size())
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(table.RowGroups()), 3, "several cores must have had a group to encode")
	for _, path := range testkit.Glob(t, one.out, "*") {
		name := strings.TrimPrefix(path, one.out)
		assert.True(t, testkit.Read(t, path) == testkit.Read(t, seven.out, name), name) //nolint:testifylint // a diff of binary files helps nobody
	}
}
