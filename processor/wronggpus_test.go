package processor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// card is what an exporter says of a GPU. A negative number is one that it does not have.
type card struct {
	role                  string // "" if it is not planned; the planned ones come first
	watts                 float64
	utilPct, usedMiB      float64
	usedBefore, unchanged bool
}

var (
	busyCard   = card{role: "agg", watts: 560, utilPct: 98, usedMiB: 70_000}
	emptyCard  = card{role: "agg", watts: 70}
	loadedCard = card{role: "agg", watts: 120, usedMiB: 70_000}
)

func (c card) as(role string) card {
	c.role = role
	return c
}

// served returns a sealed package over tenSeconds, with the exporter's capture and workers that make tokens.
func served(t *testing.T, cards ...card) *powerkit.Package {
	var gpus []powerkit.GPU
	workers := bodies{}
	for _, c := range cards {
		gpu := powerkit.GPU{Roles: []string{c.role}, Watts: powerkit.Flickering(c.watts).Watts}
		if c.unchanged {
			gpu = powerkit.Steady(c.role, c.watts)
		}
		if c.role != "" {
			gpus = append(gpus, gpu)
			workers[c.role+"-0"] = rising(map[string]float64{"vllm:generation_tokens_total": 50, "vllm:prompt_tokens_total": 100})
		}
	}

	exporter := func(second int) (body string) {
		for index, c := range cards {
			if c.usedBefore && second == 0 {
				c.utilPct = 50
			}
			for name, value := range map[string]float64{"POWER_USAGE": c.watts, "GPU_UTIL": c.utilPct, "FB_USED": c.usedMiB, "ENFORCED_POWER_LIMIT": 700} {
				if value >= 0 {
					body += fmt.Sprintf("DCGM_FI_DEV_%s{gpu=\"%d\",UUID=\"GPU-%[2]d\"} %v\n", name, index, value)
				}
			}
		}
		return body
	}

	pkg := powerkit.New(t, 15, gpus, tenSeconds).Seal()
	testkit.Write(t, pkg.Path("raw_prometheus.jsonl"), every(15, workers))
	testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), every(15, bodies{"gpu-n": exporter}))
	return pkg
}

func TestAnIdleGPUMakesEnergyInvalidAndLeavesTheContractsVerdict(t *testing.T) {
	pkg := served(t, emptyCard, busyCard.as(""))
	p := process(t, pkg.LogDir)

	assert.Equal(t, "700 690 710 J invalid measured_gpu_idle", described(p.figure("", "total_gpu_energy_j")))
	assert.Contains(t, p.warnings(), "GPU 0 of n is idle (0% utilization, 0 MiB used, 70 W) while agg-0 makes tokens")
	assert.Contains(t, p.warnings(), "GPU 1 of gpu-n is busy (98% utilization, 70000 MiB used, 560 W), and not in the energy")
	assert.True(t, p.Windows[0].PowerValid && p.Power.PublicationValid)
	assert.Equal(t, "700", shown(p.Windows[0].TotalGPUEnergyJ))

	assert.Equal(t, []string{"measured_gpu_idle", "busy_gpu_not_counted"}, judge(t, Input{Dir: pkg.LogDir}).Warnings)
}

func TestWhenAGPUIsTheWrongOne(t *testing.T) {
	const idle, busy = "measured_gpu_idle", "busy_gpu_not_counted"
	for name, c := range map[string]struct {
		cards []card
		want  []string
	}{
		"all is well":                        {[]card{busyCard, emptyCard.as("")}, nil},
		"one of two is empty":                {[]card{busyCard, emptyCard}, []string{idle}},
		"one of two, with no word of memory": {[]card{busyCard, {role: "agg", watts: 70, usedMiB: -1}}, []string{idle}},
		"another job's idle server":          {[]card{loadedCard, loadedCard}, []string{idle}},
		"an empty prefill GPU":               {[]card{emptyCard.as("prefill"), busyCard.as("decode")}, []string{idle}},
		"a rank without requests":            {[]card{busyCard, loadedCard}, nil},
		"prefills between the readings":      {[]card{{role: "prefill", watts: 120, usedMiB: 70_000, usedBefore: true}, busyCard.as("decode")}, nil},
		"little work":                        {[]card{{role: "agg", watts: 130, utilPct: 1, usedMiB: 70_000}}, nil},
		"no utilization to give":             {[]card{{role: "agg", watts: 560, usedMiB: 70_000}}, nil},
		"readings from before the window":    {[]card{{role: "agg", watts: 120, usedMiB: 70_000, usedBefore: true, unchanged: true}}, []string{"power_readings_stale"}},
		"a neighbour":                        {[]card{busyCard, busyCard.as("")}, []string{busy}},
		"a neighbour at 9%":                  {[]card{busyCard, {watts: 100, utilPct: 9}}, nil},
		"only the power tells":               {[]card{{role: "agg", watts: 70, utilPct: -1, usedMiB: -1}, {watts: 250, utilPct: -1, usedMiB: -1}}, []string{busy}},
	} {
		w := process(t, served(t, c.cards...).LogDir).Windows[0]
		assert.ElementsMatch(t, c.want, w.Warnings, name)
		assert.Equal(t, len(c.want) > 0 && c.want[0] == idle, *w.EnergyGrade == "invalid", name)
	}
}

func TestGPUsThatSLURMGaveToAnotherJob(t *testing.T) {
	for name, c := range map[string]struct {
		held        []int
		source, own string
		want        []string
	}{
		"the job's own works unmeasured": {[]int{1}, "scontrol", "busy", []string{"gpus_of_other_job"}},
		"nothing tells of its work":      {[]int{1}, "scontrol", "unknown", []string{"gpus_of_other_job"}},
		"it only runs the client":        {[]int{1}, "scontrol", "idle", nil},
		"the neighbour is another job":   {[]int{0}, "scontrol", "busy", nil},
		"it may be another step":         {[]int{0}, "SLURM_STEP_GPUS", "busy", []string{"busy_gpu_not_counted"}},
	} {
		pkg := served(t, busyCard, map[string]card{"busy": busyCard, "idle": emptyCard, "unknown": {watts: 280, utilPct: -1, usedMiB: -1}}[c.own].as(""))
		testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), strings.ReplaceAll(testkit.Read(t, pkg.Path("raw_dcgm.jsonl")), "gpu-n", "n"))
		plan := schema.Plan{JobGPUs: []schema.JobGPUs{{Host: "n", Indexes: c.held, Source: c.source}}}
		testkit.Write(t, pkg.Path("capture.json"), testkit.JSON(t, schema.Capture{Plan: plan, StartedNS: ns(0), StoppedNS: new(ns(15))}))

		assert.ElementsMatch(t, c.want, judge(t, Input{Dir: pkg.LogDir}).Warnings, name)
	}
}

func TestPlateausAreNoSlowRefresh(t *testing.T) {
	// Twelve seconds at 400, 500 and 600 W, and 17 s at rest between them.
	watts := func(second int) float64 {
		if second%29 >= 17 {
			return 400 + 100*float64(second/29)
		}
		return 80
	}
	pkg := powerkit.New(t, 100, []powerkit.GPU{{Roles: []string{"agg"}, Watts: watts}}, powerkit.Window{Concurrency: 4, From: 48, To: 56}).Seal()
	assert.Equal(t, []string{"4000 measured"}, process(t, pkg.LogDir).energies())
}

func TestReadingsThatFallTo0OrStayAboveTheLimit(t *testing.T) {
	for want, watts := range map[string]func(second int) int{
		"[power_zero]":               func(second int) int { return near(600, second) * max(0, min(1, 8-second)) },
		"[]":                         func(second int) int { return near(900, second) * min(1, second%4) },
		"[power_reading_impossible]": func(second int) int { return near(1050, second) + 1 },
	} {
		log := "timestamp, power.draw, power.limit\n" + rounds(0, 15, func(second int) string { return fmt.Sprintf("TIME, %d, 700\n", watts(second)) })
		codes := slices.DeleteFunc(overTenSeconds(t, files{"gpu.csv": log}, PowerLogs{}).Windows[0].Warnings, func(code string) bool { return code == "power_logs_doubtful" })
		assert.Equal(t, want, fmt.Sprint(codes))
	}
}

func TestAnEmptyGPUIsTheWrongOneInAShortWindowToo(t *testing.T) {
	log := "timestamp, power.draw, utilization.gpu, memory.used\n" + rounds(0, 15, func(int) string { return "TIME, 70, 0, 1\n" })
	p := processInput(t, loggedInput(files{"gpu.csv": log}.withResults(t, between(2.5, 4.5)).write(t), PowerLogs{}))
	assert.Equal(t, []string{"140 invalid"}, p.energies())
}

func TestAShortWindowBetweenTwoRefreshes(t *testing.T) {
	// It works at 655 W in the window alone, and is read every 30 s.
	slow := powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 { return 71 + float64(second/30) }}
	for _, lengthS := range []float64{8, 20} {
		pkg := powerkit.New(t, 125, []powerkit.GPU{slow}, powerkit.Window{Concurrency: 4, From: 62, To: 62 + lengthS}).Seal()
		energy := process(t, pkg.LogDir).figure("", "total_gpu_energy_j")
		assert.Equal(t, shown(new(73*lengthS), new(10*lengthS), new(1500*lengthS))+" J estimated power_readings_stale", described(energy))
	}
}

func TestAReadingThatNoGPUCanGive(t *testing.T) {
	spike := func(at int, watts float64) powerkit.GPU {
		return powerkit.GPU{Roles: []string{"agg"}, Watts: func(second int) float64 {
			if second == at {
				return watts
			}
			return powerkit.Flickering(500).Watts(second)
		}}
	}

	for name, c := range map[string]struct {
		gpu      powerkit.GPU
		hasLimit bool
		told     string
	}{
		"90 kW":              {spike(7, 90_000), false, "GPU 0 of n reads 90000 W at +4.5 s from the window's start, which cannot be true of any GPU"},
		"just outside":       {spike(13, 90_000), false, "reads 90000 W"},
		"further outside":    {spike(14, 90_000), false, ""},
		"twice the limit":    {spike(7, 1400), true, "cannot be true with its limit of 700 W"},
		"a burst over it":    {spike(7, 1399), true, ""},
		"with no such limit": {spike(7, 3999), false, ""},
	} {
		pkg := powerkit.New(t, 15, []powerkit.GPU{c.gpu}, tenSeconds).Seal()
		if c.hasLimit {
			limit := func(int) string { return "DCGM_FI_DEV_ENFORCED_POWER_LIMIT{gpu=\"0\",UUID=\"GPU-0\"} 700\n" }
			testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), every(15, bodies{"gpu-n": limit}))
		}

		p := process(t, pkg.LogDir)
		assert.Contains(t, p.warnings(), c.told, name)
		assert.Equal(t, c.told != "", *p.Windows[0].EnergyGrade == "invalid", name)
		assert.True(t, p.Windows[0].PowerValid && p.Power.PublicationValid, name)
	}
}

func TestTheWrongGPUsOfALog(t *testing.T) {
	// GPU 0 is busy at 600 W, and GPU 1 rests at 75 W.
	log := func(columns, busy, idle string) files {
		return files{"n1.csv": "timestamp, index, power.draw, " + columns + "\n" + rounds(0, 15, func(second int) string {
			return fmt.Sprintf("TIME, 0, %d, %s\nTIME, 1, %d, %s\n", near(600, second), busy, near(75, second), idle)
		})}
	}
	const utilization = "utilization.gpu [%]"

	for name, c := range map[string]struct {
		fs               files
		gpus             []string
		want, code, told string
	}{
		"the right one":          {log(utilization, "98 %", "0 %"), []string{"0"}, "6000 measured", "", ""},
		"both":                   {log(utilization, "98 %", "0 %"), nil, "6750 measured", "idle_gpu_counted", "GPU 1 of n1.csv is idle (0% utilization, 75 W); that is 11% of the energy"},
		"both, by power":         {log("fan.speed", "0", "0"), nil, "6750 measured", "idle_gpu_counted", "GPU 1 of n1.csv is probably idle (75 W)"},
		"both, as named":         {log("fan.speed", "0", "0"), []string{"0,1"}, "6750 measured", "", ""},
		"the wrong one":          {log(utilization, "98 %", "0 %"), []string{"1"}, "750 invalid", "measured_gpu_idle busy_gpu_not_counted", "GPU 0 of n1.csv is busy"},
		"wrong, by power":        {log("fan.speed", "0", "0"), []string{"1"}, "750 measured", "busy_gpu_not_counted", "GPU 0 of n1.csv is probably busy (600 W)"},
		"above the limit":        {log("power.limit [W]", "250.00 W", "250.00 W"), []string{"0"}, "6000 invalid", "power_reading_impossible", "limit of 250 W"},
		"memory in another unit": {log(utilization+", memory.used [GiB]", "98 %, 70", "0 %, 70"), nil, "6750 measured", "idle_gpu_counted", "(0% utilization, 75 W)"},
		"of another time":        {log(utilization+", memory.used [MiB]", "0 %, 1 MiB", "0 %, 1 MiB"), nil, "6750 invalid", "measured_gpu_idle", "--timezone"},
	} {
		p := overTenSeconds(t, c.fs, PowerLogs{GPUs: c.gpus})
		assert.Equal(t, []string{c.want}, p.energies(), name)
		assert.Equal(t, "["+c.code+"]", fmt.Sprint(p.Windows[0].Warnings), name)
		assert.Contains(t, p.warnings(), c.told, name)
	}
}
