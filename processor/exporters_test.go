package processor

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/dcgm"
	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

// loadStep is a GPU that draws one power between two seconds, and another outside them.
type loadStep struct{ from, to, insideW, outsideW float64 }

func (s loadStep) watts(second float64) float64 {
	if second >= s.from && second < s.to {
		return s.insideW
	}
	return s.outsideW
}

// joules counts from 100 s before second 0.
func (s loadStep) joules(second float64) float64 {
	insideS := min(max(second, s.from), s.to) - s.from
	return s.outsideW*(second+100) + (s.insideW-s.outsideW)*insideS
}

// collectedFrom runs the collector on one answer a second about GPU 0, and captures them too.
func collectedFrom(t *testing.T, last int, w powerkit.Window, body func(second int) string) string {
	dir := t.TempDir()
	collector, err := dcgm.Start(dcgm.Options{
		LogDir: dir, Plan: schema.Plan{GPUs: []schema.GPU{{Host: "n", Role: "agg"}}}, Port: 5000,
		Timeout: time.Second, Wait: time.Hour, Program: schema.Program{Version: "test"},
		WallClock: func() int64 { return ns(0) }, Warn: func(string, string) {},
	})
	require.NoError(t, err)
	for second := range last + 1 {
		collector.Observe(dcgm.Answer{Tick: int64(second), ArrivedNS: ns(float64(second)), Body: []byte(body(second))})
	}

	w.Write(t, dir)
	_, err = collector.Finish(dcgm.Ending{})
	require.NoError(t, err)
	testkit.Write(t, filepath.Join(dir, "raw_dcgm.jsonl"), every(last, bodies{"gpu-n": body}))
	return dir
}

// amdBody is what AMD's exporter says of a GPU at a second. Its job changes with the load.
func amdBody(gpu loadStep, second float64) string {
	labels := fmt.Sprintf(`{gpu_id="0",gpu_partition_id="0",serial_number="A",job_id="%g"}`, gpu.watts(second))
	return fmt.Sprintln("amd_gpu_package_power"+labels, gpu.watts(second)+math.Mod(second, 2)/100) +
		fmt.Sprintln("amd_gpu_energy_consumed"+labels, 1.4e15+1e6*gpu.joules(second))
}

func TestAMDsBoundsHoldTheTruth(t *testing.T) {
	ages := map[string]func(second int) int{
		"refreshed as the window starts": func(second int) int { return second % 15 },
		"refreshed just before":          func(second int) int { return (second + 1) % 15 },
		"refreshed just after":           func(second int) int { return (second + 14) % 15 },
		"always changing, and old":       func(int) int { return 15 },
	}
	for name, c := range map[string]struct {
		gpu    loadStep
		last   int
		spread float64 // of the bounds, at most, as a share of the truth
	}{
		"five minutes":                {loadStep{30, 330, 700, 150}, 360, 0.1},
		"the capture ends with it":    {loadStep{30, 330, 700, 150}, 331, 0.16},
		"twenty seconds":              {loadStep{30, 50, 700, 150}, 80, 1},
		"between two refreshes":       {loadStep{32, 38, 700, 150}, 80, 3},
		"a lull between refreshes":    {loadStep{32, 38, 150, 700}, 80, 10},
		"over before the next answer": {loadStep{32, 38, 700, 150}, 39, 3},
	} {
		for how, age := range ages {
			t.Run(name+", "+how, func(t *testing.T) {
				w := powerkit.Window{Concurrency: 4, From: c.gpu.from, To: c.gpu.to}
				p := process(t, collectedFrom(t, c.last, w, func(second int) string { return amdBody(c.gpu, float64(second-age(second))) }))

				energy := p.figure("", "total_gpu_energy_j")
				truthJ := c.gpu.insideW * (w.To - w.From)
				require.Equal(t, schema.GradeEstimated, energy.Grade)
				assert.LessOrEqual(t, *energy.Low, truthJ+5) // the readings flicker by 0.01 W
				assert.GreaterOrEqual(t, *energy.High, truthJ)
				assert.Less(t, *energy.High-*energy.Low, c.spread*truthJ)

				assert.Equal(t, []string{"power_readings_stale"}, p.Power.Warnings)
				assert.Contains(t, fmt.Sprint(p.Power.Windows[0].Details), "caches its readings for 15 s")
				assert.NotContains(t, fmt.Sprint(p.Power.Windows[0].Details), "collect-interval")
			})
		}
	}
}

func TestThePowerOfAWholeCardIsSaid(t *testing.T) {
	const body = `gpu_power_usage{gpu_id="0",serial_number="A"} 480` + "\n" + `gpu_power_usage{gpu_id="1",serial_number="A"} 0` + "\n"
	p := process(t, collectedFrom(t, 15, tenSeconds, func(int) string { return body }))
	assert.Contains(t, fmt.Sprint(p.Power.Windows[0].Details), "n: the power of GPU 0 is that of its whole card, which also holds GPU 1")
}

func TestEachExportersNamesGiveOneRow(t *testing.T) {
	lines := func(labels string, samples ...string) (body string) {
		for _, sample := range samples {
			body += strings.Replace(sample, " ", "{"+labels+"} ", 1) + "\n"
		}
		return body
	}
	const nvidia, amd = `gpu="0",UUID="A",hostname="n"`, `gpu_id="0",gpu_partition_id="0",serial_number="A"`
	newer := lines(nvidia, "DCGM_FI_DEV_BOARD_POWER_WATTS 400", "DCGM_FI_DEV_GPU_UTIL_RATIO 0.75",
		"DCGM_FI_DEV_SM_CLOCK_HERTZ 2.52e9", "DCGM_FI_DEV_GPU_TEMP_CELSIUS 71")
	older := lines(nvidia, "DCGM_FI_DEV_POWER_USAGE 401", "DCGM_FI_DEV_GPU_UTIL 76", "DCGM_FI_DEV_SM_CLOCK 2147483634")

	for body, want := range map[string]string{
		newer:         "400 75 2520 71",
		newer + older: "401 76 2520 71",
		older + newer: "401 76 2520 71",
		lines(`gpu_id="1",gpu_partition_id="1",serial_number="A"`, "x_gpu_gfx_activity 0") +
			lines(amd, "x_gpu_package_power 0", "x_gpu_power_usage 400", "x_gpu_gfx_activity 75", "x_gpu_edge_temperature 0", "x_gpu_junction_temperature 71") +
			lines(amd+`,clock_type="memory"`, "x_gpu_clock 900") + lines(amd+`,clock_type="system"`, "x_gpu_clock 2100"): "400 75 2100 71",
		lines(`GPU_UUID="A",SERIAL_NUMBER="1"`, "gpu_average_package_power 41", "gpu_power_usage 41", "gpu_usage 0"): "41 0 - -",
	} {
		p := process(t, collectedFrom(t, 15, tenSeconds, func(int) string { return body }))
		rows := testkit.Rows[schema.GPURow](t, p.out, "gpus.parquet")
		require.Len(t, rows, 16, body)

		row := rows[5]
		assert.Equal(t, want, shown(row.PowerW, row.GPUUtilPct, row.SMClockMHz, row.TemperatureC), body)
		assert.Equal(t, []any{int64(0), "A", new("agg-0")}, []any{row.GPUIndex, row.GPUUUID, row.Worker}, body)
		assert.Equal(t, row.GPUUtilPct, p.Windows[0].GPUUtilPct, body)
	}
}

func TestTheCountersWarning(t *testing.T) {
	steady := loadStep{outsideW: 500}
	averaged := func(gpu loadStep) func(float64) float64 {
		return func(second float64) float64 { return gpu.joules(second) - gpu.joules(second-1) }
	}
	scaled := func(gpu loadStep, factor float64) func(float64) float64 {
		return func(second float64) float64 { return factor * gpu.joules(second) }
	}
	every30S := func(read func(float64) float64) func(float64) float64 {
		return func(second float64) float64 { return read(second - math.Mod(second, 30)) }
	}
	lateUp, down, up := loadStep{11, 99, 700, 100}, loadStep{-50, 3, 700, 100}, loadStep{3, 99, 700, 100}
	oldAtFirst := func(second float64) float64 {
		if second < 4 {
			second -= 0.5
		}
		return steady.joules(second)
	}

	for name, c := range map[string]struct {
		watts, joules func(second float64) float64
		toS           float64
		want          string
	}{
		"a step up under the 1 s average":   {averaged(lateUp), lateUp.joules, 12, ""},
		"a step down under the 1 s average": {averaged(down), down.joules, 12, ""},
		"a step without an average":         {up.watts, up.joules, 4, ""},
		"counts of different ages in 2 s":   {steady.watts, oldAtFirst, 4, ""},
		"refreshed every 30 s":              {every30S(up.watts), every30S(up.joules), 22, ""},
		"10% fast":                          {steady.watts, scaled(steady, 1.1), 12, "energy_counter_mismatch"},
		"10% fast, in a window of 2 s":      {steady.watts, scaled(steady, 1.1), 4, "energy_counter_mismatch"},
		"10% slow":                          {steady.watts, scaled(steady, 0.9), 12, "energy_counter_mismatch"},
		"10% fast after a step":             {averaged(up), scaled(up, 1.1), 42, "energy_counter_mismatch"},
		"stuck during the window":           {steady.watts, func(s float64) float64 { return steady.joules(max(s, 30)) }, 12, "energy_counter_stuck"},
		"wrapped":                           {steady.watts, func(s float64) float64 { return math.Mod(steady.joules(s), 54000) }, 12, "energy_counter_reset"},
	} {
		for metric, perJoule := range map[string]float64{"TOTAL_ENERGY_CONSUMPTION": 1000, "GPU_ENERGY_JOULES_TOTAL": 1} {
			dir := collectedFrom(t, 65, powerkit.Window{Concurrency: 4, From: 2, To: c.toS}, func(second int) string {
				const line = "DCGM_FI_DEV_%s{gpu=\"0\",UUID=\"A\"} %f\n"
				return fmt.Sprintf(line, "POWER_USAGE", c.watts(float64(second))) + fmt.Sprintf(line, metric, perJoule*c.joules(float64(second)))
			})
			warnings := strings.Join(judge(t, Input{Dir: dir}).Warnings, "")
			assert.Equal(t, c.want, strings.TrimPrefix(warnings, "power_readings_stale"), "%s, by %s", name, metric)
		}
	}
}
