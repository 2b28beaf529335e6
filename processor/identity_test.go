package processor

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

type tags = map[string]string

func (p processed) runRow() schema.RunRow {
	rows := testkit.Rows[schema.RunRow](p.t, p.out, "runs.parquet")
	require.Len(p.t, rows, 1)
	return rows[0]
}

func TestARunIsNamedByItsTagElseItsPlanElseItsPath(t *testing.T) {
	nameOf := func(sidecar sidecarRun, afterwards tags) string {
		dir := filepath.Join(t.TempDir(), "job-7", "logs")
		sidecar.to, sidecar.servers = 3, on("n")
		sidecar.runIn(t, dir)

		p := processInput(t, Input{Dir: dir, Tags: afterwards})
		assert.Equal(t, p.Name, p.runRow().Name)
		return p.Name
	}
	tagged := sidecarRun{planName: "recipe", tags: tags{"name": "then"}}

	assert.Equal(t, "job-7", nameOf(sidecarRun{}, nil))
	assert.Equal(t, "recipe", nameOf(sidecarRun{planName: "recipe"}, nil))
	assert.Equal(t, "then", nameOf(tagged, nil))
	assert.Equal(t, "now", nameOf(tagged, tags{"name": "now"}))
	assert.Equal(t, "recipe", nameOf(tagged, tags{"name": ""}))
}

func TestTagsAreSettings(t *testing.T) {
	dir := t.TempDir()
	servers := []polled{{worker: "agg-0", host: "n", info: `vllm:cache_config_info{block_size="16",prefix="True"} 1` + "\n"}}
	sidecarRun{from: 2, to: 5, servers: servers, tags: tags{"max_num_seqs": "32", "tp": "2"}}.runIn(t, dir)
	p := processInput(t, Input{Dir: dir, Tags: tags{"tp": "4", "block_size": "64", "prefix": "true"}})

	assert.Equal(t, schema.RunRow{
		RunID:    p.RunID,
		Name:     filepath.Base(dir),
		StartNS:  new(ns(2)),
		Tags:     tags{"max_num_seqs": "32", "tp": "4", "block_size": "64", "prefix": "true"},
		Settings: tags{"max_num_seqs": "32", "tp": "4", "block_size": "64", "prefix": "true", "reported.block_size": "16"},
	}, p.runRow())
	assert.Equal(t, p.Settings, p.runRow().Settings)
	assert.Contains(t, p.Notes, `the tag block_size is "64", and the run itself reports "16", which is kept as reported.block_size`)
}

func TestAttemptsWithOtherTagsKeepBothAndGetAWarning(t *testing.T) {
	dir := t.TempDir()
	sidecarRun{from: 0, to: 15, servers: on("n"), tags: tags{"seqs": "32", "name": "a"}}.benchmark(t, dir, load(4, 2, 12, 1))
	sidecarRun{from: 20, to: 35, servers: on("n"), tags: tags{"seqs": "8", "name": "b"}}.benchmark(t, dir, load(4, 22, 32, 1))

	p := process(t, dir)
	assert.Equal(t, "b", p.Name)
	assert.Equal(t, "8 | 32", p.Tags["seqs"])
	assert.Equal(t, []string{"c=4 #1", "c=4 #2"}, p.names(), "tags never tell points apart")
	assert.Contains(t, p.warnings(), "with other settings: the tag seqs was 32 and is 8:")
}

func TestARunOfResultsAloneStartsWithItsFirstWindow(t *testing.T) {
	row := withResults(t, files{}, between(30, 40), between(10, 20)).runRow()
	assert.Equal(t, new(ns(10)), row.StartNS)
	assert.Nil(t, row.GPUModel)
	assert.Empty(t, row.Tags)
}

func TestTheGPUModelIsThatOfTheRunsOwnGPUs(t *testing.T) {
	exporter := server(
		`DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-0",modelName="NVIDIA H200"} 300`,
		`DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-1",modelName="NVIDIA H100"} 300`,
	)
	fs := raw(every(3, bodies{"agg-0": vllmAt(1, 0, 0)}))
	fs["raw_dcgm.jsonl"] = every(3, bodies{"gpu-n": exporter})
	assert.Equal(t, new("NVIDIA H100 | NVIDIA H200"), process(t, fs.write(t)).runRow().GPUModel, "without a plan")

	fs.withGPU(t, "agg-0", 3, nil)["raw_dcgm.jsonl"] = every(3, bodies{"gpu-n": exporter})
	assert.Equal(t, new("NVIDIA H200"), process(t, fs.write(t)).runRow().GPUModel)

	fs["raw_dcgm.jsonl"] = every(3, bodies{"gpu-n": server(`gpu_package_power{gpu_id="0",serial_number="7",card_series="AMD Instinct MI300X"} 300`)})
	assert.Equal(t, new("AMD Instinct MI300X"), process(t, fs.write(t)).runRow().GPUModel)
}

func TestAPowerLogGivesTheGPUModel(t *testing.T) {
	log := "timestamp, index, name, power.draw [W]\n"
	for second := range 20 {
		at := time.Unix(0, ns(float64(second))).UTC().Format("2006/01/02 15:04:05.000")
		log += fmt.Sprintf("%s, 0, NVIDIA A10, 5%d.00 W\n%[1]s, 1, NVIDIA B200, 50%[2]d.00 W\n", at, second%2)
	}
	dir := files{"gpu.csv": log, "r.json": testkit.JSON(t, between(2, 12))}.write(t)

	logs := PowerLogs{Files: []string{filepath.Join(dir, "gpu.csv")}, GPUs: []string{"1"}}
	p := processInput(t, Input{Dir: dir, Results: []string{"r.json"}, Zone: time.UTC, PowerLogs: logs})
	assert.Equal(t, new("NVIDIA B200"), p.runRow().GPUModel)
}
