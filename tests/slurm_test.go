//go:build integration

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

func script(t *testing.T, path, text string) {
	require.NoError(t, os.Chmod(testkit.Write(t, path, "#!/bin/sh\n"+text+"\n"), 0o755))
}

// inSlurm runs shell commands in dir, beside a SLURM cluster and the simulated servers of three-nodes.yaml.
func inSlurm(t *testing.T, dir, commands string) {
	// The nodes share a network, so each agent gets its node's address.
	agent, err := exec.LookPath("srt-dcgm")
	require.NoError(t, err)
	script(t, filepath.Join(dir, "bin", "srt-dcgm"),
		fmt.Sprintf(`LD_LIBRARY_PATH=%s STANDIN_NODE=$SLURMD_NODENAME exec %s --listen "$SLURMD_NODENAME:9401"`, node(t, "dcgm").dir, agent))
	script(t, filepath.Join(dir, "client"), `exec srt-sim client --concurrency "$1" --result "$2" --duration "$SECONDS_EACH"`)

	state, err := os.MkdirTemp("", "slurm") // short, for the sockets in it
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(state) })
	p := start(t, "bash", "testdata/slurm.sh", state,
		"srt-sim", "serve", "--power-port", "-1", "--listen", "frontend=gpu01:8000,prefill=gpu01:7500,decode=gpu02:7501,decode=gpu03:7502", "--",
		"env", "-C", dir, "PATH="+filepath.Join(dir, "bin")+":"+os.Getenv("PATH"), "LOGS="+filepath.Join(dir, "logs"), "EXAMPLES="+testkit.Root("examples"),
		"bash", "-ec", `trap 'cat slurm-*.out' EXIT; benchmark="$EXAMPLES/benchmark.sbatch $EXAMPLES/recipes/three-nodes.yaml ./client"; `+commands)
	p.exits(0)
}

func requireEveryTargetOnce(t *testing.T, logs string) schema.Summary {
	summary := process(t, logs)
	var urls []string
	for _, target := range summary.Targets {
		assert.Positive(t, target.Scrapes, target.URL)
		urls = append(urls, strings.TrimSuffix(strings.TrimPrefix(target.URL, "http://"), "/metrics"))
	}
	assert.ElementsMatch(t, []string{"gpu01:8000", "gpu01:7500", "gpu02:7501", "gpu03:7502", "gpu01:9401", "gpu02:9401", "gpu03:9401"}, urls)
	for _, row := range table[schema.ScrapeRow](t, logs, "scrapes") {
		require.False(t, row.Superseded, row.EndpointURL)
	}
	for _, path := range testkit.Glob(t, logs, "capture*.json") {
		assert.NotNil(t, testkit.Decode[schema.Capture](t, testkit.Read(t, path)).StoppedNS, path)
	}
	return summary
}

func TestIntegrationSlurmJobRunsToItsEnd(t *testing.T) {
	t.Parallel()
	for _, shards := range []int{1, 3} {
		t.Run(fmt.Sprint(shards, "-shards"), func(t *testing.T) {
			dir := t.TempDir()
			inSlurm(t, dir, fmt.Sprintf("SHARDS=%d SECONDS_EACH=3s sbatch --wait $benchmark", shards))
			logs := filepath.Join(dir, "logs")
			assert.FileExists(t, filepath.Join(logs, "processed", "report.html"))
			assert.Len(t, testkit.Glob(t, logs, "raw_prometheus*"), shards)
			windows := requireEveryTargetOnce(t, logs).Windows
			require.Len(t, windows, 2)
			for _, w := range windows {
				assert.True(t, w.MetricsValid && w.PowerValid, w.Reasons)
			}
		})
	}
}

func TestIntegrationSlurmJobIsCancelled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inSlurm(t, dir, `job=$(SECONDS_EACH=2m sbatch --parsable $benchmark)
		for i in $(seq 600); do test -e logs/power/windows/c4.json && break; sleep 0.1; done
		sleep 2; scancel "$job"
		for i in $(seq 600); do test -z "$(squeue --noheader)" && break; sleep 0.1; done`)
	logs := filepath.Join(dir, "logs")
	assert.Contains(t, requireEveryTargetOnce(t, logs).Power.Reasons, "collector_interrupted")
	assert.Equal(t, "signal", state(t, logs).StopReason)
}

func TestIntegrationSlurmArrayProcessesACampaign(t *testing.T) {
	t.Parallel()
	dir, runs := t.TempDir(), campaign(t)
	testkit.Write(t, filepath.Join(dir, "list"), strings.Join(runs, "\n")+"\n")
	inSlurm(t, dir, `sbatch --wait --array 1-3 $EXAMPLES/campaign.sbatch list out`)
	assert.Equal(t, [][]float64{{3, campaignSamples}}, duckdb(t, dir, "select count(distinct run_id), count(*) from 'out/*/samples.parquet'"))
}
