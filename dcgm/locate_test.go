package dcgm

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/schema"
)

// listing is the body of an exporter with those GPUs.
func listing(indexes ...int) (body string) {
	for _, index := range indexes {
		body += power(fmt.Sprintf(`gpu="%d",UUID="GPU-0000000%[1]d-abcd"`, index), "100")
	}
	return body
}

// locateIn has a collector see the bodies of node n, and returns the indexes in its plan, which must be those of its manifest.
func locateIn(t *testing.T, plan schema.Plan, bodies ...string) (indexes []int, m *schema.Manifest) {
	opts := options(t.TempDir(), false)
	opts.Plan = plan
	c, err := Start(opts)
	require.NoError(t, err)
	for tick, body := range bodies {
		c.Observe(answer(int64(tick), body))
	}

	m, _ = finish(t, c, Ending{})
	for _, g := range c.GPUs() {
		indexes = append(indexes, g.Index)
	}
	assert.Equal(t, expectedDevices(c.GPUs()), m.ExpectedDevices)
	return indexes, m
}

func TestAnExporterMayCountTheJobsGPUs(t *testing.T) {
	const agent = "srt_dcgm_info{source=\"dcgm\"} 1\n"
	for name, c := range map[string]struct {
		held []int
		body string
		want []int
	}{
		"the whole node":              {[]int{2, 3}, listing(0, 1, 2, 3), []int{2, 3}},
		"the job's, by the node's":    {[]int{2, 3}, listing(2, 3), []int{2, 3}},
		"the job's, from 0":           {[]int{2, 3}, listing(0, 1), []int{0, 1}},
		"the job's, which overlap":    {[]int{1, 2}, listing(0, 1), []int{0, 1}},
		"the job has more than used":  {[]int{0, 2, 4, 6}, listing(0, 1, 2, 3), []int{0, 1}},
		"a node that has lost a GPU":  {[]int{2, 3}, listing(0, 1, 2), []int{2, 3}},
		"a smaller job's":             {[]int{4, 5, 6, 7}, listing(0, 1), []int{4, 5}},
		"the srt-dcgm of another job": {[]int{2, 3}, agent + listing(0, 1), []int{2, 3}},
	} {
		plan := schema.Plan{JobGPUs: []schema.JobGPUs{{Host: "n", Indexes: c.held}}}
		for place := range 2 {
			plan.GPUs = append(plan.GPUs, schema.GPU{Host: "n", Role: "agg", Index: c.held[place], JobIndex: &place})
		}

		indexes, m := locateIn(t, plan, "", c.body, listing(0, 1))
		assert.Equal(t, c.want[1] != c.held[1], slices.Contains(schema.Codes(m.Own.Caveats...), "gpu_numbering_guessed"), name)
		assert.Equal(t, c.want, indexes, name)
		assert.Equal(t, c.held[0], plan.GPUs[0].Index, "the caller's plan stays")
	}
}

func TestUUIDsAreFound(t *testing.T) {
	twins := power(`gpu="0",UUID="GPU-12345678-a"`, "1") + power(`gpu="1",UUID="GPU-12345678-b"`, "1")
	for _, c := range []struct {
		uuid, body string
		want       int
		why        string
	}{
		{"GPU-00000003-abcd", listing(2, 3), 3, ""},
		{"00000003-ABCD", listing(2, 3), 3, ""},
		{"GPU-00000002", listing(2, 3), 2, ""},
		{"GPU-0000000", listing(2), -1, "no GPU has the UUID GPU-0000000: the exporter lists GPU 2"},
		{"GPU-12345678", twins, -1, "fits GPU 0 (GPU-12345678-a), GPU 1"},
	} {
		// The nodes around it keep their places in the manifest.
		plan := schema.Plan{GPUs: []schema.GPU{{Host: "z", Role: "agg"}, {Host: "n", Role: "agg", Index: -1, UUID: c.uuid}}}
		indexes, m := locateIn(t, plan, c.body)

		assert.Equal(t, []int{0, c.want}, indexes, c.uuid)
		if c.why == "" {
			assert.Empty(t, m.Own.Details)
			assert.Equal(t, c.want, m.ObservedDevices[0].Index)
		} else {
			assert.Contains(t, m.Own.Details[0].Message, c.why)
			assert.Equal(t, c.uuid, m.ExpectedDevices[0].Sought)
		}
	}
}

func TestAGPUGivenByIndexAndByUUIDCountsOnce(t *testing.T) {
	plan := schema.Plan{GPUs: []schema.GPU{{Host: "n", Role: "agg", Index: 2}, {Host: "n", Role: "agg", Index: -1, UUID: "GPU-00000002-abcd"}}}
	_, m := locateIn(t, plan, listing(2))
	assert.Len(t, m.ExpectedDevices, 1)
	assert.EqualValues(t, 1, m.SampleRowCount)
}

func TestProbeRefusesWhatTheCollectorWould(t *testing.T) {
	probe := NewProbe(schema.Plan{GPUs: []schema.GPU{{Host: "n"}}}, 9401)
	probe.Observe(answer(0, power(gpu0, "1")+power(`gpu="0",UUID="GPU-b"`, "2")))
	assert.False(t, probe.FoundAll())
	assert.Contains(t, probe.GPUs[0].Problem, "GPU 0")
	assert.Nil(t, probe.GPUs[0].Watts)
}
