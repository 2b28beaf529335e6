package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// measuredGPUs lists the GPUs in samples.csv as "HOST INDEX UUID".
func measuredGPUs(t *testing.T, logs string) (gpus []string) {
	manifest := testkit.Decode[schema.Manifest](t, testkit.Read(t, logs, "power", "manifest.json"))
	for _, d := range manifest.ObservedDevices {
		gpus = append(gpus, fmt.Sprintf("%s %d %s", d.Host, d.Index, strings.Join(d.UUIDs, " ")))
	}
	return gpus
}

// bothIndexes lists GPUs as "HOST JOB'S=NODE'S".
func bothIndexes(gpus []schema.GPU) (list []string) {
	for _, g := range gpus {
		list = append(list, fmt.Sprintf("%s %d=%d", g.Host, *g.JobIndex, g.Index))
	}
	return list
}

// sharedNode is the body of an exporter whose GPU i draws 100 * (i + 1) W. The busy ones hold a model.
func sharedNode(gpus int, busy ...int) string {
	var body strings.Builder
	for i := range gpus {
		labels := fmt.Sprintf(`{gpu="%d",UUID="GPU-%d0000000-aaaa"}`, i, i)
		memoryMiB := 4
		if slices.Contains(busy, i) {
			memoryMiB = 70000
		}
		fmt.Fprintf(&body, "DCGM_FI_DEV_POWER_USAGE%s %d\nDCGM_FI_DEV_FB_USED%[1]s %[3]d\n", labels, 100*(i+1), memoryMiB)
	}
	return body.String()
}

func portOf(t *testing.T, address string) string {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return parsed.Port()
}

// inJob runs a program as the batch script of job 9 on a node that has those GPUs. scontrol is a script of that text.
func inJob(t *testing.T, gpus, scontrol string, args ...string) []string {
	bin := t.TempDir()
	require.NoError(t, os.Chmod(testkit.Write(t, filepath.Join(bin, "scontrol"), "#!/bin/sh\n"+scontrol+"\n"), 0o755))
	env := []string{"env", "PATH=" + bin + ":" + os.Getenv("PATH"), "SLURM_JOB_ID=9", "SLURMD_NODENAME=n1", "SLURM_JOB_GPUS=" + gpus}
	return append(env, args...)
}

// requireWatts requires the one window of a run to have that constant power, and status to agree.
func requireWatts(t *testing.T, logs string, watts float64) {
	t.Helper()
	windows := process(t, logs).Windows
	require.Len(t, windows, 1)
	require.True(t, windows[0].PowerValid, windows[0].Reasons)
	assert.InEpsilon(t, watts**windows[0].DurationS, *windows[0].TotalGPUEnergyJ, 1e-6)
	assert.Equal(t, &watts, testkit.Decode[schema.Status](t, run(t, "srt-process", "status", "--json", logs)).TotalGPUPowerW)
}

// measure returns the arguments of a run with one window, beside an exporter.
func measure(t *testing.T, logs, exporter string, flags ...string) []string {
	flags = append(flags, "--require-power", "--power-port", portOf(t, exporter))
	return append(capture(serveText(t, vllmBody), logs, flags...), sweep(t, logs, "4:0.2")...)
}

func TestTheJobsGPUsAreMeasuredUnderTheNodesIndexes(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	args := measure(t, logs, serveText(t, sharedNode(8, 4, 6)), "--gpus", "agg=127.0.0.1:cuda:0,1")
	p := start(t, inJob(t, "4,6", "exit 1", args...)...).exits(0)

	assert.Contains(t, p.stderr.String(), `gpus="[4 6]" by=SLURM_JOB_GPUS`)
	assert.Equal(t, []string{"127.0.0.1 0=4", "127.0.0.1 1=6"}, bothIndexes(state(t, logs).Plan.GPUs))
	requireWatts(t, logs, 500+700)
}

func TestAnExporterInsideTheJobKeepsItsEnergy(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	args := measure(t, logs, serveText(t, sharedNode(2, 0, 1)), "--gpus", "agg=127.0.0.1:job")
	p := start(t, inJob(t, "4,6", "exit 1", args...)...).exits(0)

	assert.Contains(t, p.stderr.String(), "taken to run inside the job")
	assert.Equal(t, []int{4, 6}, state(t, logs).Plan.JobGPUs[0].Indexes)
	requireWatts(t, logs, 100+200)
	assert.Equal(t, "invalid", *process(t, logs).Windows[0].EnergyGrade, "it may be another job's")

	confirmed := t.TempDir()
	args = measure(t, confirmed, serveText(t, sharedNode(2, 0, 1)), "--gpus", "agg=127.0.0.1:job", "--job-gpus", "127.0.0.1:0-1")
	start(t, inJob(t, "4,6", "exit 1", args...)...).exits(0)
	assert.NotContains(t, process(t, confirmed).Windows[0].Warnings, "gpu_numbering_guessed")
}

func TestAUUIDGetsItsIndexFromALateExporter(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	exporter := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, sharedNode(8, 1, 5))
	})

	// The other shard asks no exporter, and so never learns the index.
	logs := t.TempDir()
	args := measure(t, logs, exporter, "--gpus", "agg=127.0.0.1:GPU-50000000-aaaa,1")
	follower := start(t, append(slices.Clone(args[:slices.Index(args, "--")]), "--shard", "1/2")...)
	awaitText(t, filepath.Join(logs, "capture.json"), "usage")
	run(t, slices.Insert(args, 2, "--shards", "2")...)
	follower.exits(0)

	planned := testkit.Decode[schema.Capture](t, testkit.Read(t, logs, "capture.2.json")).Plan.GPUs
	assert.Equal(t, schema.GPU{Host: "127.0.0.1", Index: 5, Role: "agg", Worker: "agg-0", UUID: "GPU-50000000-aaaa"}, planned[1])
	assert.Equal(t, []string{"127.0.0.1 1 GPU-10000000-aaaa", "127.0.0.1 5 GPU-50000000-aaaa"}, measuredGPUs(t, logs))
	requireWatts(t, logs, 200+600)
	assert.Equal(t, new(int64(2)), process(t, logs).Windows[0].GPUs)
	for _, row := range table[schema.GPURow](t, logs, "gpus") {
		assert.Equal(t, row.GPUIndex == 1 || row.GPUIndex == 5, row.Worker != nil, row.GPUIndex)
	}
}

func TestAUUIDThatNoExporterHasSpoilsTheEnergy(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	args := measure(t, logs, serveText(t, sharedNode(2, 0)), "--gpus", "agg=127.0.0.1:0,GPU-deadbeef")
	args[slices.Index(args, "--require-power")] = "--power"
	log := start(t, args...).exits(0).stderr.String()

	assert.Contains(t, log, "no GPU has the UUID GPU-deadbeef: the exporter lists GPU 0 (GPU-00000000-aaaa), GPU 1")
	summary := process(t, logs)
	assert.Nil(t, summary.Windows[0].TotalGPUEnergyJ)
	assert.Nil(t, summary.Windows[0].EstimatedTotalGPUEnergyJ)

	for _, told := range []string{log, run(t, "srt-process", logs)} {
		assert.Contains(t, told, "GPU-deadbeef")
		assert.NotContains(t, told, "GPU -1")
	}
}

func TestRunSaysWhereItCouldNotTellTheJobsGPUs(t *testing.T) {
	t.Parallel()
	logs := t.TempDir()
	args := capture(serveText(t, vllmBody), logs, "--gpus", "agg=n2:job:0", "--", "true")
	p := start(t, inJob(t, "4", "echo 'slurm_load_jobs error: Access denied' >&2; exit 1", args...)...).exits(0)

	assert.Regexp(t, "WARNING: could not tell which GPUs the job holds on n2 .*Access denied.*--job-gpus n2:", p.stderr.String())
	assert.Equal(t, []schema.JobGPUs{{Host: "n2"}}, state(t, logs).Plan.JobGPUs)
}

func TestAHungScontrolIsGivenUp(t *testing.T) {
	t.Parallel()
	p := start(t, inJob(t, "4", "exec sleep 600", "srt-capture", "targets", "--gpus", "agg=n2:job:0")...).exits(0)
	assert.Contains(t, p.stderr.String(), "scontrol did not answer within 5s")
	assert.Regexp(t, `agg-0 +n2 +0 +0\? +could not tell`, p.stdout.String())
}

func TestProbeAsksTheExporters(t *testing.T) {
	t.Parallel()
	port := portOf(t, serveText(t, sharedNode(4, 2)))
	probe := func(gpus string, flags ...string) *program {
		return start(t, append([]string{"srt-capture", "targets", "--probe", "--power-port", port, "--gpus", "agg=127.0.0.1:" + gpus}, flags...)...)
	}

	right := probe("GPU-20000000").exits(0).stdout.String()
	assert.Regexp(t, `agg-0 +127.0.0.1 +2 +has it +GPU-20000000-aaaa +300 +70000 MiB +in use`, right)
	assert.NotContains(t, right, "WARNING")

	assert.Contains(t, probe("0").exits(0).stdout.String(), "the planned GPU 0 looks unused, while GPU 2, outside the plan, is busy")
	assert.NotContains(t, probe("0,2").exits(0).stdout.String(), "WARNING", "no other GPU is busy")

	listed := testkit.Decode[struct{ GPUs []map[string]any }](t, probe("2,7,GPU-deadbeef", "--json").exits(3).stdout.String()).GPUs
	require.Len(t, listed, 3)
	for i, want := range [][]any{{2.0, true, 300.0}, {7.0, false, nil}, {nil, false, nil}} {
		assert.Equal(t, want, []any{listed[i]["index"], listed[i]["found"], listed[i]["power_w"]})
	}
}

func TestAnExporterThatIsDownFailsOnlyAProbeForPower(t *testing.T) {
	t.Parallel()
	port := portOf(t, serve(t, http.NotFound))
	list := testkit.Write(t, filepath.Join(t.TempDir(), "list.toml"), fmt.Sprintf(`[[endpoints]]
url = %q
filter = "backend"
node_metadata = { hostname = "127.0.0.1", worker_role = "agg", worker_index = "0", worker_process = "0" }
[[endpoints]]
url = "http://127.0.0.1:%s/metrics"
filter = "dcgm"
node_metadata = { hostname = "127.0.0.1" }
gpu_metadata = { 0 = { worker_role = "agg", worker_index = "0", worker_process = "0" } }
`, serveText(t, vllmBody), port))
	args := []string{"srt-capture", "targets", "--probe", "--tachometer", list}

	assert.Regexp(t, `(?s)agg-0 +127.0.0.1 +0 +DOWN.*WARNING: the GPU exporter at .* failed: HTTP 404`, run(t, args...))
	for _, flag := range []string{"--power", "--require-power", "--power-port=" + port} {
		assert.Contains(t, start(t, append(args, flag)...).exits(3).stderr.String(), "not every GPU can be measured")
	}

	withoutGPUs := []string{"srt-capture", "targets", "--target", "agg=" + serveText(t, vllmBody)}
	start(t, append(withoutGPUs, "--power", "--probe")...).exits(3)
	start(t, append(withoutGPUs, "--require-power")...).exits(2)
}

func TestProbeWaitsForAnExporter(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	exporter := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > 1 {
			fmt.Fprint(w, sharedNode(1))
		}
	})
	run(t, "srt-capture", "targets", "--probe", "--gpus", "agg=127.0.0.1:0", "--power-port", portOf(t, exporter), "--power-wait", "3m")
}

func TestTargetsWarnsOfGPUsOnAnotherHost(t *testing.T) {
	t.Parallel()
	warnings := func(args ...string) []string {
		args = append([]string{"env", "SLURMD_NODENAME=here", "srt-capture", "targets", "--json"}, args...)
		return testkit.Decode[schema.Plan](t, run(t, args...)).Warnings
	}

	for hosts, warns := range map[[2]string]bool{
		{"n1", "n2"}: true, {"192.0.2.1", "192.0.2.2"}: true, {"localhost", "n2"}: true, {"n1", "127.0.0.1"}: true,
		{"n1.cluster", "N1"}: false, {"localhost", "127.0.0.1"}: false, {"127.0.0.1", "here"}: false, {"192.0.2.1", "n1"}: false,
	} {
		got := warnings("--target", "agg="+hosts[0]+":8000", "--gpus", "agg="+hosts[1]+":0")
		if assert.Equal(t, warns, len(got) > 0, hosts) && warns {
			assert.Contains(t, got[0], "agg-0 is at "+hosts[0]+", but its GPUs are on another host, "+hosts[1])
		}
	}
	assert.Empty(t, warnings("--job", testkit.Root("examples", "jobs", "vllm-direct.yaml")), "its worker spans two nodes")
}
