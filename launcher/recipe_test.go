package launcher

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The expected plans are worked out from the rules in docs/details/jobs.md.
func TestPlacement(t *testing.T) {
	const (
		twoAgg = "resources: {agg_nodes: 2, agg_workers: 2}\n"
		single = "frontend: {enable_multiple_frontends: false}\n"
	)
	for name, c := range map[string]struct{ recipe, nodes, targets, gpus string }{
		"a dedicated frontend is the head, and nginx's": {
			twoAgg + "frontend: {dedicated_node: true}", "n[1-3]",
			"frontend-0.0 n2:8180, frontend-1.0 n3:8180, agg-0.0 n2:7500, agg-1.0 n3:7501", "agg-0 n2:0123, agg-1 n3:0123",
		},
		"a dedicated client takes the last node": {
			twoAgg + single + "benchmark: {client_dedicated_node: true}", "n[1-3]",
			"frontend-0.0 n1:8000, agg-0.0 n1:7500, agg-1.0 n2:7501", "",
		},
		"dedicated roles share the last node": {
			twoAgg + "frontend: {dedicated_node: true, enable_multiple_frontends: no}\nbenchmark: {client_dedicated_node: true}\ninfra: {etcd_nats_dedicated_node: true}", "n[1-3]",
			"frontend-0.0 n3:8000, agg-0.0 n1:7500, agg-1.0 n2:7501", "",
		},
		"dedicated roles, each on its own": {
			twoAgg + "frontend: {dedicated_node: true, enable_multiple_frontends: no}\ninfra: {etcd_nats_dedicated_node: true}\n" +
				"benchmark: {client_dedicated_node: true, colocate_with_frontend: false}", "n[1-5]",
			"frontend-0.0 n2:8000, agg-0.0 n3:7500, agg-1.0 n4:7501", "",
		},
		"on the last decode worker": {
			"resources: {prefill_nodes: 1, prefill_workers: 1, decode_nodes: 2, decode_workers: 2}\n" +
				"frontend: {enable_multiple_frontends: false, orchestrator_placement: last_decode}", "n[1-3]",
			"frontend-0.0 n3:8000, prefill-0.0 n1:7500, decode-0.0 n2:7501, decode-1.0 n3:7502", "",
		},
		"vllm-router, two replicas a node": {
			"resources: {agg_nodes: 2, agg_workers: 1}\nfrontend: {type: vllm-router}\n" +
				"backend: {type: vllm, vllm_config: {aggregated: {data_parallel_size: 4, tensor_parallel_size: 2}}}", "n[1-2]",
			"frontend-0.0 n2:29000, agg-0.0 n1:6100, agg-0.2 n2:6100", "",
		},
		"a replica that spans nodes": {
			"resources: {agg_nodes: 4, agg_workers: 1}\n" + single +
				"backend: {type: vllm, vllm_config: {aggregated: {data-parallel-size: 2, tensor-parallel-size: 8}}}", "n[1-4]",
			"frontend-0.0 n1:8000, agg-0.0 n1:7500", "",
		},
		"colocation across nodes": {
			"resources: {prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 2, decode_nodes: 2, decode_workers: 3, gpus_per_decode: 2}\n" + single +
				"backend: {type: vllm, allow_prefill_decode_colocation: true, allow_prefill_decode_colocation_across_nodes: true}", "n[1-2]",
			"frontend-0.0 n1:8000, prefill-0.0 n1:7500, decode-0.0 n1:7501, decode-1.0 n2:7502, decode-2.0 n2:7503",
			"prefill-0 n1:01, decode-0 n1:23, decode-1 n2:01, decode-2 n2:23",
		},
		"schema 2, with services and per-GPU ranks": {
			"schema: 2\nengine: {type: vllm, dp_launch_mode: per_gpu}\nresources: {gpus_per_node: 2}\n" +
				"roles: {prefill: {nodes: 1, workers: 1, args: {data-parallel-size: 2}}, decode: {nodes: 1, workers: 1}}\n" +
				"frontend: {enable_multiple_frontends: false, placement: {node: first_decode}}\nservices: [{name: x, type: etcd, placement: {node: dedicated}}]", "n[1-3]",
			"frontend-0.0 n3:8000, prefill-0.0 n2:7500, prefill-0.1 n2:7501, decode-0.0 n3:7502", "prefill-0 n2:01, decode-0 n3:01",
		},
		"schema 2, colocated decode behind the router": {
			"schema: 2\nengine: sglang\nfrontend: {type: sglang-router}\nroles: {prefill: {nodes: 1, workers: 1, gpus: 2}, decode: {nodes: colocate, workers: 1}}", "n1",
			"frontend-0.0 n1:29000, prefill-0.0 n1:6100, decode-0.0 n1:6132", "prefill-0 n1:01, decode-0 n1:23",
		},
		"schema 2, sglang is direct": {
			"schema: 2\nengine: sglang\nfrontend: {type: sglang, placement: {node: dedicated}}\nroles: {agg: {nodes: 2, workers: 1}}", "n[1-3]",
			"agg-0.0 n2:8000", "agg-0 n2:0123, agg-0 n3:0123",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, Job{Recipe: file(t, c.recipe)}, env{"SLURM_JOB_NODELIST": c.nodes})
			assert.Equal(t, c.targets, strings.Join(targets(p), ", "))
			if c.gpus != "" {
				assert.Equal(t, c.gpus, strings.Join(gpus(p), ", "))
			}
		})
	}
}

func TestHeterogeneousJob(t *testing.T) {
	p := plan(t, Job{Recipe: file(t, `
resources: {prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 2, decode_nodes: 2, decode_workers: 2, gpus_per_decode: 2, spread_workers: true}
infra: {etcd_nats_dedicated_node: true}`)},
		env{"SLURM_HET_SIZE": "2", "SLURM_JOB_NODELIST": "p[1-2]", "SLURM_JOB_NODELIST_HET_GROUP_0": "p[1-2]", "SLURM_JOB_NODELIST_HET_GROUP_1": "d[1-2]"})
	assert.Equal(t, []string{"frontend-0.0 d1:8180", "frontend-1.0 d2:8180", "prefill-0.0 p2:7500", "decode-0.0 d1:7501", "decode-1.0 d1:7502"}, targets(p))
	assert.Equal(t, []string{"prefill-0 p2:01", "decode-0 d1:01", "decode-1 d1:23"}, gpus(p))
	assert.Equal(t, []int{0, 1}, []int{*p.GPUs[0].HetGroup, *p.GPUs[2].HetGroup})
}

func TestMetricsLeftOffAreNamed(t *testing.T) {
	for recipe, want := range map[string]string{
		"backend: {type: sglang}": "backend.sglang_config.aggregated.enable-metrics: true",
		"backend: {sglang_config: {aggregated: {enable_metrics: true}}}":                    "",
		"backend: {type: trtllm, publish_metrics: false}":                                   "backend.publish_metrics: true",
		"backend: {type: trtllm, publish_events_and_metrics: false}":                        "backend.publish_events_and_metrics: true",
		"backend: {type: trtllm, publish_events_and_metrics: false, publish_metrics: true}": "",
		"backend: {type: trtllm}\nfrontend: {type: trtllm_serve}":                           "return_perf_metrics: true",
		"backend: {type: vllm, vllm_config: {aggregated: {disable-log-stats: true}}}":       "disable-log-stats: false",
	} {
		warnings := plan(t, Job{Recipe: file(t, "resources: {agg_workers: 1}\n"+recipe), Nodelist: "n1"}, nil).Warnings
		assert.Contains(t, strings.Join(warnings, "\n"), want, recipe)
		assert.Equal(t, want == "", len(warnings) == 0, recipe)
	}
}

func TestYAMLAsPeopleSaveIt(t *testing.T) {
	clean := "resources:\n  agg_nodes: 2\n  agg_workers: 4\nbenchmark:\n  concurrencies: [4, 16, 64]\n"
	want := plan(t, Job{Recipe: file(t, clean), Nodelist: "n[1-2]"}, nil)
	require.Equal(t, []int{4, 16, 64}, want.Concurrencies)
	for name, text := range map[string]string{
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"quoted":         "resources: {agg_nodes: '2', agg_workers: \"4\"}\nbenchmark: {concurrencies: ['4', 16, '64']}",
		"crosses":        "---\nresources: {agg_nodes: 2.0, agg_workers: 4, gpus_per_agg: null}\nbenchmark: {concurrencies: 4x16x64}\nfrontend:",
		"anchors": "a: &a {agg_nodes: 2, agg_workers: 1}\nb: &b {agg_nodes: 9}\nc: &c 4x16x64\n" +
			"resources: {agg_workers: 4, <<: [*a, *b]}\nbenchmark: &self {concurrencies: *c, <<: *self}",
		"a repeated key": "resources: {agg_nodes: 1, agg_nodes: 2, agg_workers: 4}\nbenchmark: {concurrencies: '4, 16, 64'}",
	} {
		assert.Equal(t, want, plan(t, Job{Recipe: file(t, text), Nodelist: "n[1-2]"}, nil), name)
	}
}

func TestAWrongRecipeNamesFileKeyAndExpectation(t *testing.T) {
	const agg = "resources: {agg_nodes: 2, agg_workers: 2}\n"
	for recipe, want := range map[string]string{
		agg + "frontend:\n  type: dynamoo":                           `in.yaml:3: frontend.type: expected one of dynamo, sglang, sglang-router, smg, trtllm_serve, vllm, vllm-router, not "dynamoo"`,
		"resources: {agg_nodes: 3, agg_workers: 3}":                  "in.yaml:1: resources.agg_workers: too few nodes: the nodelist has 2",
		"resources: {agg_nodes: 3, agg_workers: 1, gpus_per_agg: 1}": "too few nodes",
		agg + "infra: {etcd_nats_dedicated_node: true}":              "of which 1 is dedicated",
		"base: {name: x}":                           "in.yaml:1: base: this recipe holds variants",
		"resources: {agg_workers: two}":             `resources.agg_workers: expected a whole number`,
		"resources: {agg_nodes: 1, agg_workers: 5}": "no more workers than the role has GPUs",
		agg + "benchmark: {concurrencies: 4y8}":     `benchmark.concurrencies: expected positive whole numbers`,
		agg + "frontend: {type: vllm}":              "in.yaml:2: frontend.type: vllm serves one aggregate worker",
		agg + "schema: 3":                           "schema: expected one of 1, 2",
		agg + "name: \x00":                          "in.yaml:2: yaml: control characters are not allowed: save the file as UTF-8",
		"```yaml":                                   "in.yaml:1: yaml: found character",
		"name: x":                                   "resources: missing: expected agg_workers",
		"resources: [":                              "in.yaml:1: yaml: did not find",
		"":                                          "in.yaml:1: expected a YAML mapping",
	} {
		_, err := try(Job{Recipe: file(t, recipe), Nodelist: "n[1-2]"}, nil)
		require.ErrorContains(t, err, want)
	}
	for nodes, want := range map[string]string{"": "give --nodelist", "n[1-99999999999]": "--max-nodes", "n[1-": "--nodelist: unexpected", "a,a": "a twice"} {
		_, err := try(Job{Recipe: file(t, agg), Nodelist: nodes}, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestDamagedYAMLNamesTheLineThatIsWrong(t *testing.T) {
	const head = "name: x\nresources:\n  gpu_type: h100\n  agg_nodes: 1\n"
	const tail = "\nfrontend:\n  type: dynamo\n"
	for line5, remedy := range map[string]string{
		" agg_workers: 1":      "indent with spaces",
		"\tagg_workers: 1":     "indent with spaces",
		"  - agg_workers":      "indent with spaces",
		"  agg_workers: 1: 2":  "correct the YAML there",
		"  agg_workers: [1, 2": "close each quote and bracket",
		"  agg_workers: \"1":   "close each quote and bracket",
		"  agg_workers: *none": "define it with &",
		"  agg_workers: \x01":  "save the file as UTF-8",
	} {
		_, err := try(Job{Recipe: file(t, head+line5+tail), Nodelist: "n1"}, nil)
		require.ErrorContains(t, err, "in.yaml:5: yaml: ", line5)
		require.ErrorContains(t, err, remedy, line5)
	}

	// Beyond 512 KiB, the parser's own word is passed on.
	const damaged = "a: 1\nb: c: d\n"
	for size, want := range map[int]string{512 << 10: "in.yaml:2: yaml: mapping", 512<<10 + 1: "in.yaml: yaml: line 2: mapping"} {
		_, err := try(Job{Recipe: file(t, damaged+strings.Repeat("#", size-len(damaged))), Nodelist: "n1"}, nil)
		require.ErrorContains(t, err, want)
	}
}
