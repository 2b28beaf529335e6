package launcher

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHostTargetIsNoWorker(t *testing.T) {
	p := plan(t, Job{
		Targets: []string{"host=n1:9100", "agg=n1:8000/metrics", "host=http://n1:9290/ipmi?target=bmc1", "host=n1:9100/metrics"},
		GPUs:    []string{"agg=n1:0,1"},
	}, nil)

	assert.Equal(t, []string{"host-0.0 n1:9100", "agg-0.0 n1:8000", "host-1.0 n1:9290/ipmi?target=bmc1"}, targets(p))
	assert.Equal(t, "http://n1:9100/metrics", p.Targets[0].URL)
	assert.Equal(t, []string{"http://n1:9100/metrics is named twice: it is scraped once"}, p.Warnings)
	assert.Equal(t, []string{"agg-0 n1:01"}, gpus(p))
	assert.Empty(t, p.WorkersWithoutGPUs())
	assert.Len(t, p.Servers(), 1)

	_, err := try(Job{GPUs: []string{"host=n1:0"}}, nil)
	assert.ErrorContains(t, err, "ROLE is one of prefill, decode, agg")
}
