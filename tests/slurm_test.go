//go:build integration

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/standin"
	"srtscope/schema"
)

// threeNodes are the servers of examples/recipes/three-nodes.yaml, with the frontend first.
const threeNodes = "frontend=gpu01:8000,prefill=gpu01:7500,decode=gpu02:7501,decode=gpu03:7502"

// slurmPrelude begins the commands of each test.
const slurmPrelude = `
trap 'tail -n +1 *.out' EXIT
await() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; echo "never: $1"; return 1; }
no_jobs() { test -z "$(squeue --noheader)"; }
job_is() { test "$(squeue --noheader --states all --jobs "$1" --format %T | sort -u)" = "$2"; }
ends() { await no_jobs; job_is "$@"; }
requeue() { scontrol requeue "$1"; await "job_is $1 PENDING"; scontrol update JobId="$1" StartTime=now+1; }
benchmark=$EXAMPLES/benchmark.sbatch
recipe=$EXAMPLES/recipes/three-nodes.yaml
`

// detailedClient writes its result as the README's client does. Its requests go to the batch node.
const detailedClient = `exec srt-sim client --url "http://$SLURMD_NODENAME:8000" --concurrency "$1" --result "$2" --save-detailed --duration 2200ms`

func script(t *testing.T, path, text string) {
	require.NoError(t, os.Chmod(testkit.Write(t, path, "#!/bin/bash\n"+text+"\n"), 0o755))
}

// inSlurm runs shell commands in dir, beside a SLURM cluster of their own and simulated deployments, and returns their output.
func inSlurm(t *testing.T, dir, commands string, deployments ...string) string {
	// The nodes share a network, so each agent gets its node's address. As under a device
	// cgroup, it sees only the GPUs that SLURM gave its step, unless its node is UNCONFINED.
	agent, err := exec.LookPath("srt-dcgm")
	require.NoError(t, err)
	script(t, filepath.Join(dir, "bin", "srt-dcgm"), fmt.Sprintf(`
		export LD_LIBRARY_PATH=%s STANDIN_NODE=$SLURMD_NODENAME STANDIN_MINORS=${SLURM_STEP_GPUS//,/}
		[[ $SLURMD_NODENAME != "$UNCONFINED" ]] || STANDIN_MINORS=01234567
		exec %s "$@" --listen "$SLURMD_NODENAME:${POWER_PORT:-9401}"`, node(t, "dcgm").dir, agent))

	state, err := os.MkdirTemp("", "slurm") // short, for the sockets in it
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(state) })

	args := []string{"bash", "testdata/slurm.sh", state}
	for _, servers := range deployments {
		args = append(args, "srt-sim", "serve", "--power-port", "-1", "--listen", servers, "--")
	}
	args = append(args, "env", "-C", dir, "PATH="+filepath.Join(dir, "bin")+":"+os.Getenv("PATH"), "EXAMPLES="+testkit.Root("examples"))
	output := run(t, append(args, "bash", "-ec", slurmPrelude+commands)...)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(output)
		}
	})
	return output
}

// requireEnergy holds a window's energy against the curve of the stand-in GPUs, of which each node uses its first two.
func requireEnergy(t *testing.T, w schema.WindowRow, nodes int, grade string) {
	t.Helper()
	requireEnergyOf(t, w, slices.Repeat([]int{0, 1}, nodes), grade)
}

// requireEnergyOf takes the index of each GPU on its node.
func requireEnergyOf(t *testing.T, w schema.WindowRow, indexes []int, grade string) {
	t.Helper()
	require.Equal(t, &grade, w.EnergyGrade, "%s: %v", w.Name, w.Reasons)
	joules := w.TotalGPUEnergyJ
	if grade == "estimated" {
		joules = w.EstimatedTotalGPUEnergyJ
	}
	require.NotNil(t, joules, w.Name)

	from := float64(*w.StartNS) / 1e9
	to := float64(*w.EndNS) / 1e9
	want := 0.0
	for _, index := range indexes {
		want += standin.EnergyJ(index, from, to)
	}
	// A reading may be a second old, and in that time the curve moves by under 4%. A missing GPU is 14% or more.
	assert.InEpsilon(t, want, *joules, 0.04, w.Name)
}

// requireSweep requires a measured window with sound metrics for each concurrency.
func requireSweep(t *testing.T, windows []schema.WindowRow, nodes int, concurrencies ...int64) {
	t.Helper()
	require.Len(t, windows, len(concurrencies))
	for i, w := range windows {
		assert.Equal(t, &concurrencies[i], w.Concurrency)
		assert.True(t, w.MetricsValid && w.PowerValid, "%s: %v", w.Name, w.Reasons)
		requireEnergy(t, w, nodes, "measured")
	}
}

func requireEveryTargetOnce(t *testing.T, logs string, powerPort string) schema.Summary {
	t.Helper()
	summary := process(t, logs)
	var urls []string
	for _, target := range summary.Targets {
		assert.Positive(t, target.Scrapes, target.URL)
		urls = append(urls, strings.TrimSuffix(strings.TrimPrefix(target.URL, "http://"), "/metrics"))
	}
	assert.ElementsMatch(t, []string{
		"gpu01:8000", "gpu01:7500", "gpu02:7501", "gpu03:7502", "gpu01:" + powerPort, "gpu02:" + powerPort, "gpu03:" + powerPort,
	}, urls)
	for _, row := range table[schema.ScrapeRow](t, logs, "scrapes") {
		require.False(t, row.Superseded, row.EndpointURL)
	}
	return summary
}

func TestIntegrationSlurmArrayTasksEndAtDifferentTimes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "one-node.yaml"), `
resources: {gpus_per_node: 2, prefill_nodes: 1, prefill_workers: 1, gpus_per_prefill: 1, decode_nodes: 0, decode_workers: 1}
frontend: {type: dynamo}
backend: {type: vllm}
benchmark: {type: custom, concurrencies: [3]}
`)
	// The last task has the array's own id. It runs its client while the first waits in its own, and ends before that goes on.
	script(t, filepath.Join(dir, "client"), `
		await() { for _ in $(seq 1200); do test -e "$1" && return; sleep 0.1; done; exit 1; }
		echo "$SLURM_JOB_ID" >"task$SLURM_ARRAY_TASK_ID"
		if ((SLURM_ARRAY_TASK_ID == 1)); then await ended; else await task1; fi
		`+detailedClient)

	inSlurm(t, dir, `
		job=$(sbatch --parsable --array 1-2 --nodes 1 --exclude gpu03 "$benchmark" one-node.yaml ./client)
		await 'test -e task2 && test "$(squeue --noheader --format %K)" = 1'
		touch ended
		ends "$job" COMPLETED
		for task in 1 2; do ln -s "logs/$(cat task$task)" "logs$task"; done`,
		"frontend=gpu01:8000,prefill=gpu01:7500,decode=gpu01:7501",
		"frontend=gpu02:8000,prefill=gpu02:7500,decode=gpu02:7501")

	later, earlier := filepath.Join(dir, "logs1"), filepath.Join(dir, "logs2")
	for _, logs := range []string{later, earlier} {
		assert.FileExists(t, filepath.Join(logs, "processed", "report.html"))
		requireSweep(t, process(t, logs).Windows, 1, 3)
	}
	assert.Less(t, state(t, later).StartedNS, *state(t, earlier).StoppedNS)
	assert.Greater(t, *process(t, later).Windows[0].StartNS, *state(t, earlier).StoppedNS)
}

func TestIntegrationSlurmShardedJobIsKilledAndRequeued(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script(t, filepath.Join(dir, "client"), `
		if [[ -z $SLURM_RESTART_COUNT && $1 == 16 ]]; then touch hangs; exec sleep 200; fi
		`+detailedClient)

	// The sidecars die as on a failed node, once each has scraped after the first window.
	inSlurm(t, dir, `
		job=$(LOGS=logs SHARDS=3 sbatch --parsable "$benchmark" "$recipe" ./client)
		await 'test -e hangs'
		for file in logs/raw_prometheus* logs/power/samples.csv; do rows[${#rows[@]}]="$file $(wc -l <"$file")"; done
		for entry in "${rows[@]}"; do
			file=${entry% *}
			more=$(case $file in *.csv) echo 12;; *) echo 2;; esac)
			await "test \$(wc -l <$file) -ge $((${entry#* } + more))"
		done
		kill -KILL $(sed -n 's/.*"pid": \([0-9]*\).*/\1/p' logs/capture*.json)
		requeue "$job"
		ends "$job" COMPLETED`, threeNodes)

	logs := filepath.Join(dir, "logs")
	assert.Equal(t, 6, strings.Count(testkit.Read(t, dir, "slurm-1.out"), "msg=capturing"), "the output of both attempts is kept")
	assert.Contains(t, testkit.Read(t, logs, "power.2", "manifest.json"), `"status": "running"`)
	assert.ElementsMatch(t, []string{
		"0/3 restart 0: ", "1/3 restart 0: ", "2/3 restart 0: ",
		"0/3 restart 1: the command ended", "1/3 restart 1: shard 0 finished", "2/3 restart 1: shard 0 finished",
	}, shardEndings(t, logs))

	byAttempt := map[int64][]schema.WindowRow{}
	for _, w := range requireEveryTargetOnce(t, logs, "9401").Windows {
		byAttempt[*w.Attempt] = append(byAttempt[*w.Attempt], w)
	}
	require.Len(t, byAttempt[1], 2)
	requireEnergy(t, byAttempt[1][0], 3, "estimated") // its package was never finished
	assert.False(t, byAttempt[1][1].Valid)
	requireSweep(t, byAttempt[2], 3, 4, 16)
}

func TestIntegrationSlurmHeterogeneousJob(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script(t, filepath.Join(dir, "client"), detailedClient)
	inSlurm(t, dir, `
		job=$(LOGS=logs SHARDS=2 CONC_LIST=8 sbatch --parsable --nodes 1 --nodelist gpu01 : --nodes 2 --gpus-per-node 2 --exclusive "$benchmark" "$recipe" ./client)
		ends "$job" COMPLETED`, threeNodes)

	logs := filepath.Join(dir, "logs")
	requireSweep(t, requireEveryTargetOnce(t, logs, "9401").Windows, 3, 8)
	assert.Contains(t, testkit.Read(t, logs, "power", "manifest.json"), `"het_group": 1`)
}

// Other jobs hold the first GPUs, and more of them on one node than on the next.
func TestIntegrationSlurmJobMeasuresItsLaterGPUs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "two-nodes.yaml"), `
resources: {gpus_per_node: 2, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 1, decode_workers: 1}
frontend: {type: dynamo, enable_multiple_frontends: false}
backend: {type: vllm}
benchmark: {type: custom, concurrencies: [3]}
`)
	script(t, filepath.Join(dir, "client"), `
		srt-capture targets --recipe "$RECIPE" --probe --power >probe.txt || exit
		PATH= $(which srt-capture) targets --recipe "$RECIPE" &>no-scontrol.txt
		srun --overlap --nodes 1 --ntasks 1 --nodelist gpu02 srt-capture targets --json \
			--gpus prefill=gpu01:job --gpus decode=gpu02:cuda:3 >step.json
		`+detailedClient)

	inSlurm(t, dir, `
		others=$(sbatch --parsable --nodelist gpu01 --gpus-per-node 6 --wrap 'sleep 200')
		others+=,$(sbatch --parsable --nodelist gpu02 --gpus-per-node 2 --wrap 'sleep 200')
		await "job_is $others RUNNING"

		grep -vx '#SBATCH --exclusive' "$benchmark" >shared.sbatch
		job=$(LOGS=logs SHARDS=2 UNCONFINED=gpu02 sbatch --parsable --nodes 2 --exclude gpu03 shared.sbatch two-nodes.yaml ./client)
		await "job_is $job COMPLETED || job_is $job FAILED"
		scancel ${others/,/ }
		ends "$job" COMPLETED`,
		"frontend=gpu01:8000,prefill=gpu01:7500,decode=gpu02:7501")

	logs := filepath.Join(dir, "logs")
	windows := process(t, logs).Windows
	require.Len(t, windows, 1)
	assert.True(t, windows[0].PowerValid, windows[0].Reasons)
	requireEnergyOf(t, windows[0], []int{6, 7, 2, 3}, "measured")
	assert.Equal(t, []string{"gpu01 6 GPU-gpu01-6", "gpu01 7 GPU-gpu01-7", "gpu02 2 GPU-gpu02-2", "gpu02 3 GPU-gpu02-3"}, measuredGPUs(t, logs))

	probe := testkit.Read(t, dir, "probe.txt")
	assert.Regexp(t, `prefill-0 +gpu01 +0,1 +6,7 +SLURM_JOB_GPUS\ndecode-0 +gpu02 +0,1 +2,3 +scontrol\n`, probe)
	assert.Regexp(t, `decode-0 +gpu02 +3 +has it +GPU-gpu02-3 `, probe)
	assert.Regexp(t, `(?s)could not tell which GPUs the job holds on gpu02 .*gpu01 +0,1 +6,7`, testkit.Read(t, dir, "no-scontrol.txt"))

	// On gpu02, SLURM_JOB_GPUS is still that of gpu01.
	fromStep := testkit.Decode[schema.Plan](t, testkit.Read(t, dir, "step.json"))
	assert.Equal(t, []string{"gpu01 0=6", "gpu01 1=7", "gpu02 1=3"}, bothIndexes(fromStep.GPUs))
}

func TestIntegrationSlurmCancelledJobMakesItsFilesFinal(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script(t, filepath.Join(dir, "client"), "touch hangs; exec sleep 200")
	output := inSlurm(t, dir, `
		job=$(LOGS=logs SHARDS=2 sbatch --parsable "$benchmark" "$recipe" ./client)
		await 'test -e hangs'
		scancel "$job"
		ends "$job" CANCELLED`, threeNodes)

	logs := filepath.Join(dir, "logs")
	assert.Contains(t, requireEveryTargetOnce(t, logs, "9401").Power.Reasons, "collector_interrupted")
	for _, ending := range shardEndings(t, logs) {
		assert.Regexp(t, "(signal|shard 0 finished)$", ending)
	}
	assert.NotContains(t, output, "forcing job termination", "srun must not get the signal, since it would kill the shards")
	assert.Equal(t, []string{filepath.Join(logs, "windows", "c4.json")}, testkit.Glob(t, logs, "windows", "*.json"))
}

func TestIntegrationSlurmArrayProcessesACampaign(t *testing.T) {
	t.Parallel()
	dir, runs := t.TempDir(), campaign(t)
	testkit.Write(t, filepath.Join(dir, "a list"), strings.Join(runs, "\r\n"))
	inSlurm(t, dir, `
		job=$(sbatch --parsable --array 0-1%1 "$EXAMPLES/campaign.sbatch" "a list" out)
		other=$(sbatch --parsable --array 1-3:2 "$EXAMPLES/campaign.sbatch" "a list" holes)
		ends "$job,$other" COMPLETED`)

	assert.Equal(t, []string{"run-1", "run-2", "run-3"}, runFolders(t, filepath.Join(dir, "out")))
	assert.Equal(t, []string{"run-1", "run-3"}, runFolders(t, filepath.Join(dir, "holes")))
	assert.Equal(t, [][]float64{{3, campaignSamples}}, duckdb(t, dir, "select count(distinct run_id), count(*) from 'out/*/samples.parquet'"))
}

// srtSlurmJob stands in for srt-slurm's batch script: it runs sa-bench in a step that shares no CPU.
// Its first attempt only waits to be requeued, and the second ends with its client.
const srtSlurmJob = `
	set -e
	await() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; return 1; }
	logs=outputs/$SLURM_JOB_ID/logs
	readings() { cat "$logs/power/samples.csv" 2>/dev/null | wc -l; }
	await_readings() { local rows=$(($(readings) + 12)); await '(($(readings) >= rows))'; }

	if [[ -z $SLURM_RESTART_COUNT ]]; then
		await 'test -e "$logs/raw_dcgm.2.jsonl"'
		touch recorded
		exec sleep 200
	fi

	await 'test -d "$logs/power.2" && (($(readings) > 0)) && grep -q "\"running\"" "$logs/power/manifest.json"'
	await_readings
	srun --immediate=30 --ntasks 1 srt-sim client --sa-bench --url http://gpu01:8000 --concurrency 4 --duration 3s \
		--result "$logs/sa-bench_isl_512_osl_32/results_concurrency_4_gpus_6_ctx_2_gen_4.json"`

// tachometerList is srt-slurm's list for three-nodes.yaml, with its own exporters on port 9401, but with workers from port 7600.
func tachometerList() string {
	var list strings.Builder
	endpoint := func(filter, host string, port int, metadata string) {
		fmt.Fprintf(&list, "[[endpoints]]\nname = \"%s_%s\"\nurl = \"http://%[2]s:%d/metrics\"\nfilter = %[1]q\n", filter, host, port)
		fmt.Fprintf(&list, "[endpoints.node_metadata]\nhostname = %q\n%s\n", host, metadata)
	}

	endpoint("frontend", "gpu01", 8000, `frontend_index = "0"`)
	for i, role := range []string{"prefill", "decode", "decode"} {
		host := fmt.Sprint("gpu0", i+1)
		worker := fmt.Sprintf(`worker_role = %q, worker_index = "%d", worker_process = "0"`, role, i/2)
		endpoint("backend", host, 7600+i, strings.ReplaceAll(worker, ", ", "\n"))
		endpoint("dcgm", host, 9401, fmt.Sprintf("[endpoints.gpu_metadata]\n0 = {%s}\n1 = {%[1]s}", worker))
	}
	return list.String()
}

func TestIntegrationSlurmJobIsAttachedTo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script(t, filepath.Join(dir, "job"), srtSlurmJob)
	testkit.Write(t, filepath.Join(dir, "tachometer.toml"), tachometerList())

	output := inSlurm(t, dir, `
		job=$(sbatch --parsable --hold --output "$PWD/outputs/%j/logs/sweep_%j.log" --nodes 1 --nodelist gpu01 --gpus-per-node 2 : --nodes 2 --exclusive job)
		mkdir -p "outputs/$job/logs/telemetry"
		ln -s "outputs/$job/logs" logs
		mv tachometer.toml logs/telemetry/tachometer_config.toml
		touch --date '1 hour ago' logs/telemetry/tachometer_config.toml
		ln -s "logs/sweep_$job.log" job.out
		sed 's/type: custom.*/type: sa-bench, concurrencies: [4], client_placement: last_decode}/' "$recipe" >"outputs/$job/config.yaml"

		POLL=0.2 "$EXAMPLES/attach.sh" "$job" &>attach.out &
		await 'grep -qs waiting attach.out'
		scontrol release "$job"
		await 'test -e recorded || ! kill -0 $!'
		requeue "$job"
		wait $!
		ends "$job" COMPLETED`, threeNodes)

	logs := filepath.Join(dir, "logs")
	assert.Contains(t, output, "recording job 1 on gpu03")
	assert.Equal(t, []string{" restart 0: signal", " restart 1: signal"}, shardEndings(t, logs))
	assert.NoFileExists(t, filepath.Join(logs, "raw_prometheus.jsonl"))
	assert.Contains(t, testkit.Read(t, logs, "capture.2.json"), "gpu03:7602")
	assert.Contains(t, testkit.Read(t, logs, "capture.3.json"), "gpu03:7502", "the list is of the first attempt")

	windows := process(t, logs).Windows
	require.Len(t, windows, 1)
	assert.InDelta(t, 3, *windows[0].DurationS, 1)
	requireEnergy(t, windows[0], 3, "estimated")
}

func TestIntegrationSlurmTaskGoesOnWhenAttachIsEnded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	recipe := testkit.Read(t, testkit.Root("examples", "recipes", "three-nodes.yaml"))
	testkit.Write(t, filepath.Join(dir, "config.yaml"), "base: {}\n")
	testkit.Write(t, filepath.Join(dir, "config_telemetry.yaml"), recipe+"telemetry: {enabled: true}\n")
	testkit.Write(t, filepath.Join(dir, "logs", "tachometer_config.toml"), "[[endpoints\n")

	output := inSlurm(t, dir, `
		job=$(sbatch --parsable --array 1-2 --nodes 3 --wrap 'sleep 200')
		"$EXAMPLES/attach.sh" "$job" logs &>array.out && exit 1

		POLL=0.2 "$EXAMPLES/attach.sh" "${job}_2" logs &>attach.out &
		await 'test -s logs/raw_prometheus.2.jsonl || ! kill -0 $!'
		squeue --steps --noheader --format 'step %j'
		kill -TERM $!
		wait $! || echo "exit status $?"
		job_is "${job}_2" RUNNING

		POLL=0.2 RECIPE=none "$EXAMPLES/attach.sh" "${job}_2" nothing &>nothing.out &
		await 'grep -qs "recording job" nothing.out'
		scancel "$job"
		wait $! || echo "without a recording: $?"`, threeNodes)

	assert.Contains(t, output, "tachometer_config.toml gives no plan, so the targets come from the recipe")
	assert.Contains(t, output, "ended before anything was recorded")
	assert.Contains(t, output, "without a recording: 1")
	assert.Contains(t, output, "1 is an array: attach to each task")
	assert.Contains(t, output, "exit status 130")
	assert.Contains(t, output, "step srtscope-sidecar")
	assert.NotContains(t, output, "step srtscope-agents")

	logs := filepath.Join(dir, "logs")
	assert.Equal(t, []string{" restart 0: signal"}, shardEndings(t, logs))
	assert.NoDirExists(t, filepath.Join(logs, "power"))
}
