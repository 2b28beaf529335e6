//go:build corpus

package processor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func TestCorpusSrtSlurmRun(t *testing.T) {
	dir := testkit.Corpus(t, "real", "srt-slurm-run")
	p := process(t, dir)
	assert.EqualValues(t, 27, p.Scrapes)
	assert.EqualValues(t, 4572, p.Samples)
	assert.Equal(t, plainSamples(t, testkit.Read(t, dir, "raw_prometheus.jsonl")), p.described())
}

func TestCorpusSrtSlurmRunsWorkersStandOnce(t *testing.T) {
	p := process(t, testkit.Corpus(t, "real", "srt-slurm-run"))

	var rows []string
	for _, w := range testkit.Rows[schema.WorkerRow](t, p.out, "workers.parquet") {
		rows = append(rows, fmt.Sprint(*w.Concurrency, " ", w.Role, " ", w.Worker, " ", w.Running != nil, " ", w.GPUEnergyJ != nil))
	}
	assert.Equal(t, []string{
		"4 frontend 127.0.0.1:18000 false false", "4 prefill prefill-0 true true", "4 decode decode-0 true true",
		"16 frontend 127.0.0.1:18000 false false", "16 prefill prefill-0 true true", "16 decode decode-0 true true",
	}, rows)

	var scraped []string
	for _, s := range testkit.Rows[schema.ScrapeRow](t, p.out, "scrapes.parquet")[:3] {
		scraped = append(scraped, s.Worker)
	}
	assert.ElementsMatch(t, []string{"127.0.0.1:18000", "127.0.0.1:17500", "127.0.0.1:17501"}, scraped, "the names of the first release")
}

func TestCorpusSrtSlurmRunsEnergy(t *testing.T) {
	report := judge(t, Input{Dir: testkit.Corpus(t, "real", "srt-slurm-run")})
	assert.True(t, report.PublicationValid)
	assert.InDelta(t, 2201.7664635, *report.Windows[0].TotalGPUEnergyJ, 1e-7)
	assert.InDelta(t, 2201.7625267, *report.Windows[1].TotalGPUEnergyJ, 1e-7)
}

// sumOf adds up a metric's samples in a body, by pattern matching alone. It is nil if there are none.
func sumOf(t *testing.T, body string, names ...string) (sum *float64) {
	for _, match := range regexp.MustCompile(`(?m)^(?:`+strings.Join(names, "|")+`)(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(body, -1) {
		sum = new(*cmp.Or(sum, new(0.0)) + testkit.Decode[float64](t, match[1]))
	}
	return sum
}

// After a first scrape without them, a body's counters all rose from 0.
func TestCorpusSignals(t *testing.T) {
	for _, path := range testkit.Glob(t, testkit.Corpus(t, "real"), "*", "*.prom") {
		body := testkit.Read(t, path)
		row := process(t, raw(scrape(0, "agg-0", "up 1\n"), scrape(1, "agg-0", body)).write(t)).signals()[1]
		assert.Equal(t, []*float64{
			sumOf(t, body, "vllm:num_requests_running", "sglang:num_running_reqs", "llamacpp:requests_processing"),
			sumOf(t, body, "vllm:num_requests_waiting", "sglang:num_queue_reqs", "llamacpp:requests_deferred"),
			cmp.Or(sumOf(t, body, "vllm:kv_cache_usage_perc", "sglang:token_usage", "trtllm_kv_cache_utilization"), sumOf(t, body, "vllm:gpu_cache_usage_perc")),
			sumOf(t, body, `\w+:prompt_tokens_total`),
			cmp.Or(sumOf(t, body, "vllm:prompt_tokens_cached_total"), sumOf(t, body, "vllm:prefix_cache_hits_total")),
			sumOf(t, body, `\w+:generation_tokens_total`, "llamacpp:tokens_predicted_total"),
			sumOf(t, body, "vllm:request_success_total"),
			sumOf(t, body, "vllm:num_preemptions_total"),
		}, []*float64{row.Running, row.Waiting, row.KVUsage, row.PromptTokens, row.CachedTokens, row.OutputTokens, row.Requests, row.Preemptions}, path)
	}
}

func TestCorpusServerMetricsExport(t *testing.T) {
	text, _ := exported(t, testkit.Corpus(t, "real", "srt-slurm-run"), Selection{Format: "server-metrics"})
	samples := 0
	for line := range strings.Lines(text) {
		for _, list := range testkit.Decode[struct{ Metrics map[string][]any }](t, line).Metrics {
			samples += len(list)
		}
	}
	assert.Equal(t, 4572, samples)
}

// sampleRuns returns the input of each log directory in the corpus' runs/.
func sampleRuns(t *testing.T) (inputs []Input) {
	for _, capture := range testkit.Glob(t, testkit.Corpus(t, "runs"), "*", "capture.json") {
		in := Input{Dir: copyOf(t, filepath.Dir(capture))}
		if filepath.Base(in.Dir) == "vllm-sweep" { // it has no windows of its own
			in.Results = []string{"results/*/*/run=*.json"}
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func TestCorpusFiguresEqualTheirColumns(t *testing.T) {
	grades := map[string]int{}
	for _, in := range sampleRuns(t) {
		p := processInput(t, in)
		assert.NotEmpty(t, p.Windows, in.Dir)
		requireFiguresEqualColumns(p, grades)
	}
	assert.Greater(t, grades["measured"], 1000)
	assert.Greater(t, grades["estimated"], 100)
}

func TestCorpusRunsAreTheSameWhenReadBack(t *testing.T) {
	for _, in := range append(sampleRuns(t), Input{Dir: copyOf(t, testkit.Corpus(t, "real", "srt-slurm-run"))}) {
		requireSameWhenReadBack(t, in)
	}
}
