package launcher

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/schema"
)

func example(t *testing.T, name string) schema.Plan {
	return plan(t, Job{File: "../examples/jobs/" + name + ".yaml"}, nil)
}

func TestDynamoDisaggregated(t *testing.T) {
	p := example(t, "dynamo-disaggregated")
	assert.Equal(t, []string{"frontend-0.0 node02:8180", "frontend-1.0 node03:8180", "prefill-0.0 node01:7500", "decode-0.0 node02:7501"}, targets(p))
	assert.Equal(t, []string{"prefill-0 node01:0123", "decode-0 node02:0123", "decode-0 node03:0123"}, gpus(p))

	all := plan(t, Job{File: "../examples/jobs/dynamo-disaggregated.yaml", AllRanks: true}, nil)
	assert.Equal(t, append(targets(p), "decode-0.1 node03:7502"), targets(all))
}

func TestDirectVLLMScrapesTheLeaderAlone(t *testing.T) {
	p := example(t, "vllm-direct")
	assert.Equal(t, []string{"agg-0.0 node02:8000"}, targets(p))
	assert.True(t, p.Targets[0].Direct)
	assert.Equal(t, "http://node02:8000", p.PublicURL)
	assert.Len(t, p.GPUs, 16)
}

func TestDynamoVLLMDataParallelPerNode(t *testing.T) {
	p := plan(t, Job{Recipe: "../examples/recipes/dynamo-vllm-data-parallel.yaml", Nodelist: "n[0-9]"}, nil)
	assert.Equal(t, []string{
		"frontend-0.0 n0:8000",
		"prefill-0.0 n0:7500", "prefill-0.4 n1:7501", "prefill-1.0 n2:7502", "prefill-1.4 n3:7503", "prefill-2.0 n4:7504", "prefill-2.4 n5:7505",
		"decode-0.0 n6:7506", "decode-0.4 n7:7507", "decode-0.8 n8:7508", "decode-0.12 n9:7509",
	}, targets(p))
	assert.Equal(t, []int{256, 1024}, p.Concurrencies)
}

func TestDynamoSGLangOnOneGPU(t *testing.T) {
	p := example(t, "dynamo-sglang-shared-gpu")
	assert.Equal(t, []string{"frontend-0.0 localhost:8000", "prefill-0.0 localhost:8081", "decode-0.0 localhost:8082"}, targets(p))
	assert.Equal(t, []string{"prefill-0 localhost:0", "decode-0 localhost:0"}, gpus(p))
}

func TestTRTLLMServe(t *testing.T) {
	assert.Equal(t, []string{"agg-0.0 node01:8000/prometheus"}, targets(example(t, "trtllm-serve-aggregated")))
	assert.Equal(t, []string{"frontend-0.0 node01:8000/prometheus", "prefill-0.0 node01:6100/prometheus", "decode-0.0 node02:6100/prometheus"},
		targets(example(t, "trtllm-serve-disaggregated")))
}

func TestRouters(t *testing.T) {
	assert.Equal(t, []string{"frontend-0.0 node01:29000", "prefill-0.0 node01:6100", "prefill-1.0 node01:6132", "decode-0.0 node02:6100"},
		targets(example(t, "sglang-router")))
	p := plan(t, Job{File: "../examples/jobs/vllm-router.yaml", RouterPort: 8190}, nil)
	assert.Equal(t, []string{"frontend-0.0 node01:8190", "agg-0.0 node01:6100", "agg-0.4 node02:6100"}, targets(p))
	assert.Equal(t, "http://node01:8000", p.PublicURL)
}
