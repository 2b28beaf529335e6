package client

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestEachClientGivesItsOptionsWithoutItsLoad(t *testing.T) {
	for name, c := range map[string]struct {
		result string
		want   map[string]string
	}{
		"vllm with --metadata": {
			`{"model_id": "m", "date": "20260102-030405", "backend": "openai", "label": null, "burstiness": 1.0, "request_rate": "inf",
			"max_concurrency": "4", "num_prompts": 8, "duration": 2, "rtfx": 0.5, "gpu-name": "H100 80GB", "hostname": "n1", "hf_token": "x"}`,
			map[string]string{"backend": "openai", "burstiness": "1", "gpu_name": "H100 80GB", "hf_token": "(withheld)"},
		},
		"inferencex": {
			`{"model_id": "m", "benchmark_start_time_unix": 5, "best_of": 1, "tp": "8"}`,
			map[string]string{"best_of": "1", "tp": "8"},
		},
		"an unknown client's other texts are left": {
			`{"duration": 2, "backend": "own", "answer": "yes"}`,
			map[string]string{"backend": "own"},
		},
		"sglang": {
			`{"total_output_tokens_retokenized": 2, "tag": "a", "dataset_name": "random", "random_input_len": 128, "sharegpt_output_len": null}`,
			map[string]string{"dataset_name": "random", "random_input_len": "128"},
		},
		"aiperf, flat": {
			`{"min_request_timestamp": {"avg": 1e9}, "max_response_timestamp": {"avg": 2e9}, "aiperf_version": "0.8.0", "input_config": {
			"endpoint": {"type": "chat", "streaming": true, "url": "n1:8000"}, "loadgen": {"concurrency": 2, "request_count": 9},
			"input": {"extra": [["ignore_eos", true], ["user", "me"], [1]], "prompt": {"input_tokens": {"mean": 100}}}}}`,
			map[string]string{"version": "0.8.0", "endpoint_type": "chat", "streaming": "true", "ignore_eos": "true", "input_tokens_mean": "100"},
		},
		"aiperf, phases": {
			`{"min_request_timestamp": {"avg": 1e9}, "max_response_timestamp": {"avg": 2e9}, "input_config": {
			"datasets": [{"prompts": {"isl": {"value": 8.0}}}, {"prompts": {"isl": {"value": 16.0}}}],
			"phases": [{"name": "warmup", "type": "concurrency"}, {"type": "gamma", "rate": 20, "smoothness": 2}]}}`,
			map[string]string{"arrival_pattern": "gamma", "arrival_smoothness": "2", "input_tokens_mean": "8,16"},
		},
		"guidellm 0.2": {
			`{"benchmarks": [{"type_": "generative_benchmark", "request_loader": {"data": "prompt_tokens=256,output_tokens=128,pin=1234"}}]}`,
			map[string]string{"prompt_tokens": "256", "output_tokens": "128"},
		},
		"guidellm, version 1": {
			`{"args": {"data": ["{\"prompt_tokens\": 256}", "Hello"], "random_seed": 7}, "benchmarks": [{"type_": "generative_benchmark"}]}`,
			map[string]string{"prompt_tokens": "256", "random_seed": "7"},
		},
		"guidellm, version 2": {
			`{"config": {"spec": {"data": [{"kind": "synthetic_text", "prompt_tokens": 32}]}},
			"benchmarks": [{"type_": "generative_benchmark", "config": {"strategy": {"type_": "poisson", "rate": 4}}}]}`,
			map[string]string{"data": "synthetic_text", "prompt_tokens": "32", "strategy": "poisson"},
		},
		"none": {`{"duration": 2}`, nil},
	} {
		assert.Equal(t, c.want, parseOne(t, c.result).Options, name)
	}
}

func TestSGLangGivesOnlyListedOptionsOfItsServer(t *testing.T) {
	r := parseOne(t, `{"total_output_tokens_retokenized": 2,
		"server_info": {"tp_size": 8, "version": "0.5", "quantization": null, "port": 30000, "random_seed": 85, "api_key": "k"}}`)
	assert.Equal(t, map[string]string{"tp_size": "8", "sglang_version": "0.5"}, r.ServerOptions)
}

func TestASweepsFolderTellsWhoseOptionsWereSwept(t *testing.T) {
	folder := "SERVE--max-num-seqs=32-BENCH--max-concurrency=4-seed=7"
	path := testkit.Write(t, filepath.Join(t.TempDir(), folder, "run=0.json"),
		`{"model_id": "m", "duration": 2, "run_number": 0, "max-num-seqs": 32, "max-concurrency": 4, "seed": 7}`)

	var got Result
	_, err := ReadFile(path, Options{Zone: time.UTC}, func(r *Result) error {
		got = *r
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"max_num_seqs": "32"}, got.ServerOptions)
	assert.Equal(t, map[string]string{"seed": "7"}, got.Options)
}

func TestHugeOptionsAreCutAndSaySo(t *testing.T) {
	result := `{"model_id": "m", "backend": "` + strings.Repeat("é", 5000) + `"`
	for i := range 70 {
		result += fmt.Sprintf(`, "own%d": "1"`, i)
	}
	got := parseOne(t, result+"}").Options

	assert.Len(t, got, 1+64+1)
	assert.Equal(t, "6", got["options_cut"])
	assert.LessOrEqual(t, len(got["backend"]), 256)
	assert.True(t, utf8.ValidString(got["backend"]))
	assert.True(t, strings.HasSuffix(got["backend"], "é... (cut from 10000 bytes)"))
}

func TestScreenWithholdsWhatLooksPrivate(t *testing.T) {
	for name, value := range map[string]string{
		"api_key": "1234", "apiKey": "x", "DB_PASSWORD": "x", "authorization": "x", "hf_token": "x", "accessToken": "x",
		"system_prompt": "Hi", "server_args": "-v", "proxy": "me:pw@proxy", "target": "https://n1/v1", "weights": "s3://b/m?sig=x",
		"a": "Bearer x", "b": "sk-x", "c": "tp=2,api_key=x", "d": `{"token": "x"}`,
		"e": "serve --api-key x", "f": "{'redis_pass': 'x'}", "g": "{'credentials': 'x'}", "db_pw": "x", "pass": "x", "jwt": "a.b.c",
	} {
		assert.Equal(t, "(withheld)", Screen(name, value), name)
	}
}

func TestScreenKeepsOrdinaryOptions(t *testing.T) {
	for name, value := range map[string]string{
		"max_tokens": "128", "tokenizer_mode": "auto", "enable_prompt_embeds": "False", "context_length": "auto",
		"weights": "s3://bucket/model", "image": "vllm:v1@sha256:abc", "suite": "task-b", "layers": "['a', 'b', 'c', 'd']",
		"input_tokens": "1k", "flags": "--max-num-batched-tokens 8192", "compilation": "{'pass_config': 1}", "fusion_pass": "True",
	} {
		assert.Equal(t, value, Screen(name, value), name)
	}
}

func TestAUsersOwnNamesForTheHardwareAreKept(t *testing.T) {
	r := parseOne(t, `{"model_id": "m", "duration": 2, "gpu": "NVIDIA H100 80GB HBM3", "engine": "vllm", "node": "n1",
		"tokenizer_id": "/data/my models/llama 3 8b", "remark": "tell me a joke"}`)
	assert.Equal(t, map[string]string{
		"gpu": "NVIDIA H100 80GB HBM3", "engine": "vllm", "tokenizer_id": "/data/my models/llama 3 8b", "remark": "(withheld)",
	}, r.Options)
	assert.Empty(t, parseOne(t, `{"model_id": "m", "duration": 2, "gpu": 0}`).Options)
}

func TestNamesOfInstances(t *testing.T) {
	for _, name := range []string{"engine", "dp_rank", "pid", "Hostname", "nodename", "kv_port", "service_instance_id", "start_time", "UUID"} {
		assert.True(t, NamesInstance(name), name)
	}
	for _, name := range []string{"", "engine_type", "max_lora_rank", "gpus_per_node", "tokenizer_id", "transport", "update"} {
		assert.False(t, NamesInstance(name), name)
	}
}
