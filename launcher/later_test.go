package launcher

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// laterRecipe starts a recipe of schema 2 with one frontend. It has two lines.
func laterRecipe(frontendType string) string {
	return fmt.Sprintf("schema: 2\nfrontend: {type: %s, enable_multiple_frontends: false}\n", frontendType)
}

func TestGPUIndices(t *testing.T) {
	for name, c := range map[string]struct{ roles, nodes, gpus string }{
		"one list is one worker a node": {
			"agg: {nodes: 2, workers: 2, gpus: 2, gpu_indices: [3, 1]}", "n[1-2]",
			"agg-0 n1:13, agg-1 n2:13",
		},
		"workers fill the slots in order": {
			"agg: {nodes: 2, workers: 4, gpus: 1, gpu_indices: [[2], [0], [3]]}", "n[1-2]",
			"agg-0 n1:2, agg-1 n1:0, agg-2 n1:3, agg-3 n2:2",
		},
		"a slot says how many GPUs a worker has": {
			"agg: {nodes: 1, workers: 1, gpu_indices: [1, 2]}", "n1",
			"agg-0 n1:12",
		},
		"the next role leaves a free slot alone": {
			"prefill: {nodes: 1, workers: 1, gpu_indices: [[0, 2], [1, 3]]}, decode: {nodes: 1, workers: 2, gpus: 1}", "n[1-2]",
			"prefill-0 n1:02, decode-0 n2:0, decode-1 n2:1",
		},
		"slots start on a fresh node": {
			"prefill: {workers: 1, gpus: 1}, decode: {workers: 2, gpu_indices: [[0, 2], [1, 3]]}", "n[1-2]",
			"prefill-0 n1:0, decode-0 n2:02, decode-1 n2:13",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := plan(t, Job{Recipe: file(t, laterRecipe("dynamo")+"engine: vllm\nroles: {"+c.roles+"}"), Nodelist: c.nodes}, nil)
			assert.Equal(t, c.gpus, strings.Join(gpus(p), ", "))
			assertVerified(t, p)
		})
	}
}

func TestARolesOwnEngine(t *testing.T) {
	const dataParallel = "roles: {agg: {engine: vllm, nodes: 2, workers: 1, args: {data-parallel-size: 4, tensor-parallel-size: 2}}}"
	p := plan(t, Job{Recipe: file(t, laterRecipe("vllm-router")+dataParallel), Nodelist: "n[1-2]"}, nil)
	assert.Equal(t, []string{"frontend-0.0 n1:29000", "agg-0.0 n1:6100", "agg-0.2 n2:6100"}, targets(p))
	assertVerified(t, p)

	const mixed = `roles:
  prefill: {engine: {type: trtllm}, nodes: 1, workers: 1, args: {enable_iter_perf_stats: true}}
  decode: {engine: vllm, nodes: 1, workers: 1}`
	p = plan(t, Job{Recipe: file(t, laterRecipe("smg")+mixed), Nodelist: "n[1-2]"}, nil)
	assert.Equal(t, []string{"frontend-0.0 n1:29000", "prefill-0.0 n1:6100/prometheus", "decode-0.0 n2:6100"}, targets(p))
	assert.Equal(t, "trtllm", p.Targets[1].Engine)
	assert.Equal(t, "vllm", p.Targets[2].Engine)
	assertVerified(t, p)
}

func TestSMGScrapesLeadersThatHaveMetrics(t *testing.T) {
	const dataParallel = "engine: vllm\nroles: {agg: {nodes: 2, workers: 1, args: {data-parallel-size: 8}}}"
	p := plan(t, Job{Recipe: file(t, laterRecipe("smg")+dataParallel), Nodelist: "n[1-2]"}, nil)
	assert.Equal(t, []string{"frontend-0.0 n1:29000", "agg-0.0 n1:6100"}, targets(p))
	assert.Equal(t, "http://n1:6100/metrics", p.Targets[1].URL)
	assert.Equal(t, "http://n1:8000", p.PublicURL)
	assertVerified(t, p)

	const grpc = "engine: vllm\nroles: {agg: {nodes: 1, workers: 2, args: {grpc: true}}}"
	p = plan(t, Job{Recipe: file(t, laterRecipe("smg")+grpc), Nodelist: "n1"}, nil)
	assert.Equal(t, []string{"frontend-0.0 n1:29000"}, targets(p))
	assert.Equal(t, []string{"agg-0 n1:01", "agg-1 n1:23"}, gpus(p))
	require.Len(t, p.Warnings, 1)
	assert.Contains(t, p.Warnings[0], "vLLM serves no metrics with roles.agg.args.grpc")
}

func TestSMGWorkersOfAnUnknownEngineLeaveThePathToTheScraper(t *testing.T) {
	p := example(t, "smg")
	assert.Equal(t, "http://node01:29000/metrics", p.Targets[0].URL)
	assert.Equal(t, "http://node01:6100", p.Targets[1].URL)

	p = plan(t, Job{}, env{"SRTCTL_FRONTEND_TYPE": "smg", "SRT_FRONTEND_HOST": "f", "SRT_AGG_ENDPOINTS": "a:6100"})
	assert.Equal(t, "http://f:29000/metrics", p.Targets[0].URL)
	assert.Equal(t, "http://a:6100", p.Targets[1].URL)

	p = plan(t, Job{File: file(t, "frontend: {type: smg, endpoints: [f:8000]}\nprocesses: [{role: agg, host: a}]")}, nil)
	assert.Equal(t, []string{"frontend-0.0 f:29000"}, targets(p))
	assert.Contains(t, strings.Join(p.Warnings, "\n"), "only gRPC, and are not scraped: agg-0")
}

func TestTheRoutersPort(t *testing.T) {
	for _, key := range []string{"prometheus-port", "prometheus_port"} {
		job := Job{Nodelist: "n1", Recipe: file(t, "resources: {agg_workers: 1}\nbackend: {sglang_config: {aggregated: {enable-metrics: true}}}\n"+
			"frontend: {type: sglang, args: {"+key+": 9123}}")}
		p := plan(t, job, nil)
		assert.Equal(t, "frontend-0.0 n1:9123", targets(p)[0])
		assert.Contains(t, p.Targets[0].Why, "on the job's port for metrics")
		assertVerified(t, p)

		job.RouterPort = DefaultRouterPort
		p = plan(t, job, nil)
		assert.Equal(t, "frontend-0.0 n1:29000", targets(p)[0])
		assert.Contains(t, strings.Join(p.Warnings, "\n"), "on port 9123, but --router-metrics-port 29000 is used")
	}
}

func TestARouterNamesTheFlagForItsPortOnlyIfThatWasGiven(t *testing.T) {
	job := Job{Nodelist: "n1", Recipe: file(t, "resources: {agg_workers: 1}\nbackend: {type: sglang}\nfrontend: {type: sglang}")}
	assert.Contains(t, plan(t, job, nil).Targets[0].Why, "on the default port for metrics")

	job.RouterPort = DefaultRouterPort
	assert.Contains(t, plan(t, job, nil).Targets[0].Why, "on --router-metrics-port")
}

func TestNodesOfServicesHoldNoFrontends(t *testing.T) {
	const recipe = "schema: 2\nengine: vllm\nroles: {agg: {nodes: 2, workers: 2}}\n" +
		"services: [{name: pool, nodes: 2}, {name: etcd, enabled: false, placement: {node: dedicated}}]"
	p := plan(t, Job{Recipe: file(t, recipe), Nodelist: "n[1-4]"}, nil)
	assert.Equal(t, []string{"frontend-0.0 n2:8180", "agg-0.0 n1:7500", "agg-1.0 n2:7501"}, targets(p))
}

func TestAWrongLaterRecipeNamesLineAndRemedy(t *testing.T) {
	slots := func(lists string) string {
		return laterRecipe("dynamo") + "roles:\n  agg: {workers: 1, gpus: 2, gpu_indices: " + lists + "}"
	}
	for recipe, want := range map[string]string{
		slots("[0, 4]"):           "in.yaml:4: roles.agg.gpu_indices: expected a list of GPUs from 0 to 3",
		slots("[]"):               "in.yaml:4: roles.agg.gpu_indices: expected a list of GPUs",
		slots("[1, 1]"):           "in.yaml:4: roles.agg.gpu_indices: expected each GPU once",
		slots("[[0, 1], [2]]"):    "in.yaml:4: roles.agg.gpu_indices: expected 2 GPUs in each list",
		slots("[[0, 1], [1, 2]]"): "in.yaml:4: roles.agg.gpu_indices[1]: expected GPUs that are in no other list",

		laterRecipe("dynamo") + "roles: {prefill: {workers: 1, gpu_indices: [0]}, decode: {nodes: colocate, workers: 1}}": "in.yaml:3: roles.prefill.gpu_indices: it does not go with nodes: colocate",
		laterRecipe("smg") + "roles: {prefill: {workers: 1, engine: vllm}, decode: {workers: 1}}":                         "in.yaml:3: roles.decode.engine: missing: expected an engine in every role",
		laterRecipe("smg") + "roles: {agg: {workers: 1, engine: vllm}}\nengine: vllm":                                     "in.yaml:4: engine: a role has an engine of its own",
		laterRecipe("dynamo") + "roles: {agg: {workers: 1, engine: vllm}}":                                                "in.yaml:3: roles.agg.engine: Dynamo takes one engine",
	} {
		_, err := try(Job{Recipe: file(t, recipe), Nodelist: "n[1-2]"}, nil)
		require.ErrorContains(t, err, want)
		require.NotErrorAs(t, err, new(FlagError), "so that a command still runs")
	}
}

func TestAnUnknownKeyThatMayMoveAProcessMakesThePlanUnverified(t *testing.T) {
	const head = "schema: 2\nengine:\n  type: vllm\nroles:\n  agg:\n    workers: 1\n"
	for recipe, want := range map[string]string{
		head + "    socket:\n      - 1":                              "in.yaml:7: roles.agg.socket: this key is not known",
		head + "  encode: {workers: 1}":                              "in.yaml:7: roles.encode: ",
		head + "resources: {stride: 2}":                              "in.yaml:7: resources.stride: ",
		head + "resources: {agg_nodes: 2}":                           "in.yaml:7: resources.agg_nodes: this key is not known in schema 2",
		head + "frontend: {placement: {rack: 2}}":                    "in.yaml:7: frontend.placement.rack: ",
		head + "frontend: {public-port: 9000}":                       "in.yaml:7: frontend.public-port: ",
		head + "infra: {etcd_nats_dedicated_node: true}":             "in.yaml:7: infra.etcd_nats_dedicated_node: ",
		head + "services: [{placement: {rack: 2}}]":                  `in.yaml:7: services\[0\].placement.rack: `,
		head + "  decode: {wokers: 1}":                               "in.yaml:7: roles.decode.wokers: ",
		head + "services: [{name: a, placement: {node: dedicated}}]": `in.yaml:7: services\[0\].placement.node: only etcd, nats`,
		head + "resources: {pack: false}":                            "in.yaml:7: resources.pack: ",
		head + "topology: ring":                                      "in.yaml:7: topology: ",
		"resources: {agg_workers: 1}\nbackend: {type: newcomer}":     `in.yaml:2: backend.type: the engine "newcomer" is not known`,
		strings.Replace(head, "vllm", "vllm\n  failover: {n: 1}", 1): "in.yaml:4: engine.failover: ",
	} {
		p := plan(t, Job{Recipe: file(t, recipe), Nodelist: "n1"}, nil)
		assertUnverified(t, p, want)
		assert.Equal(t, []string{"frontend-0.0 n1:8000", "agg-0.0 n1:7500"}, targets(p))
		assert.Equal(t, "a dynamo frontend", p.Targets[0].Why, "nginx is not in doubt")
	}

	const harmless = "    env: {A: b}\n    critical: true\n    later: null\n    x-note: mine\n" +
		"resources: {gpu_type: h100, unused: []}\nfrontend: {nginx_timeout: 5s}\nnotes: mine\nhost_setup: {commands: [date]}\n" +
		"shared_nodes: &anchor 2"
	assertVerified(t, plan(t, Job{Recipe: file(t, head+harmless), Nodelist: "n1"}, nil))

	many := head
	for i := range 11 {
		many += fmt.Sprintf("    key%d: 1\n", i)
	}
	assert.Len(t, plan(t, Job{Recipe: file(t, many), Nodelist: "n1"}, nil).Warnings, 10)
}
