package dcgm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// amdLine is a line of a GPU whose serial number is that of its card.
func amdLine(metric string, index, partition int, card string, value float64) string {
	return fmt.Sprintf("%s{gpu_id=\"%d\",gpu_partition_id=\"%d\",serial_number=%q,job_id=\"\"} %g\n", metric, index, partition, card, value)
}

// collect gives each of the GPUs to a worker of its own, and takes one answer.
func collect(t *testing.T, body string, indexes ...int) (m *schema.Manifest, readings string) {
	opts := options(t.TempDir(), true)
	opts.Plan.GPUs = nil
	for _, index := range indexes {
		opts.Plan.GPUs = append(opts.Plan.GPUs, schema.GPU{Host: "n", Index: index, Role: "agg", WorkerIndex: index})
	}
	c, err := Start(opts)
	require.NoError(t, err)

	c.Observe(answer(0, body))
	m, rows := finish(t, c, Ending{})
	return m, strings.Join(strings.Fields(strings.ReplaceAll(rows, "1,100.75,0,n,", "")), " ")
}

func TestAMDsReadings(t *testing.T) {
	const power, usage, activity = "gpu_package_power", "gpu_power_usage", "gpu_gfx_activity"
	partitions := amdLine(power, 0, 0, "A", 600) + amdLine(power, 1, 1, "A", 0) + amdLine(power, 2, 0, "B", 500) + amdLine(power, 3, 1, "B", 0)
	unnumbered := usage + "{GPU_UUID=\"a\",SERIAL_NUMBER=\"1\"} 41\n" + usage + "{GPU_UUID=\"b\",SERIAL_NUMBER=\"2\"} 42\n"

	for name, c := range map[string]struct {
		body             string
		gpus             []int
		readings, metric string
		dropped, caveat  string
	}{
		"three names of one GPU": {
			body: amdLine("amd_"+usage, 0, 0, "A", 640) + amdLine("amd_"+power, 0, 0, "A", 655) + amdLine("amd_gpu_average_package_power", 0, 0, "A", 650),
			gpus: []int{0}, readings: "0,A,655", metric: "amd_gpu_package_power",
		},
		"an unsupported name reads 0": {
			body: amdLine(power, 0, 0, "A", 0) + amdLine(usage, 0, 0, "A", 640),
			gpus: []int{0}, readings: "0,A,640", metric: usage,
		},
		"every name reads 0": {
			body: amdLine(power, 0, 0, "A", 0) + amdLine(usage, 0, 0, "A", 0),
			gpus: []int{0}, dropped: schema.InvalidPowerValue,
		},
		"a UUID before a serial number": {
			body: power + `{gpu_id="3",gpu_uuid="u",serial_number="A",gpu_partition_id="NA"} 600`,
			gpus: []int{3}, readings: "3,u,600", metric: power,
		},
		"no identity": {
			body: amdLine(power, 0, 0, "", 600) + amdLine(power, 1, 0, "N/A", 500),
			gpus: []int{0, 1}, readings: "0,n/gpu0,600 1,n/gpu1,500", metric: power,
		},
		"partitions under one index": {
			body: amdLine(power, 0, 1, "A", 0) + amdLine(power, 0, 0, "A", 600) + amdLine(power, 0, 2, "A", 600),
			gpus: []int{0}, readings: "0,A,600", metric: power,
		},
		"all the partitions of a card": {body: partitions, gpus: []int{2, 3}, readings: "2,B,500", metric: power},
		"only the first partition":     {body: partitions, gpus: []int{0}, readings: "0,A,600", metric: power, caveat: "power_of_whole_card"},
		"only a later partition":       {body: partitions, gpus: []int{1}, dropped: schema.PowerMetricMissing},
		"partitions without a serial number": {
			body: amdLine(power, 4, 0, "", 600) + amdLine(power, 5, 1, "", 0),
			gpus: []int{4, 5}, readings: "4,n/gpu4,600", metric: power,
		},
		"two dies with one serial number": {
			body: amdLine(usage, 0, 0, "A", 480) + amdLine(activity, 1, 0, "A", 99),
			gpus: []int{0, 1}, readings: "0,A,480", metric: usage,
		},
		"two dies by their model": {
			body: amdLine(usage, 0, 0, "A", 480) + usage + `{gpu_id="1",card_series="AMD Instinct MI250X"} 0`,
			gpus: []int{0, 1}, readings: "0,A,480", metric: usage,
		},
		"one serial number on cards of one die": {
			body: amdLine(usage, 0, 0, "A", 480) + usage + `{gpu_id="1",serial_number="A",card_series="AMD Instinct MI300X"} 0`,
			gpus: []int{0, 1}, readings: "0,A,480", metric: usage, dropped: schema.InvalidPowerValue,
		},
		"another card that lacks its power": {
			body: amdLine(power, 0, 0, "A", 600) + amdLine(activity, 1, 0, "B", 99),
			gpus: []int{0, 1}, readings: "0,A,600", metric: power, dropped: schema.PowerMetricMissing,
		},
		"no indexes, and all planned": {body: unnumbered, gpus: []int{0, 1}, readings: "0,a,41 1,b,42", metric: usage, caveat: "gpu_indexes_guessed"},
		"no indexes, and one planned": {body: unnumbered, gpus: []int{0}, dropped: schema.GPUIndexMissing},
		"Triton's name ends alike":    {body: `nv_gpu_power_usage{gpu_uuid="GPU-a"} 300`, gpus: []int{0}, dropped: schema.PowerMetricMissing},
	} {
		t.Run(name, func(t *testing.T) {
			m, readings := collect(t, c.body, c.gpus...)
			assert.Equal(t, c.readings, readings)
			assert.Equal(t, c.caveat, strings.Join(schema.Codes(m.Own.Caveats...), " "))

			if c.dropped == "" {
				assert.Equal(t, schema.StatusComplete, m.Status)
				assert.NotContains(t, m.ReasonCodes, schema.ExpectedDeviceMissing)
			} else {
				assert.Equal(t, c.dropped, m.ReasonCodes[0])
			}
			if c.metric != "" {
				assert.Equal(t, c.metric, m.SourceMetric)
				assert.Equal(t, "gpu_device_board_as_reported_by_amd_device_metrics_exporter", m.PowerScope)
			}
		})
	}
}

func TestACardHasTheWorkersOfAllItsGPUs(t *testing.T) {
	m, _ := collect(t, amdLine("gpu_power_usage", 0, 0, "A", 480)+amdLine("gpu_power_usage", 1, 0, "A", 0), 0, 1)
	assert.Equal(t, []schema.ExpectedDevice{
		{Host: "n", Index: 0, Assignments: []schema.Assignment{{Role: "agg", Worker: 0}, {Role: "agg", Worker: 1}}},
	}, m.ExpectedDevices)
}

func TestTheManifestNamesEverySourceOfItsReadings(t *testing.T) {
	c := start(t, false)
	c.Observe(answer(0, "DCGM_FI_DEV_BOARD_POWER_WATTS{"+gpu0+"} 1\n"))
	assert.Equal(t, "DCGM_FI_DEV_POWER_USAGE", c.snapshot().SourceMetric, "the same field, as the upstream validators know it")
	assert.Equal(t, "gpu_device_board_as_reported_by_dcgm", c.snapshot().PowerScope)

	c.Observe(answer(1, amdLine("gpu_power_usage", 0, 0, "A", 1)))
	m, _ := finish(t, c, Ending{})
	assert.Equal(t, "DCGM_FI_DEV_POWER_USAGE and gpu_power_usage", m.SourceMetric)
	assert.Equal(t, "gpu_device_board_as_reported_by_dcgm_and_amd_device_metrics_exporter", m.PowerScope)
}
