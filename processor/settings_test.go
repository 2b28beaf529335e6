package processor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/processor/internal/run"
)

func TestSettingsOfServers(t *testing.T) {
	const body = `vllm:num_requests_running{engine="0",model_name="tiny"} 1
vllm:cache_config_info{engine="0",block_size="16",client="own",empty="",api_key="k",model_name="tiny"} 1
vllm:lora_requests_info{running_lora_adapters="a"} 1
python_info{version="3.12"} 1
build_info{version="7",hostname="n1"} 1
client_info{backend="b"} 1
`
	router := `dynamo_frontend_requests_total{model="mistyped"} 1` + "\n"
	p := process(t, raw(scrape(0, "agg-0", body), scrape(0, "frontend-0", router)).write(t))

	assert.Equal(t, map[string]string{
		"model":               "tiny",
		"block_size":          "16",
		"api_key":             "(withheld)",
		"vllm.client":         "own",
		"python.version":      "3.12",
		"build.version":       "7",
		"client_info.backend": "b",
	}, p.Settings)
}

func TestSettingsWhereWorkersDisagreeDoNotDependOnTheirOrder(t *testing.T) {
	workers := [][2]string{
		{"prefill-0", `vllm:cache_config_info{cache_dtype="fp8",block_size="16",model_name="a"} 1`},
		{"decode-0", `vllm:cache_config_info{cache_dtype="fp8",block_size="128",model_name="b"} 1`},
		{"decode-1", `vllm:cache_config_info{cache_dtype="fp8",block_size="64",model_name="b"} 1`},
	}
	want := map[string]string{
		"cache_dtype":        "fp8",
		"prefill.block_size": "16",
		"decode.block_size":  "64 | 128",
		"model":              "a | b",
		"prefill.model":      "a",
		"decode.model":       "b",
	}

	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}} {
		var records []string
		for second, i := range order {
			records = append(records, scrape(float64(second), workers[i][0], workers[i][1]+"\n"))
		}
		assert.Equal(t, want, process(t, raw(records...).write(t)).Settings)
	}
}

func TestSettingsOfResults(t *testing.T) {
	const result = `{"total_output_tokens_retokenized": 1, "duration": 2.5, "max_concurrency": %d, "random_input_len": %d,
		"server_info": {"served_model_name": "org/tiny", "tp_size": 2}}`
	fs := raw(scrape(0, "agg-0", `sglang:num_running_reqs{model_name="tiny"} 0`+"\n"))
	fs["out.jsonl"] = fmt.Sprintf(result, 4, 1024) + fmt.Sprintf(result, 8, 128)

	p := processInput(t, Input{Dir: fs.write(t), Results: []string{"out.jsonl"}})
	assert.Equal(t, map[string]string{
		"model":                   "org/tiny",
		"served_model":            "tiny",
		"client":                  "sglang",
		"client.random_input_len": "128 | 1024",
		"tp_size":                 "2",
	}, p.Settings)
}

func TestAFloodOfInfoSeriesLeavesTheSummarySmall(t *testing.T) {
	var body strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&body, "flood_info{shard=\"%d\",name%d=\"1\"} 1\n", i, i)
	}
	p := process(t, raw(scrape(0, "agg-0", body.String()+`vllm:cache_config_info{block_size="16"} 1`+"\n")).write(t))

	assert.Equal(t, "16", p.Settings["block_size"])
	assert.Contains(t, strings.Join(p.Notes, "\n"), "the settings leave out 1702 keys")
	assert.Less(t, len(testkit.Read(t, p.out, "summary.json")), 20_000)
}

func TestSettingsAreNeverNull(t *testing.T) {
	p := process(t, raw(scrape(0, "agg-0", "up 1\n")).write(t))
	assert.Contains(t, testkit.Read(t, p.out, "summary.json"), `"settings": {}`)

	older := files{"summary.json": `{"schema_version": 1, "format": "srtscope.summary"}`}
	summary, err := run.ReadSummary(older.write(t))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{}, summary.Settings)
}
