package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// node is a log of GPUs from index 0, each near its watts.
func node(watts ...int) string {
	return "timestamp, index, uuid, pci.bus_id, power.draw\n" + rounds(0, 15, func(second int) (rows string) {
		for index, w := range watts {
			rows += fmt.Sprintf("TIME, %d, GPU-%d-%d, 00000000:%[1]dA:00.0, %[4]d\n", index, w, index, near(w, second))
		}
		return rows
	})
}

func TestALogGivesTheSameFiguresAsAPackageOfItsCurve(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("prefill"), {Roles: []string{"decode"}, Watts: powerkit.Flickering(50).Watts}}, tenSeconds).Seal()
	fromPackage := process(t, pkg.LogDir)

	fs := files{"gpu.csv": smiLog()}.planning(t, "prefill-0 n 0", "decode-0 n 1")
	fromLog := overTenSeconds(t, fs, PowerLogs{})
	assert.Equal(t, fromPackage.Windows[0].Energy, fromLog.Windows[0].Energy)
	assert.Equal(t, "2250 1750 500", shown(fromLog.Windows[0].TotalGPUEnergyJ, fromLog.workers()["prefill-0"].GPUEnergyJ, fromLog.Windows[0].DecodeGPUEnergyJ))
	assert.True(t, fromLog.Windows[0].PowerValid)
	assert.Empty(t, fromLog.PowerShortfalls)
	assert.Empty(t, fromLog.Warnings)

	rows := testkit.Rows[schema.PowerRow](t, fromLog.out, "power.parquet")
	require.Len(t, rows, 2*16)
	assert.Equal(t, schema.PowerRow{
		RunID: fromLog.RunID, TimestampNS: ns(3), Hostname: "n", Role: new("prefill"), Worker: new("prefill-0"),
		InWindow: schema.InWindow{WindowID: new("r0"), Concurrency: new(int64(1))}, PowerW: 130,
	}, rows[3])

	in := loggedInput(fs.write(t), PowerLogs{})
	assert.Equal(t, fromLog.Power.Windows, judge(t, in).Windows)
	requireSameWhenReadBack(t, in)
}

func TestALogTakesThePlaceOfAPackage(t *testing.T) {
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("agg")}, tenSeconds).Seal().Edit("power/samples.csv", ",130\n", ",131\n")
	testkit.Write(t, pkg.Path("gpu.csv"), oneGPU(300))

	p := processInput(t, Input{Dir: pkg.LogDir, Zone: tokyo, PowerLogs: PowerLogs{Files: []string{"gpu.csv"}}})
	assert.Equal(t, []string{"3000 measured"}, p.energies())
	assert.True(t, p.Windows[0].PowerValid)
	assert.Empty(t, p.Warnings)
	assert.Contains(t, fmt.Sprint(p.Notes), "the readings of the power package are not used")
}

func TestEveryWindowOfASweepGetsItsEnergy(t *testing.T) {
	dir := files{"gpu.csv": smiHeader + rounds(0, 50, steadyPair)}.write(t)
	record(t, dir, around(between(2, 12).concurrency(4)), around(between(14, 18).concurrency(4)),
		around(between(20, 40).rate(8)), around(between(45, 55).concurrency(8)))

	in := Input{Dir: dir, Zone: tokyo, PowerLogs: PowerLogs{Files: []string{"gpu.csv"}}}
	p := processInput(t, in)
	assert.ElementsMatch(t, []string{"5000 measured", "2000 measured", "10000 measured", "- invalid"}, p.energies())
	assert.Equal(t, []string{"c=8 has no valid power: measurement_window_not_bracketed"}, p.PowerShortfalls)
	assert.Contains(t, testkit.Read(t, p.out, "report.html"), `"label":"GPU 0 of gpu.csv"`, "GPUs without a worker are drawn too")
}

func TestWhichGPUsOfALogCount(t *testing.T) {
	four := node(210, 220, 230, 240)
	for name, c := range map[string]struct {
		fs          files
		logs        PowerLogs
		want, tells string
	}{
		"all":              {fs: files{"a.csv": four}, want: "9000 measured"},
		"by index":         {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"0", "2-3", "2"}}, want: "6800 measured"},
		"by UUID":          {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"GPU-220-1, gpu-24"}}, want: "4600 measured"},
		"by bus":           {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"0000:1a:00.0,3A:00.0,0"}}, want: "6700 measured"},
		"an absent one":    {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"0,5"}}, want: "- invalid", tells: "no power reading of GPU 5, only of 0, 1, 2, 3"},
		"an absent UUID":   {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"GPU-9"}}, want: "- invalid", tells: `no log has a GPU "GPU-9"`},
		"too short a UUID": {fs: files{"a.csv": four}, logs: PowerLogs{GPUs: []string{"GPU-2"}}, want: "- invalid", tells: "may be any of"},
		"an index that the log lacks": {
			fs:   files{"a.csv": laidOut("timestamp, uuid, power.draw\n", "TIME, GPU-a{gpu}, {watts}\n")},
			logs: PowerLogs{GPUs: []string{"0"}}, want: "- invalid", tells: "calls its GPUs GPU-a0, GPU-a1",
		},

		"the plan's":            {fs: files{"a.csv": four}.planning(t, "agg-0 n1 2", "agg-0 n1 3"), want: "4700 measured", tells: "the plan does not have GPU 0 of n1, GPU 1 of n1"},
		"over the plan's":       {fs: files{"a.csv": four}.planning(t, "agg-0 n1 2", "agg-0 n1 3"), logs: PowerLogs{GPUs: []string{"0"}}, want: "2100 measured", tells: "only a part of the deployment's"},
		"logged inside the job": {fs: files{"a.csv": node(210, 220)}.planning(t, "agg-0 n1 4", "agg-0 n1 5"), want: "4300 measured"},
		"none of the plan's": {
			fs: files{"a.csv": four}.planning(t, "agg-0 n1 4", "agg-0 n1 5"), want: "- invalid", tells: "the plan has the GPUs 4, 5 of n1, and its log has 0, 1, 2, 3",
		},

		"two nodes":           {fs: files{"a.csv": node(210, 220), "b.csv": node(230, 240)}, want: "9000 measured"},
		"one index on each":   {fs: files{"a.csv": node(210, 220), "b.csv": node(230, 240)}, logs: PowerLogs{GPUs: []string{"1"}}, want: "4600 measured"},
		"another on each":     {fs: files{"a.csv": node(210, 220), "b.csv": node(230, 240)}, logs: PowerLogs{GPUs: []string{"a:1", "b:0"}}, want: "4500 measured"},
		"one name in folders": {fs: files{"x/gpu.csv": oneGPU(200), "y/gpu.csv": oneGPU(300)}, logs: PowerLogs{Files: []string{"*/gpu.csv"}}, want: "5000 measured"},
		"a column of hosts":   {fs: files{"a.csv": laidOut("hostname,timestamp,index,power.draw\n", "n{gpu},TIME,0,{watts}\n")}, want: "2250 measured", tells: "GPU 0 of n1 is"},
		"one file twice":      {fs: files{"a.csv": oneGPU(200)}, logs: PowerLogs{Files: []string{"a.csv", "./a.csv", "*.csv"}}, want: "2000 measured"},
		"a copy":              {fs: files{"a.csv": oneGPU(200), "b.csv": oneGPU(200)}, want: "4000 measured", tells: "have the very same readings, and both count"},
		"a copy with UUIDs":   {fs: files{"a.csv": four, "b.csv": four}, want: "- invalid", tells: "GPU 0 of a and GPU 0 of b are one card"},
		"a node that stopped": {fs: files{"a.csv": oneGPU(200), "b.csv": smiHeader + rounds(-40, -20, steadyPair)}, want: "- invalid", tells: "with the same NODE"},
		"the parts of a log": {
			fs:   files{"a.csv": smiHeader + rounds(7, 15, steadyPair), "b.csv": smiHeader + rounds(0, 6, steadyPair)},
			logs: PowerLogs{Files: []string{"n1=*.csv"}}, want: "5000 measured",
		},

		"hosts in the files' names": {
			fs:   files{"gpu-n1.csv": node(210, 220), "gpu-n10.csv": node(230, 240), "gpu-n2.csv": node(250)}.planning(t, "agg-0 n1.site 1", "agg-0 n10.site 0"),
			want: "4500 measured", tells: "the node gpu-n2",
		},
		"a planned node without a log": {
			fs: files{"n1.csv": node(210, 220)}.planning(t, "agg-0 n1 0", "agg-0 n2 0"), want: "- invalid", tells: "give a log for each node",
		},
		"one node's log for two": {
			fs: files{"n1.csv": node(210, 220)}.planning(t, "agg-0 n1 0", "agg-0 n2 0"), logs: PowerLogs{GPUs: []string{"0,1"}},
			want: "- invalid", tells: "no log is of n2",
		},
		"a stranger among the nodes": {
			fs:   files{"n1.csv": node(210), "n3.csv": node(220)}.planning(t, "agg-0 n1 0", "agg-0 n2 0"),
			want: "4300 measured", tells: "the log of n3 is taken for that of n2",
		},
		"a log that says another node": {
			fs: files{"a.csv": node(210)}.planning(t, "agg-0 n1 0"), logs: PowerLogs{Files: []string{"n2=a.csv"}},
			want: "2100 measured", tells: "the log of n2 is taken for that of n1",
		},
		"a name against an address": {fs: files{"a.csv": node(210)}.planning(t, "agg-0 localhost 0"), logs: PowerLogs{Files: []string{"n2=a.csv"}}, want: "2100 measured"},
		"files that name no node":   {fs: files{"a.csv": node(210), "b.csv": node(220)}.planning(t, "agg-0 n1 0", "agg-0 n2 0"), want: "4300 measured"},
		"more than were planned": {
			fs:   files{"a.csv": node(210, 220), "b.csv": node(230, 240)}.planning(t, "agg-0 n1 0", "agg-0 n2 0"),
			want: "9000 measured", tells: "the logs give 4 GPUs of 2 nodes, and the plan has 2 GPUs on n1, n2",
		},
	} {
		p := overTenSeconds(t, c.fs, c.logs)
		assert.Equal(t, []string{c.want}, p.energies(), name)
		assert.Contains(t, fmt.Sprint(p.Warnings, p.Notes), c.tells, name)
		if c.tells == "" {
			assert.Empty(t, p.Warnings, name)
		}
	}
}

func TestAPlanByUUIDOrWithTheJobsIndexes(t *testing.T) {
	held := []schema.JobGPUs{{Host: "n1", Indexes: []int{1, 2, 3}, Source: "scontrol"}}
	gpu := func(index int, uuid string) []schema.GPU {
		return []schema.GPU{{Host: "n1", Index: index, UUID: uuid, Role: "agg", Worker: "agg-0"}}
	}

	for name, c := range map[string]struct {
		plan            schema.Plan
		log, want, told string
	}{
		"a UUID that no exporter resolved": {schema.Plan{GPUs: gpu(-1, "GPU-230")}, node(210, 220, 230), "2300 measured", ""},
		"one that the log lacks":           {schema.Plan{GPUs: gpu(-1, "GPU-9")}, node(210, 220), "- invalid", "the plan has the GPUs GPU-9 of n1"},
		"logged inside the job":            {schema.Plan{GPUs: gpu(1, ""), JobGPUs: held}, node(210, 220, 230), "2100 measured", ""},
		"beside another job":               {schema.Plan{GPUs: gpu(1, ""), JobGPUs: held}, node(600, 220, 230, 240), "2200 measured", ""},
		"beside a busy one of its own":     {schema.Plan{GPUs: gpu(1, ""), JobGPUs: held}, node(210, 220, 600, 240), "2200 measured", "GPU 2 of n1 is probably busy"},
	} {
		capture := testkit.JSON(t, schema.Capture{Plan: c.plan, StartedNS: ns(0), StoppedNS: new(ns(15))})
		p := overTenSeconds(t, files{"gpu.csv": c.log, "capture.json": capture}, PowerLogs{})
		assert.Equal(t, []string{c.want}, p.energies(), name)
		assert.Contains(t, p.warnings(), c.told, name)
		assert.Equal(t, c.told == "", len(p.Warnings) == 0, name)
	}
}

func TestEachAttemptCountsTheLogOfItsOwnNode(t *testing.T) {
	steady := func(watts int) func(int) string {
		return func(second int) string {
			return fmt.Sprintf("TIME, 0, %d, 30\nTIME, 1, 70, 30\n", near(watts, second))
		}
	}
	dir := files{"n1.csv": smiHeader + rounds(0, 120, steady(600)), "n2.csv": smiHeader + rounds(100, 120, steady(300))}.
		withResults(t, between(2.5, 12.5), between(102.5, 112.5)).write(t)
	for number, host := range map[string]string{"": "n1", ".2": "n2"} {
		began := map[string]float64{"n1": 0, "n2": 100}[host]
		plan := schema.Plan{GPUs: []schema.GPU{{Host: host, Role: "agg", Worker: "agg-0"}}}
		testkit.Write(t, filepath.Join(dir, "capture"+number+".json"), testkit.JSON(t, schema.Capture{Plan: plan, StartedNS: ns(began), StoppedNS: new(ns(began + 20))}))
	}

	both := processInput(t, loggedInput(dir, PowerLogs{GPUs: []string{"0"}}))
	assert.Equal(t, []string{"6000 measured", "3000 measured"}, both.energies())
	assert.Empty(t, both.Warnings)

	onlyFirst := processInput(t, loggedInput(dir, PowerLogs{Files: []string{"n1.csv"}}))
	assert.Equal(t, []string{"6000 measured", "- invalid"}, onlyFirst.energies())
	assert.Contains(t, onlyFirst.warnings(), "no log is of n2")
}

func TestWhatALogSaysBesidePowerReachesTheTables(t *testing.T) {
	const header = "timestamp, index, power.draw [W], utilization.gpu [%], clocks.current.sm [MHz], temperature.gpu, clocks_event_reasons.active\n"
	log := header
	for tick := range 160 {
		log += fmt.Sprintf("%s, 3, %d W, 80 %%, 1410 MHz, 71, 0x0000000000000004\n", stamp(float64(tick)/10, tokyo), near(300, tick))
	}

	p := overTenSeconds(t, files{"n1.csv": log}, PowerLogs{})
	assert.Equal(t, "80 - - % measured", described(p.figure("", "gpu_util_pct")))
	assert.Contains(t, fmt.Sprint(p.Findings), "GPU 3 of n1")

	rows := testkit.Rows[schema.GPURow](t, p.out, "gpus.parquet")
	require.Len(t, rows, 16, "one a second")
	assert.Equal(t, schema.GPURow{
		RunID: p.RunID, TimestampNS: ns(1), Hostname: "n1.csv", GPUIndex: 3, PowerW: new(299.0), GPUUtilPct: new(80.0),
		SMClockMHz: new(1410.0), TemperatureC: new(71.0), Throttled: new(true), ThrottleReasons: new(int64(4)),
	}, rows[1])
}

func TestMistakesInNamingLogs(t *testing.T) {
	dir := files{"a.csv": oneGPU(200)}.withResults(t, between(2.5, 12.5)).write(t)
	for want, logs := range map[string]PowerLogs{
		"--power-log b.csv matches no file": {Files: []string{"b.csv"}},
		"--power-log results is a folder":   {Files: []string{"results"}},
		"to both x and y":                   {Files: []string{"x=a.csv", "y=a.csv"}},
		`--gpus: expected indexes`:          {GPUs: []string{"0,x"}},
		`not "3-1"`:                         {GPUs: []string{"3-1"}},
		`--gpus names the node "n7", and the logs are of a.csv:`: {GPUs: []string{"n7:0"}},
	} {
		_, err := Process(t.Context(), loggedInput(dir, logs), t.TempDir())
		assert.ErrorContains(t, err, want)
	}
}

func TestALogIsNeverWrittenOver(t *testing.T) {
	dir := files{"out/summary.json": oneGPU(200)}.withResults(t, between(2.5, 12.5)).write(t)
	in := loggedInput(dir, PowerLogs{Files: []string{"n1=out/summary.json"}})

	_, err := Process(t.Context(), in, filepath.Join(dir, "out"))
	require.ErrorContains(t, err, "belongs to the input")
	kept, err := os.ReadFile(filepath.Join(dir, "out", "summary.json"))
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(kept), smiHeader))
}
