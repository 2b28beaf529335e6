package launcher

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// requireNeeds wants a recipe to be planned on that many nodes, and every smaller job to be told the number.
func requireNeeds(t *testing.T, recipe string, needed int) {
	t.Helper()
	plan(t, Job{Recipe: recipe, Nodelist: fmt.Sprintf("n[1-%d]", needed)}, nil)
	for given := 1; given < needed; given++ {
		_, err := try(Job{Recipe: recipe, Nodelist: fmt.Sprintf("n[1-%d]", given)}, nil)
		require.Error(t, err, "%s on %d nodes", recipe, given)
		require.Regexp(t, fmt.Sprintf(`\.yaml:\d+: .*the nodelist has %d, and the recipe needs %d\b`, given, needed), err.Error())
	}
}

// A node has 4 GPUs.
func TestTooFewNodesAreToldHowManyAreNeeded(t *testing.T) {
	const (
		twoAgg    = "resources: {agg_nodes: 2, agg_workers: 2}\n"
		dedicated = "infra: {etcd_nats_dedicated_node: true}\nfrontend: {dedicated_node: true}\n"
	)
	for recipe, needed := range map[string]int{
		"resources: {prefill_nodes: 2, prefill_workers: 1, decode_nodes: 4, decode_workers: 2}": 2 + 4,
		"resources: {agg_workers: 3, gpus_per_agg: 6}":                                          3 * 2,
		"resources: {agg_workers: 5, gpus_per_agg: 2}":                                          3,
		"resources: {agg_workers: 5, gpus_per_agg: 1, spread_workers: true}":                    5,
		"resources: {agg_nodes: 3, agg_workers: 1, gpus_per_agg: 1}":                            3,

		// Decode shares prefill's last node if there is no other, and else starts on the next.
		"resources: {prefill_nodes: 2, prefill_workers: 3, gpus_per_prefill: 2, decode_nodes: 0, decode_workers: 1}": 2,
		"resources: {prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 2, decode_nodes: 0, decode_workers: 3}": 1 + 2,
		"resources: {prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 2, decode_nodes: 2, decode_workers: 3, gpus_per_decode: 2}\n" +
			"backend: {type: vllm, allow_prefill_decode_colocation: true, allow_prefill_decode_colocation_across_nodes: true}": 2,

		twoAgg + dedicated + "benchmark: {client_dedicated_node: true}":                                2 + 1,
		twoAgg + dedicated + "benchmark: {client_dedicated_node: true, colocate_with_frontend: false}": 2 + 3,

		"schema: 2\nroles: {agg: {workers: 5, gpu_indices: [[0], [2]]}}":                                            3,
		"schema: 2\nroles: {agg: {workers: 1}}\nservices: [{nodes: 2}, {type: etcd, placement: {node: dedicated}}]": 1 + 2 + 1,
	} {
		requireNeeds(t, file(t, recipe), needed)
	}
}

func TestEachGroupOfAHeterogeneousJobIsToldHowManyItNeeds(t *testing.T) {
	job := Job{Recipe: file(t, "resources: {prefill_nodes: 2, prefill_workers: 1, decode_workers: 3, gpus_per_decode: 2}\n"+
		"infra: {etcd_nats_dedicated_node: true}")}
	groups := func(prefill, decode int) env {
		return env{
			"SLURM_HET_SIZE":                 "2",
			"SLURM_JOB_NODELIST_HET_GROUP_0": fmt.Sprintf("p[1-%d]", prefill),
			"SLURM_JOB_NODELIST_HET_GROUP_1": fmt.Sprintf("d[1-%d]", decode),
		}
	}

	plan(t, job, groups(3, 2))
	for _, given := range [][2]int{{2, 2}, {3, 1}, {1, 9}} {
		_, err := try(job, groups(given[0], given[1]))
		require.ErrorContains(t, err, fmt.Sprintf(
			"groups have %d and %d, and the recipe needs 3 for prefill, of which 1 is dedicated, and 2 for decode", given[0], given[1]))
	}
}

func TestTheWorkOnAPlanGrowsWithItsWorkers(t *testing.T) {
	allocatedBytes := func(workers int) uint64 {
		recipe := fmt.Sprintf("frontend: {type: trtllm_serve}\nresources: {agg_workers: %d}", workers)
		job := Job{Recipe: file(t, recipe), Nodelist: fmt.Sprintf("n[1-%d]", workers)}

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		plan(t, job, nil)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocatedBytes(4000), 8*allocatedBytes(1000))
}
