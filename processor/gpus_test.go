package processor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/internal/testkit/powerkit"
	"srtscope/schema"
)

func TestTheTableOfGPUs(t *testing.T) {
	sample := func(metric string, gpu int, value any) string {
		return fmt.Sprintf("DCGM_FI_DEV_%s{gpu=\"%d\",UUID=\"GPU-%[2]d\"} %v\n", metric, gpu, value)
	}
	body := sample("POWER_USAGE", 0, 412.5) + sample("GPU_UTIL", 0, 97) + sample("SM_CLOCK", 0, 1410) +
		sample("GPU_TEMP", 0, 71) + sample("CLOCKS_EVENT_REASONS", 0, 4) +
		sample("GPU_UTIL", 1, 140) + sample("SM_CLOCK", 1, 0x7ffffff2) + sample("CLOCK_THROTTLE_REASONS", 1, 1) +
		sample("GPU_TEMP", 2, 30)

	shared := powerkit.GPU{Roles: []string{"prefill", "decode"}, Watts: func(int) float64 { return 100 }}
	pkg := powerkit.New(t, 15, []powerkit.GPU{ramp("decode"), shared}, tenSeconds).Seal()
	testkit.Write(t, pkg.Path("raw_dcgm.jsonl"), scrape(1, "gpu-n", body)+scrape(3, "gpu-n", body))
	testkit.Write(t, pkg.Path("scrape_errors.jsonl"), failure(2, "gpu-n", "refused"))

	p := process(t, pkg.LogDir)
	rows := testkit.Rows[schema.GPURow](t, p.out, "gpus.parquet")
	require.Len(t, rows, 6)
	assert.Nil(t, rows[0].WindowID)

	expect := func(index int64, row schema.GPURow) schema.GPURow {
		row.RunID, row.TimestampNS, row.Hostname = p.RunID, ns(3), "gpu-n"
		row.GPUIndex, row.GPUUUID = index, fmt.Sprint("GPU-", index)
		row.InWindow = schema.InWindow{WindowID: new("c4"), Concurrency: new(int64(4))}
		return row
	}
	assert.Equal(t, expect(0, schema.GPURow{
		Role: new("decode"), Worker: new("decode-0"), PowerW: new(412.5), GPUUtilPct: new(97.0), SMClockMHz: new(1410.0),
		TemperatureC: new(71.0), Throttled: new(true), ThrottleReasons: new(int64(4)),
	}), rows[3])
	assert.Equal(t, expect(1, schema.GPURow{Throttled: new(false), ThrottleReasons: new(int64(1))}), rows[4], "shared, idle, and with blanks")
	assert.Equal(t, expect(2, schema.GPURow{TemperatureC: new(30.0)}), rows[5], "not planned")
}

func TestWithoutAPackageThePlanNamesTheWorkerOfAGPU(t *testing.T) {
	p, _ := inWindow(t, files{}.withGPU(t, "agg-1", 15, map[string]float64{"DCGM_FI_DEV_GPU_UTIL": 5}))
	assert.Equal(t, new("agg-1"), testkit.Rows[schema.GPURow](t, p.out, "gpus.parquet")[0].Worker)
	assert.Equal(t, "5 - - % measured", described(p.figure("agg-1", "gpu_util_pct")))
}
