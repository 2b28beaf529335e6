package processor

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/launcher"
	"srtscope/schema"
)

// together processes sidecars that run at once, and a client that two servers answer from second 5 to 15.
func together(t *testing.T, sidecars ...sidecarRun) processed {
	dir := t.TempDir()
	last := len(sidecars) - 1
	for _, s := range sidecars[:last] {
		s.runIn(t, dir)
	}
	sidecars[last].benchmark(t, dir, load(4, 5, 15, 2))
	return process(t, dir)
}

func TestSidecarsThatRunTogetherAddUp(t *testing.T) {
	for name, hosts := range map[string][2]string{"two names": {"n1", "n2"}, "localhost": {"localhost", "localhost"}, "loopback": {"127.0.0.1", "127.0.0.1"}} {
		t.Run(name, func(t *testing.T) {
			first := sidecarRun{host: "n1", from: 0, to: 20, servers: on(hosts[0])}
			second := sidecarRun{host: "n2", from: 1, to: 21, servers: on(hosts[1])}

			p := together(t, first, second)
			assert.Equal(t, []int64{1}, p.attempts())
			assert.Empty(t, p.Warnings)
			assert.Equal(t, "200", p.valuesOf("server_output_tokens_per_s"))
			assert.Equal(t, "50", p.valuesOf("output_tokens_per_s_per_gpu"))
			assert.Equal(t, []string{"agg-0", "agg-1"}, slices.Sorted(maps.Keys(p.workers())))
			assert.Len(t, p.Targets, 2)
			assert.Contains(t, strings.Join(p.Notes, "\n"), "agg-0 of capture.2.json is agg-1 here")

			second.servers[0].diesAt = 6
			p = together(t, first, second)
			assert.Equal(t, []string{"target_not_bracketed"}, p.Windows[0].MetricsReasons)
			assert.Contains(t, p.warnings(), "agg-1 has metrics for only 1.0 of the window's 10.0 s")
		})
	}
}

func TestAServerThatTwoSidecarsPollCountsOnce(t *testing.T) {
	both := append(on("n1"), polled{worker: "agg-1", host: "n2"})
	p := together(t, sidecarRun{from: 0, to: 20, servers: both}, sidecarRun{from: 1, to: 21, servers: on("n2")})
	assert.Equal(t, "200", p.valuesOf("server_output_tokens_per_s"))
	assert.Equal(t, "50", p.valuesOf("output_tokens_per_s_per_gpu"))
	assert.Contains(t, p.warnings(), "scrapes overlap those of another scraper")

	p = together(t, sidecarRun{from: 0, to: 20, servers: on("n1")}, sidecarRun{from: 1, to: 21, servers: on("N1")})
	assert.Equal(t, "100", p.valuesOf("server_output_tokens_per_s"), "however its host is spelt")
	assert.Equal(t, "100", p.valuesOf("output_tokens_per_s_per_gpu"), "the client's 200 on two GPUs")

	local := sidecarRun{host: "n1", from: 0, to: 20, servers: on("localhost")}
	assert.Equal(t, "100", together(t, local, local).valuesOf("server_output_tokens_per_s"))
}

func TestEachSidecarIsJudgedByItsOwnInterval(t *testing.T) {
	slow := sidecarRun{from: 0, to: 20, intervalS: 5, servers: on("n1")}
	fast := sidecarRun{from: 1, to: 21, servers: on("n2")}
	assert.Equal(t, []bool{true}, together(t, slow, fast).metricsValidity())

	// The slow one starts last, and the fast one misses four scrapes.
	dir := t.TempDir()
	fast.from = -1
	fast.runIn(t, dir)
	slow.benchmark(t, dir, load(4, 5, 15, 2))
	lines := strings.SplitAfter(fast.records(), "\n")
	files{"raw_prometheus.jsonl": strings.Join(slices.Delete(lines, 8, 12), "")}.writeInto(t, dir)
	assert.Contains(t, process(t, dir).warnings(), "agg-0 has no scrape for 5.0 s, from 1.0 s into the window; its interval is 1 s")
}

func TestASegmentAfterAFailedWriteIsItsWriters(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 20, servers: on("n1")}.runIn(t, dir)
	sidecarRun{from: 1, to: 21, servers: on("n2")}.benchmark(t, dir, load(4, 5, 15, 2))
	lines := strings.SplitAfter(sidecarRun{from: 0, to: 20, servers: on("n1")}.records(), "\n")
	files{"raw_prometheus.jsonl": strings.Join(lines[:9], ""), "raw_prometheus.3.jsonl": strings.Join(lines[9:], "")}.writeInto(t, dir)

	p := process(t, dir)
	assert.Empty(t, p.Warnings)
	assert.Equal(t, "200", p.valuesOf("server_output_tokens_per_s"))
}

func TestEnergyThatLacksAnotherSidecarsGPUsIsInvalid(t *testing.T) {
	p := together(t, sidecarRun{from: 0, to: 20, servers: on("other")}, sidecarRun{from: 1, to: 21, servers: on("n"), watts: 200})
	assert.Equal(t, []string{"invalid"}, p.energyGrades())
	assert.Equal(t, "50", p.valuesOf("output_tokens_per_s_per_gpu"))
	assert.Contains(t, p.warnings(), "the energy leaves out 2 of 4 GPUs, such as GPU 0 of other, whose sidecar collected no power")
	assert.Equal(t, []string{"gpus_of_other_sidecar"}, p.Power.Warnings)

	workers := p.workers()
	require.Len(t, workers, 2)
	assert.Equal(t, "- 4000", shown(workers["agg-0"].GPUEnergyJ, workers["agg-1"].GPUEnergyJ))
}

func TestAWorkerWithoutGPUsBesideOthersIsAWarning(t *testing.T) {
	without := []polled{{worker: "agg-0", host: "n2", withoutGPUs: true}}
	p := together(t, sidecarRun{from: 0, to: 20, servers: on("n1")}, sidecarRun{from: 1, to: 21, servers: without})
	assert.Contains(t, p.warnings(), "the throughput per GPU leaves out the GPUs of agg-1")
}

func TestWhyAPlanIsUnverifiedIsRepeated(t *testing.T) {
	plan := schema.Plan{Unverified: true, Warnings: []string{"something else", "the plan is unverified: roles.agg.pin is unknown"}}
	fs := raw(every(3, bodies{"agg-0": steady}))
	fs["capture.json"] = testkit.JSON(t, schema.Capture{Plan: plan, StoppedNS: new(ns(3))})
	assert.Equal(t, plan.Warnings[1:], process(t, fs.write(t)).Warnings)
}

// The plans are the launcher's own, since their warnings are known only by their words.
func TestThePlansDoubtsAboutTheJobsGPUsAreRepeated(t *testing.T) {
	processPlan := func(gpus string) processed {
		inJob := map[string]string{"SLURM_JOB_ID": "9", "SLURM_JOB_NODELIST": "n[1-2]", "SLURMD_NODENAME": "n1"}
		plan, err := launcher.Plan(launcher.Job{
			Targets: []string{"agg=http://n2:8000"},
			GPUs:    []string{"agg=n2:" + gpus},
			Getenv:  func(name string) string { return inJob[name] },
		})
		require.NoError(t, err)

		capture := files{"capture.json": testkit.JSON(t, schema.Capture{Plan: plan, StoppedNS: new(ns(60))})}
		return process(t, capture.writeInto(t, swept(t, around(between(2, 12))).LogDir))
	}

	const untold = "could not tell which GPUs the job holds on n2"
	assert.Contains(t, strings.Join(processPlan("job:0").Notes, "\n"), "srt-capture "+untold)
	assert.Contains(t, processPlan("job").warnings(), "the plan is unverified: "+untold)
}
