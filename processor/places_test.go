package processor

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
)

// srtSlurmRun has a GPU of 100 W for each worker, given as role and index, on the host n. Its records are as srt-slurm writes them, given as role, host and port.
func srtSlurmRun(t *testing.T, workers, servers []string, body func(int) string) string {
	var gpus []powerkit.GPU
	for _, worker := range workers {
		gpus = append(gpus, powerkit.Steady(strings.Fields(worker)[0], 100))
	}
	pkg := powerkit.New(t, 15, gpus, tenSeconds)
	for i, worker := range workers {
		pkg.Manifest.ExpectedDevices[i].Assignments[0].Worker = int(strings.Fields(worker)[1][0] - '0')
	}

	var records string
	for second := range 16 {
		for _, server := range servers {
			fields := strings.Fields(server)
			record := map[string]any{"timestamp_ns": ns(float64(second)), "endpoint_url": "http://10.0.0.1:" + fields[2], "role": fields[0], "text": body(second)}
			if fields[0] != "frontend" {
				record["worker_id"] = fields[1]
			}
			records += testkit.JSON(t, record)
		}
	}
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), records)
	return pkg.Seal().LogDir
}

func TestAWorkerOfSrtSlurmIsOneRowWhereRoleAndHostLeaveOneMatch(t *testing.T) {
	frontend := server("dynamo_frontend_output_tokens_total +50")
	for name, c := range map[string]struct {
		workers, servers []string
		body             func(int) string
		want             []string
	}{
		"one of each role": {
			[]string{"prefill 0", "decode 0"}, []string{"prefill n 1", "decode n 2"}, steady,
			[]string{"decode decode-0 500 1000", "prefill prefill-0 500 1000"},
		},
		"two of a role on one host": {
			[]string{"decode 0", "decode 1"}, []string{"decode n 1", "decode n 2"}, steady,
			[]string{"decode 10.0.0.1:1 500 -", "decode 10.0.0.1:2 500 -", "decode decode-0 - 1000", "decode decode-1 - 1000"},
		},
		"another host": {
			[]string{"decode 0"}, []string{"decode m 1"}, steady, []string{"decode 10.0.0.1:1 500 -", "decode decode-0 - 1000"},
		},
		"a process for each GPU":    {[]string{"decode 0", "decode 0"}, []string{"decode n 1", "decode n 2"}, steady, []string{"decode decode-0 1000 2000"}},
		"agg is recorded as decode": {[]string{"agg 0"}, []string{"decode n 1"}, steady, []string{"agg agg-0 500 1000"}},
		"a direct server":           {[]string{"agg 0"}, []string{"frontend - 1"}, steady, []string{"agg agg-0 500 1000"}},
		"a true frontend":           {[]string{"agg 0"}, []string{"frontend - 1"}, frontend, []string{"agg agg-0 - 1000", "frontend 10.0.0.1:1 500 -"}},
	} {
		var rows []string
		for _, row := range process(t, srtSlurmRun(t, c.workers, c.servers, c.body)).workers() {
			rows = append(rows, row.Role+" "+row.Worker+" "+shown(row.OutputTokens, row.GPUEnergyJ))
		}
		assert.ElementsMatch(t, c.want, rows, name)
	}
}

func TestTheTablesOfScrapesKeepSrtSlurmsAddresses(t *testing.T) {
	dir := srtSlurmRun(t, []string{"decode 0"}, []string{"decode n 1"}, both(steady, server("vllm:num_requests_waiting 9")))
	p := process(t, dir)

	const address = "10.0.0.1:1"
	for _, name := range []string{p.samples()[0].Worker, p.series()[0].Worker, p.scrapes()[0].Worker, p.signals()[0].Worker, p.Targets[0].Worker} {
		assert.Equal(t, address, name)
	}

	assert.Equal(t, "500 1000", p.allFigures().values("decode-0", "output_tokens", "gpu_energy_j"))
	assert.Contains(t, slices.Collect(maps.Keys(p.stats())), "decode-0 "+tokensTotal)
	assert.Equal(t, []string{"decode_queue decode-0"}, p.found())
	assert.Equal(t, "9", shown(p.page().line("decode-waiting", "decode-0")[0]))
	assert.Regexp(t, `>decode-0</td><td class="text">http://`+address, p.report(), "the table of targets joins the two names")
	requireSameWhenReadBack(t, Input{Dir: dir})
}
