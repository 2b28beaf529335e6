package engine

import (
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSurveyNamesTheEngine(t *testing.T) {
	for body, want := range map[string]string{
		"dynamo_component_uptime 1\nvllm:num_requests_running 1\n":    VLLM,
		"sglang_token_usage 0.5\n":                                    SGLang,
		"trtllm:kv_cache_utilization 0.5\n":                           TRTLLM,
		"e2e_request_latency_seconds_bucket{le=\"1\"} 1\n":            TRTLLM,
		"dynamo_component_uptime 1\ndynamo_frontend_x 1\n":            DynamoFrontend,
		"ray_vllm_num_requests_running 1\n":                           VLLM,
		"vllm_tokenizer_vocab_size 1\nvllm_router_requests_total 1\n": VLLMRouter,
		"smg_router_requests_total 1\n":                               SGLangGateway,
		"request_error_total 4\nrequests_total 9\n":                   "",
		"go_goroutines 4\n":                                           "",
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

func TestEverySourceIsWhole(t *testing.T) {
	for _, e := range All {
		for signal, sources := range e.Signals {
			for _, s := range sources {
				name := e.Name + " " + sourceText(s)
				assert.Equal(t, signal.IsRatio(), s.Over != nil, "%s: a ratio, and nothing else, has a divisor", name)
				assert.True(t, s.Less == nil || signal == Requests, name)

				for _, part := range slices.Concat(s.Sum, s.Less, s.Over) {
					assert.True(t, !signal.IsLevel() || (part.Factor == 1 && part.Outcome == nil), "%s: a gauge is taken as it is", name)
					requireSoundPatterns(t, part)
				}
			}
		}
	}
}

func requireSoundPatterns(t *testing.T, part Part) {
	filters := part.Filters
	if part.Outcome != nil {
		filters = append(slices.Clone(filters), *part.Outcome)
	}

	for _, filter := range filters {
		for _, pattern := range filter.Values {
			_, err := path.Match(pattern, "")
			require.NoError(t, err, part.Name)
		}
	}
}
