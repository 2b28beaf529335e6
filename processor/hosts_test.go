package processor

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// The window lasts 20 s, so each watt that counts gives 20 J.
func TestWhichSensorsOfANodeAreAdded(t *testing.T) {
	byLabel := func(name, folder string, watts float64) func(int) string {
		return wattsOf(fmt.Sprintf(`node_rapl_joules_total{index="0",path="/sys/class/powercap/%s",rapl_zone=%q}`, folder, name), countingAt(watts))
	}
	gauge := func(series string, watts float64) func(int) string { return wattsOf(series, wobbling(watts)) }
	dead := func(series string) func(int) string { return server(series + " 0") }

	for name, c := range map[string]struct {
		body          func(int) string
		want, warning string
	}{
		"packages and dram, without core, uncore or psys": {body: both(
			cpuOf(100), zone("core", "intel-rapl:0:0", countingAt(70)), zone("uncore", "intel-rapl:0:1", countingAt(9)),
			zone("dram", "intel-rapl:0:2", countingAt(10)), zone("package", "intel-rapl:1", countingAt(40)), zone("psys", "intel-rapl:2", countingAt(300)),
		), want: "3000 measured"},
		"the zone in a label": {body: both(
			byLabel("package", "intel-rapl:0", 100), byLabel("core", "intel-rapl:0:0", 70), byLabel("dram", "intel-rapl:0:1", 10),
		), want: "2200 measured"},
		"mmio repeats": {body: both(
			zone("package", "intel-rapl-mmio:0", countingAt(100)), zone("dram", "intel-rapl-mmio:0:0", countingAt(10)),
			cpuOf(100), zone("dram", "intel-rapl:0:0", countingAt(10)),
		), want: "2200 measured"},
		"mmio alone": {body: zone("package", "intel-rapl-mmio:0", countingAt(100)), want: "2000 measured"},
		"dies": {
			body: both(zone("package_0_die_0", "intel-rapl:0", countingAt(60)), byLabel("package-0-die-1", "intel-rapl:1", 50)),
			want: "2200 measured",
		},
		"dies beside their package": {body: both(cpuOf(100), zone("package_0_die_0", "intel-rapl:1", countingAt(60))), want: "2000 measured"},
		"no paths": {
			body: server(`node_rapl_package_joules_total{index="0"} +100`, `node_rapl_package_joules_total{index="1"} +50`),
			want: "3000 measured",
		},
		"a dram that never counts":    {body: both(cpuOf(100), zone("dram", "intel-rapl:0:0", countingAt(0))), want: "2000 measured"},
		"a package that never counts": {body: cpuOf(0), want: "-", warning: "does not move"},
		"microjoules":                 {body: cpuOf(100e6), want: "-", warning: "jumps for most of the window"},
		"psys and core alone": {
			body: both(zone("psys", "intel-rapl:1", countingAt(300)), zone("core", "intel-rapl:0:0", countingAt(70))),
			want: "-", warning: "only RAPL's core, and RAPL's psys",
		},
		"no permission": {body: server(`node_scrape_collector_success{collector="rapl"} 0`), want: "-", warning: "run node_exporter as root"},
		"permission for one package": {
			body: both(cpuOf(100), server(`node_scrape_collector_success{collector="rapl"} 0`)),
			want: "-", warning: "only some of its RAPL zones.*as root",
		},

		"Grace's totals, without rails or modules": {body: both(
			graceOf(0, "total", 100), graceOf(0, "cpu_rail", 53), graceOf(0, "soc", 6), graceOf(0, "dram", 9), graceOf(1, "total", 90),
			gauge(`cpu_power_nvml_watts{type="module",socket="0",gpus="0,1"}`, 900), gauge(`cpu_power_dcgm_watts{socket="0"}`, 53),
			gauge(`cpu_power_acpi_watts{socket="",type="other",oem_info="Module Power Socket 0"}`, 900),
		), want: "3800 measured"},
		"older types": {body: both(graceOf(0, "grace", 100), graceOf(0, "cpu", 53), graceOf(0, "sysio", 6)), want: "2000 measured"},
		"the firmware's names": {body: both(
			gauge(`cpu_power_acpi_watts{oem_info="TOTAL Input Power in uW socket 0"}`, 100), gauge(`cpu_power_acpi_watts{oem_info="Grace Power Socket 1"}`, 90),
			gauge(`cpu_power_acpi_watts{oem_info="CPU Rail Power socket 0"}`, 53), gauge(`cpu_power_acpi_watts{oem_info="CPU Power Socket 1"}`, 53),
		), want: "3800 measured"},
		"two meters of one socket": {body: both(graceOf(0, "total", 100), graceOf(0, "grace", 100)), want: "2000 measured"},
		"rails alone":              {body: both(graceOf(0, "cpu_rail", 53), graceOf(0, "soc", 6)), want: "-", warning: "host_lacks_total"},
		"a socket with rails alone": {
			body: both(graceOf(0, "total", 100), graceOf(1, "cpu_rail", 53)), want: "-", warning: "host_lacks_total",
		},
		"DCGM": {body: gauge(`cpu_power_dcgm_watts{socket="0",field_id="1130"}`, 53), want: "-", warning: "about half of a socket.*acpi"},
		"a socket that reads 0": {
			body: both(graceOf(0, "total", 100), dead(`cpu_power_acpi_watts{socket="1",type="total"}`)),
			want: "-", warning: "socket 1 of host-0 at n:9100 has no reading above 0 W",
		},
		"one reading of 0": {body: wattsOf(`cpu_power_acpi_watts{socket="0",type="total"}`, func(second int) float64 {
			return map[bool]float64{false: 100 + float64(second), true: 0}[second == 20]
		}), want: "2410 measured"}, // 120.5 W on average
		"a gap in watts": {body: silentFrom(15, 19, graceOf(0, "total", 100)), want: "-", warning: "has no reading for 6.0 s"},
		"stale watts": {
			body: server(`cpu_power_acpi_watts{socket="0",type="total"} 100`), want: "2000 estimated host_readings_stale", warning: "hardly ever change",
		},
		"garbage": {body: wattsOf(`cpu_power_acpi_watts{socket="0",type="total"}`, func(second int) float64 {
			return map[bool]float64{false: 100 + float64(second), true: 90_000}[second == 20]
		}), want: "2410 invalid host_reading_impossible", warning: "reads 90000 W"},

		"sensors and limits": {
			body: server(`ipmi_power_watts{id="1"} 800`, `node_hwmon_power_cap_watt{chip="a"} 500`, `node_hwmon_power_average_watt{chip="a"} 90`),
			want: "-", warning: "has no CPU or node power",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := oneHost(c.body).process(t)
			assert.Equal(t, c.want, p.graded("cpu_energy_j"))
			assert.Equal(t, "-", p.graded("node_energy_j"))
			if c.warning == "" {
				assert.Empty(t, p.Warnings)
			} else {
				assert.Regexp(t, c.warning, p.warnings())
			}
		})
	}
}

func TestCountersHoldTheTruthWhereverTheyWrap(t *testing.T) {
	// Power is 60 W outside the window, 150 W inside, and 500 W from 20 s to 21 s.
	trueJoules := func(s float64) float64 {
		within := func(from, to float64) float64 { return min(max(s, from), to) - from }
		return 60*s + 90*within(10.5, 30.5) + 350*within(20, 21)
	}
	const truth = 150*20 + 350
	const rangeJ = 262_143.32885

	for _, wrapS := range []float64{5, 10.2, 10.9, 15, 20.01, 20.5, 20.99, 30.1, 30.8} {
		counter := func(second int) float64 {
			return math.Mod(rangeJ-trueJoules(wrapS)+trueJoules(float64(second)), rangeJ)
		}
		p := oneHost(zone("package", "intel-rapl:0", counter)).process(t)

		row := p.hostFigure("cpu_energy_j")
		assertHolds(t, row, truth)
		assert.Less(t, *row.High-*row.Low, 1000.0, "one unknown second, and the two at the edges")
		assert.Empty(t, p.Warnings)
		if wrapS == 5 {
			assert.Equal(t, schema.GradeMeasured, row.Grade)
		} else {
			assert.Equal(t, []string{"host_counter_wrapped"}, row.Reasons, wrapS)
			assert.Contains(t, strings.Join(p.Notes, "\n"), "host_counter_wrapped")
		}
	}
}

func TestCountersThatMisbehave(t *testing.T) {
	from20 := func(changeJ float64) func(int) float64 {
		return func(second int) float64 {
			return countingAt(100)(second) + map[bool]float64{true: changeJ}[second >= 20]
		}
	}
	// This one wraps every 8 s, and so the gap of 10 s shows a rise of 200 J.
	small := func(second int) float64 { return math.Mod(100*float64(second), 800) }

	for name, c := range map[string]struct {
		body func(int) string
		want string
	}{
		"a reset to 0":             {zone("package", "z", from20(-102_000)), "2000 estimated host_counter_wrapped"},
		"a reset to a large value": {zone("package", "z", from20(-50_000)), "2000 estimated host_counter_reset"},
		"a jump":                   {zone("package", "z", from20(90_000)), "2000 estimated host_counter_reset"},
		"a reading that is none":   {zone("package", "z", func(s int) float64 { return countingAt(100)(s) * float64(s-20) / float64(s-20) }), "2000 measured"},
		"a gap inside":             {silentFrom(15, 24, cpuOf(100)), "2000 measured"},
		"a gap at the edge":        {silentFrom(2, 13, cpuOf(100)), "2000 estimated host_readings_sparse"},
		"a gap that hides a wrap":  {silentFrom(18, 26, zone("package", "z", small)), "2000 estimated host_counter_wrapped host_readings_sparse"},
	} {
		t.Run(name, func(t *testing.T) {
			p := oneHost(c.body).process(t)
			assert.Equal(t, c.want, p.graded("cpu_energy_j"))
			assertHolds(t, p.hostFigure("cpu_energy_j"), 2000)
			assert.Less(t, *p.hostFigure("cpu_energy_j").High, 10_000.0)
		})
	}

	p := oneHost(silentFrom(28, 40, cpuOf(100))).process(t)
	assert.Equal(t, "-", p.graded("cpu_energy_j"))
	assert.Contains(t, p.warnings(), "the last reading of zone intel-rapl:0 of host-0 at n:9100 comes 3.5 s before the window ends")
}

func TestCountersThatAreLateOrJump(t *testing.T) {
	// refreshed gives a counter that is brought up to date only so often.
	refreshed := func(watts, everyS float64) func(int) float64 {
		return func(second int) float64 { return 100_000 + watts*everyS*math.Floor(float64(second)/everyS) }
	}
	// lateAt gives one that misses one refresh.
	lateAt := func(watts float64, late int) func(int) float64 {
		return func(second int) float64 {
			if second == late {
				second--
			}
			return countingAt(watts)(second)
		}
	}
	oddAt20 := func(startJ, oddJ float64) func(int) float64 {
		return func(second int) float64 {
			return map[bool]float64{false: startJ + 100*float64(second), true: oddJ}[second == 20]
		}
	}

	for name, c := range map[string]struct {
		joules func(int) float64
		want   string
		truth  float64
	}{
		"one refresh is late":           {lateAt(100, 20), "2000 measured", 2000},
		"late as the window starts":     {lateAt(100, 11), "2000 measured", 2000},
		"late as the window ends":       {lateAt(100, 31), "2000 measured", 2000},
		"1000 W, and one refresh late":  {lateAt(1000, 20), "20000 measured", 20_000},
		"1000 W, and one refresh early": {func(s int) float64 { return countingAt(1000)(s + min(s/20, 1)) }, "21000 measured", 20_000},
		"from idle to 1000 W":           {func(s int) float64 { return countingAt(50)(s) + 950*float64(max(s-20, 0)) }, "10975 measured", 10_975},
		"refreshed every 2 s":           {refreshed(100, 2), "2000 measured", 2000},
		"refreshed every 5 s":           {refreshed(100, 5), "2000 estimated host_readings_stale", 2000},
		"refreshed every 15 s":          {refreshed(100, 15), "2000 estimated host_readings_stale", 2000},
		"stops for good":                {func(s int) float64 { return countingAt(100)(min(s, 25)) }, "2000 estimated host_readings_stale", 2000},
		"stops for 8 s, which are lost": {func(s int) float64 { return countingAt(100)(min(s, max(15, s-8))) }, "2000 estimated host_readings_stale", 2000},
		"a jump of 1000 J":              {func(s int) float64 { return countingAt(100)(s + 10*min(s/20, 1)) }, "2000 estimated host_counter_reset", 2000},
		"one reading of 0":              {oddAt20(0, 0), "2000 estimated host_counter_reset", 2000},
		"one reading that is too low":   {oddAt20(0, 500), "2000 estimated host_counter_reset", 2000},
		"one reading that is too high":  {oddAt20(0, 2400), "2000 estimated host_counter_reset", 2000},
	} {
		t.Run(name, func(t *testing.T) {
			p := oneHost(zone("package", "z", c.joules)).process(t)
			assert.Equal(t, c.want, p.graded("cpu_energy_j"))
			assertHolds(t, p.hostFigure("cpu_energy_j"), c.truth)
		})
	}

	p := oneHost(zone("package", "z", func(s int) float64 { return countingAt(100)(min(s, 15)) })).process(t)
	assert.Equal(t, "-", p.graded("cpu_energy_j"))
	assert.Contains(t, p.warnings(), "does not move in the last 15.5 s of the window")
}

func TestCPUsAndNodesBesideTheGPUs(t *testing.T) {
	run := hostRun{hosts: hostTargets{{"n:9100", cpuOf(100)}, {"n:9290", bmcOf(1000)}}, workers: []string{"n"}, gpuWatts: 400}
	p := run.process(t)

	assert.Empty(t, p.Warnings)
	assert.Equal(t, "8000 measured", p.graded("total_gpu_energy_j"))
	assert.Equal(t, "16 measured", p.graded("joules_per_output_token"))
	assert.Equal(t, "4 measured", p.graded("cpu_joules_per_output_token"))
	assert.Equal(t, "20 measured", p.graded("gpu_and_cpu_joules_per_output_token"))
	assert.Equal(t, "20000 estimated node_power_averaged", p.graded("node_energy_j"))
	assert.Equal(t, "40 estimated node_power_averaged", p.graded("node_joules_per_output_token"))

	both := p.hostFigure("gpu_and_cpu_joules_per_output_token")
	assert.Equal(t, "19.8 20.2", shown(both.Low, both.High), "19 whole intervals lie inside, and 21 touch it")
	assert.Contains(t, p.Notes, "CPU energy: 2000 J at c=4, 4 J/token, 20 with the GPUs")
	assert.Contains(t, p.Notes, "energy of the whole nodes: ~20000 J at c=4, ~40 J/token")
	assert.Regexp(t, `(?s)CPU and node energy.*>2000</td><td>1900–2100</td>`, testkit.Read(t, p.out, "report.html"))

	run.hosts[1].body = bmcOf(300)
	p = run.process(t)
	assert.Equal(t, "6000 invalid node_below_its_parts", p.graded("node_energy_j"))
	assert.Equal(t, "20 measured", p.graded("gpu_and_cpu_joules_per_output_token"))
	assert.Equal(t, schema.GradeMeasured, *p.Windows[0].EnergyGrade)

	run.hosts[1].body = bmcOf(450)
	assert.Equal(t, "9000 invalid node_below_its_parts", run.process(t).graded("node_energy_j"), "above the GPU, but not with the CPU")
	assert.Equal(t, "1000 invalid node_below_its_parts", hostRun{hosts: hostTargets{{"n:9100", cpuOf(100)}, {"n:9290", bmcOf(50)}}}.process(t).graded("node_energy_j"))

	// A large node must not hide it.
	run.hosts = hostTargets{{"n:9290", bmcOf(300)}, {"exporter:9290/ipmi?target=m-bmc", bmcOf(5000)}}
	run.workers = []string{"n", "m"}
	assert.Equal(t, "106000 invalid node_below_its_parts", run.process(t).graded("node_energy_j"))
}

func TestGPUsAndCPUsTakeTheWorseGradeAndBothBounds(t *testing.T) {
	dir := hostRun{hosts: hostTargets{{"n:9100", cpuOf(100)}}, gpuWatts: 400}.write(t)
	unfinished := powerkit.New(t, 40, []powerkit.GPU{{Roles: []string{"agg"}, Watts: wobbling(400)}}, powerkit.Window{Concurrency: 4, From: 10.5, To: 30.5})
	files{"power/manifest.json": testkit.JSON(t, unfinished.Manifest)}.writeInto(t, dir)
	p := process(t, dir)

	assert.Equal(t, "2000 measured", p.graded("cpu_energy_j"))
	both := p.hostFigure("gpu_and_cpu_joules_per_output_token")
	assert.Equal(t, schema.GradeEstimated, both.Grade)
	assert.Equal(t, shown(new((399*20+1900)/500.0), new((401*20+2100)/500.0)), shown(both.Low, both.High))
}

func TestANodesBoundsAllowForItsAverage(t *testing.T) {
	// The node draws 1000 W, and 5000 W in the window. Its BMC gives the mean of the last 8 s.
	averaged := func(second int) float64 {
		busyS := max(0, min(float64(second), 30.5)-max(float64(second-8), 10.5))
		return 1000 + 4000*busyS/8
	}
	p := oneHost(wattsOf("ipmi_dcmi_power_consumption_watts", averaged)).process(t)
	assertHolds(t, p.hostFigure("node_energy_j"), 5000*20)
	assert.Equal(t, "-", p.graded("cpu_energy_j"))
}

func TestTheWindowLimitsCPUEnergyToo(t *testing.T) {
	dir := oneHost(cpuOf(100)).write(t)
	powerkit.Window{Concurrency: 8, From: 20, To: 35}.Write(t, dir)
	assert.Equal(t, "1500 invalid windows_overlap", process(t, dir).graded("cpu_energy_j"))

	// The servers work from 10 s to 30 s, and the client gives only its duration.
	tokens := func(second int) string {
		return fmt.Sprintln("vllm:generation_tokens_total", 25*min(max(second-10, 0), 20))
	}
	records := every(40, bodies{"agg-0": tokens, "host-0": cpuOf(100)})
	records = strings.ReplaceAll(records, `"worker_id":"host-0"`, `"worker_id":"agg-0"`) // both are on one node
	date := time.Unix(epoch+31, 0).UTC().Format("20060102-150405")
	result := `{"date":"` + date + `","duration":20,"completed":10,"failed":%d,"total_input_tokens":1000,"total_output_tokens":500}`
	for failed, want := range map[int]string{0: "2000 estimated window_bounds_inferred", 5: "2000 invalid requests_failed"} {
		dir = files{"raw_prometheus.jsonl": records, "r.json": fmt.Sprintf(result, failed)}.write(t)
		p := processInput(t, Input{Dir: dir, Results: []string{"r.json"}, Zone: time.UTC})
		assert.Equal(t, want, p.graded("cpu_energy_j"))
		assertHolds(t, p.hostFigure("cpu_energy_j"), 2000)
	}
}

func TestAHostTargetIsNoServer(t *testing.T) {
	// It is down for half of the window, and has an engine's metric and an info series besides.
	body := silentFrom(15, 25, both(cpuOf(100), server("vllm:num_requests_running 9", `node_os_info{id="debian"} 1`)))
	dir := hostRun{hosts: hostTargets{{"n:9100", body}, {"n:9290", func(int) string { return "" }}}, workers: []string{"n"}}.write(t)
	p := process(t, dir)

	assert.True(t, p.Windows[0].MetricsValid)
	assert.Equal(t, "4", shown(p.Windows[0].Running))
	assert.Equal(t, []string{"agg-0"}, slices.Collect(maps.Keys(p.workers())))
	assert.Len(t, p.signals(), 41)
	assert.NotContains(t, p.Settings, "node_os.id")
	assert.Empty(t, p.found())
	assert.Contains(t, p.stats()["host-0 node_rapl_package_joules_total"], "2000 1900 2100")

	metric, err := Metric(t.Context(), Input{Dir: dir}, MetricQuery{Glob: "node_rapl*"})
	require.NoError(t, err)
	assert.Equal(t, []string{"scrape_gap"}, metric.Metrics[0].Rows[0].Reasons, "its own scrapes judge it")

	forTheDashboard, _ := exported(t, dir, Selection{Format: "server-metrics"})
	assert.NotContains(t, forTheDashboard, "node_rapl")
	assert.Contains(t, forTheDashboard, "vllm:num_requests_running")

	status, err := Status(t.Context(), dir)
	require.NoError(t, err)
	assert.False(t, status.Healthy(), "it is a target all the same")
	assert.Equal(t, "- - 4", shown(status.Targets[0].Running, status.Targets[1].Running, status.Targets[2].Running))
	assert.True(t, status.Targets[1].Down())
}

func TestHostTargetsAloneStandInForNoServerOfSrtSlurm(t *testing.T) {
	var theirs strings.Builder
	for second := range 41 {
		theirs.WriteString(foreignScrape(t, float64(second)+0.1, "http://n:8000/metrics", "decode", "vllm:num_requests_running 4\n"))
	}
	run := oneHost(cpuOf(100))
	run.more = files{"raw_prometheus.2.jsonl": theirs.String()}
	p := run.process(t)

	assert.True(t, p.Windows[0].MetricsValid)
	assert.Equal(t, "4", shown(p.Windows[0].Running))
	assert.Equal(t, "2000 measured", p.graded("cpu_energy_j"))
	assert.Empty(t, p.Warnings)
}

func TestCPUsBesideAPowerLog(t *testing.T) {
	logOf := func(watts float64) string {
		text := "timestamp, index, power.draw [W]\n"
		for second := range 41 {
			text += fmt.Sprintf("%s, 0, %v W\n", time.Unix(epoch+int64(second), 0).UTC().Format("2006/01/02 15:04:05.000"), wobbling(watts)(second))
		}
		return text
	}
	run := hostRun{hosts: hostTargets{{"n:9100", cpuOf(100)}}, workers: []string{"n"}, more: files{"one.csv": logOf(400), "two.csv": logOf(300)}}
	dir := run.write(t)

	in := Input{Dir: dir, Zone: time.UTC, PowerLogs: PowerLogs{Files: []string{filepath.Join(dir, "one.csv")}}}
	assert.Equal(t, "20 measured", processInput(t, in).graded("gpu_and_cpu_joules_per_output_token"))

	in.PowerLogs.Files = append(in.PowerLogs.Files, filepath.Join(dir, "two.csv"))
	assert.Equal(t, "32 invalid host_readings_missing", processInput(t, in).graded("gpu_and_cpu_joules_per_output_token"))

	for hosts, want := range map[[2]string]string{
		{"one", "two"}:     "3000 measured",
		{"n", "m"}:         "3000 measured",
		{"one", "loadgen"}: "3000 estimated host_unmatched",
	} {
		run.hosts = hostTargets{{hosts[0] + ":1", cpuOf(100)}, {hosts[1] + ":1", cpuOf(50)}}
		run.workers = hosts[:1]
		in.Dir = run.write(t)
		assert.Equal(t, want, processInput(t, in).graded("cpu_energy_j"), hosts)
	}
}

func TestEachAttemptHasItsOwnCounters(t *testing.T) {
	// The node was started anew between the two, and its second window spans no reset.
	target := schema.Target{URL: "http://n:9100/metrics", Role: schema.RoleHost, Worker: "host-0", Host: "n"}
	fs := files{}
	for i, suffix := range []string{"", ".2"} {
		var records []byte
		for second := range 21 {
			record := schema.NewRecord(target)
			record.TimestampNS = ns(float64(100*i + second))
			records = record.AppendLine(records, []byte(cpuOf(100/float64(i+1))(second)))
		}
		capture := schema.Capture{Plan: schema.Plan{Targets: []schema.Target{target}}, StartedNS: ns(float64(100 * i)), StoppedNS: new(ns(float64(100*i + 20)))}
		fs["capture"+suffix+".json"] = testkit.JSON(t, capture)
		fs["raw_prometheus"+suffix+".jsonl"] = string(records)
	}
	dir := fs.write(t)
	powerkit.Window{Concurrency: 4, From: 5, To: 15}.Write(t, dir)
	powerkit.Window{Concurrency: 8, From: 100, To: 110}.Write(t, dir)

	assert.Contains(t, process(t, dir).Notes, "CPU energy: 1000 J at c=4, 2 J/token; 500 J at c=8, 1 J/token")
}
