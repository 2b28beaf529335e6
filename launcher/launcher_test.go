package launcher

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestFlagsNumberWorkersPerRole(t *testing.T) {
	p := plan(t, Job{
		Targets: []string{"decode=a:1", "prefill=http://b:1/metrics", "decode=http://c:1/x", "decode=http://a:1/metrics"},
		GPUs:    []string{"decode=a:0,1", "decode=[::1]:2-3", "agg=z:0"},
	}, nil)
	assert.Equal(t, []string{"decode-0.0 a:1", "prefill-0.0 b:1", "decode-1.0 c:1/x"}, targets(p))
	assert.Equal(t, []string{"decode-0 a:01", "decode-1 ::1:23", "agg-0 z:0"}, gpus(p))
	assert.Equal(t, []string{"http://a:1/metrics is named twice: it is scraped once"}, p.Warnings)

	p = plan(t, Job{File: "../examples/jobs/dynamo-disaggregated.yaml", Targets: []string{"decode=x:1"}, GPUs: []string{"decode=x:7"}}, nil)
	assert.Contains(t, targets(p), "decode-1.0 x:1")
	assert.Contains(t, gpus(p), "decode-1 x:7")
}

func TestGPUsFindTheirWorkers(t *testing.T) {
	for _, flags := range [][]string{{"agg=h:0", "agg=h:0", "agg=h:1"}, {"agg=h:0", "agg=h:1"}} {
		p := plan(t, Job{Targets: []string{"agg=a:1", "agg=a:1", "agg=b:1"}, GPUs: flags}, nil)
		assert.Equal(t, []string{"agg-0 h:0", "agg-1 h:1"}, gpus(p))
	}
	p := plan(t, Job{GPUs: []string{"decode=d:0"}}, env{"SRT_PREFILL_ENDPOINTS": "p:1", "SRT_DECODE_ENDPOINTS": "d:1"})
	assert.Equal(t, []string{"decode-0 d:0"}, gpus(p))
	assert.Equal(t, []string{"prefill-0"}, p.WorkersWithoutGPUs())
}

func TestHostsIgnoreCase(t *testing.T) {
	p := plan(t, Job{Targets: []string{"agg=Node:1/A", "agg=node:1/A", "agg=node:1/a"}, GPUs: []string{"agg=Node:0", "agg=NODE:1"}}, nil)
	assert.Equal(t, []string{"agg-0.0 Node:1/A", "agg-1.0 node:1/a"}, targets(p))
	assert.Equal(t, []string{"agg-0 Node:0", "agg-1 Node:1"}, gpus(p))
}

func TestThePlanSaysHowEachTargetIsWaitedFor(t *testing.T) {
	p := plan(t, Job{File: "../examples/jobs/sglang-router.yaml", Targets: []string{"decode=x:1"}}, nil)
	for _, target := range p.Targets {
		assert.Equal(t, target.Role == "frontend", target.MetricsOnly, target.URL)
		assert.Equal(t, target.Host == "x", target.Unlisted, target.URL)
	}

	p = plan(t, Job{File: "../examples/jobs/dynamo-disaggregated.yaml", AllRanks: true}, nil)
	for _, target := range p.Targets {
		assert.Equal(t, strings.Contains(target.Why, "--all-ranks"), target.Follower, target.URL)
	}
}

func TestURLsThatDifferOnlyInSecretsStayApart(t *testing.T) {
	p := plan(t, Job{Targets: []string{"agg=a:1/m?key=1", "agg=a:1/m?key=2"}}, nil)
	assert.Equal(t, []string{"agg-0.0 a:1/m?key=REDACTED", "agg-1.0 a:1/m?key=REDACTED#agg-1"}, targets(p))
}

func TestCredentialsStayOutOfThePlanAndItsErrors(t *testing.T) {
	const url = "http://me:hunter2@a:1/metrics?api_key=hunter2&x=1"
	p := plan(t, Job{Targets: []string{"agg=" + url}}, nil)
	assert.Equal(t, "http://a:1/metrics?api_key=REDACTED&x=1", p.Targets[0].URL)
	assert.Equal(t, url, p.Targets[0].SecretURL)
	assert.NotContains(t, testkit.JSON(t, p), "hunter2")

	for _, flag := range []string{url, "agg=http://me:hunter2@a:port", "agg=http://me:12/hunter2@a:1", "agg=ftp://me:hunter2@a", "agg=me:hunter2@a:99999"} {
		_, err := try(Job{Targets: []string{flag}}, nil)
		require.ErrorAs(t, err, new(FlagError), flag)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestConcurrenciesFollowWhatTheClientRuns(t *testing.T) {
	job := Job{File: "../examples/jobs/dynamo-disaggregated.yaml"}
	assert.Equal(t, []int{4, 16}, plan(t, job, nil).Concurrencies)
	assert.Equal(t, []int{8}, plan(t, job, env{"CONC": "8"}).Concurrencies)
	assert.Equal(t, []int{1, 2}, plan(t, job, env{"CONC": "8", "CONC_LIST": " 1 2 2"}).Concurrencies)

	p, err := try(job, env{"CONC_LIST": "many"})
	require.ErrorContains(t, err, "CONC_LIST")
	assert.Len(t, p.Targets, 4, "the targets are still good")

	job.Concurrencies = "3,5"
	assert.Equal(t, []int{3, 5}, plan(t, job, env{"CONC_LIST": "1 2"}).Concurrencies)
}

func TestAWrongJobFileNamesFileKeyAndExpectation(t *testing.T) {
	const head = "frontend: {type: dynamo, endpoints: [a:1]}\nprocesses:\n"
	for text, want := range map[string]string{
		head + "- {role: agg, host: a, sysport: 2}":                            "in.yaml:3: processes[0].sysport: unknown key: expected one of role, worker",
		head + "- {role: agg, host: a, gpu: &g [0]}":                           "processes[0].gpu: unknown key",
		head + "- {role: agg, host: a}":                                        "in.yaml: processes: agg-0 rank 0 has no sys_port",
		head + "- {role: agg, host: a, host: b}":                               "processes[0].host: written twice",
		head + "- {role: all, host: a}":                                        "processes[0].role: expected one of prefill, decode, agg",
		head + "- {role: agg, host: a/b}":                                      "processes[0].host: expected a host name",
		head + "- {role: agg, host: a, sys_port: 70000}":                       "sys_port: expected a whole number from 0 to 65535",
		head + "- {role: agg, host: a, rank: 1}":                               "agg-0 has no leader",
		head + "- {role: agg, host: a, gpus: [0, 0]}":                          "gpus: expected each GPU once",
		head + "- {role: agg, host: a}\n- {role: agg, host: b}":                "in.yaml:4: processes[1]: agg-0 rank 0 is listed twice",
		head + "- &p {role: agg, host: a, sys_port: 2}\n- {<<: *p, worker: 1}": "both have a:2",
		head:                      "processes: missing",
		"frontend: {type: nginx}": "frontend.type: expected one of",
		"resources: {}":           "--recipe",
	} {
		p, err := try(Job{File: file(t, text), Targets: []string{"agg=extra:1"}}, nil)
		require.ErrorContains(t, err, want)
		assert.Equal(t, []string{"agg-0.0 extra:1"}, targets(p), "the flags still give a plan")
	}
}

func TestSrtSlurmsVariables(t *testing.T) {
	for name, c := range map[string]struct {
		env  env
		want string
	}{
		"dynamo": {
			env{"SRTCTL_FRONTEND_TYPE": "dynamo", "SRT_PREFILL_ENDPOINTS": "p:7500", "SRT_DECODE_ENDPOINTS": "d:7501,d:7502"},
			"frontend-0.0 f:8000, prefill-0.0 p:7500, decode-0.0 d:7501, decode-1.0 d:7502",
		},
		"direct vLLM":   {env{"SRTCTL_FRONTEND_TYPE": "vllm", "SRT_AGG_ENDPOINTS": "a:8000"}, "agg-0.0 a:8000"},
		"direct SGLang": {env{"SRTCTL_FRONTEND_TYPE": "sglang", "SRT_AGG_ENDPOINTS": "a:8000"}, "agg-0.0 a:8000"},
		"SGLang router": {env{"SRTCTL_FRONTEND_TYPE": "sglang", "SRT_AGG_ENDPOINTS": "a:6100"}, "frontend-0.0 f:29000, agg-0.0 a:6100"},
		"trtllm-serve":  {env{"SRTCTL_FRONTEND_TYPE": "trtllm_serve", "SRT_AGG_ENDPOINTS": "a:8000"}, "agg-0.0 a:8000/prometheus"},
	} {
		c.env["SRT_FRONTEND_HOST"], c.env["SRT_FRONTEND_PORT"] = "f", "8000"
		p := plan(t, Job{}, c.env)
		assert.Equal(t, c.want, strings.Join(targets(p), ", "), name)
		assert.True(t, p.Unverified)
	}
	_, err := try(Job{}, env{"SRT_AGG_ENDPOINTS": "a"})
	require.ErrorContains(t, err, "SRT_AGG_ENDPOINTS: expected IP:PORT")
	_, err = try(Job{}, nil)
	require.ErrorContains(t, err, "no job is described")
}

func TestVariablesGiveARecipesLeadersTheirAddresses(t *testing.T) {
	job := Job{Nodelist: "n[1-2]", Recipe: file(t, "resources: {agg_nodes: 2, agg_workers: 1}\nbackend: {type: vllm, vllm_config: {aggregated: {data-parallel-size: 8}}}")}
	variables := env{"SRT_FRONTEND_HOST": "192.0.2.1", "SRT_AGG_ENDPOINTS": "192.0.2.1:7500"}
	p := plan(t, job, variables)
	assert.Equal(t, []string{"frontend-0.0 n2:8180", "agg-0.0 192.0.2.1:7500", "agg-0.4 n2:7501"}, targets(p))
	assert.False(t, p.Unverified)
	assert.Empty(t, p.Warnings)

	variables["SRT_AGG_ENDPOINTS"] = "192.0.2.1:7600,192.0.2.2:7601"
	p = plan(t, job, variables)
	assert.Contains(t, targets(p), "agg-1.0 192.0.2.2:7601")
	require.Len(t, p.Warnings, 2)
	assert.Contains(t, p.Warnings[0], "the recipe has 1 agg worker, and SRT_AGG_ENDPOINTS lists 2")
	assert.Contains(t, p.Warnings[1], "n1:7500 by the recipe")
}
