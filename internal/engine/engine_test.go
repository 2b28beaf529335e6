package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSurveyNamesTheEngine(t *testing.T) {
	for body, want := range map[string]string{
		"dynamo_component_uptime 1\nvllm:num_requests_running 1\n": VLLM,
		"sglang_token_usage 0.5\n":                                 SGLang,
		"trtllm:kv_cache_utilization 0.5\n":                        TRTLLM,
		"e2e_request_latency_seconds_bucket{le=\"1\"} 1\n":         TRTLLM,
		"dynamo_component_uptime 1\ndynamo_frontend_x 1\n":         DynamoFrontend,
		"go_goroutines 4\n":                                        "",
	} {
		assert.Equal(t, want, SurveyBody([]byte(body)).Engine(), body)
	}
}

func TestProblemNamesTheSetting(t *testing.T) {
	problem := func(body, role, planned string) string { return SurveyBody([]byte(body)).Problem(role, planned) }
	assert.Contains(t, problem("# HELP a\n<html>\n", "agg", ""), "--enable-metrics")
	assert.NotContains(t, problem("", "agg", LlamaCpp), "--enable-metrics")
	assert.Contains(t, problem("dynamo_component_uptime 1\n", "decode", TRTLLM), "publish_metrics")
	assert.Contains(t, problem("dynamo_component_uptime 1\n", "decode", ""), "--target")
	assert.Empty(t, problem("dynamo_component_uptime 1\n", "frontend", ""))
	assert.Empty(t, problem("go_goroutines 4\n", "agg", ""))
}
