package exporter

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestListGivesEveryGPU(t *testing.T) {
	gpus := Parse([]byte(`DCGM_FI_DEV_POWER_USAGE{gpu="1",UUID="GPU-b"} 70.5
DCGM_FI_DEV_POWER_USAGE{gpu="0",UUID="GPU-a"} 650
DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-a"} 99
DCGM_FI_DEV_GPU_UTIL{gpu="1",UUID="GPU-b"} 2147483634
DCGM_FI_DEV_FB_USED{gpu="0",UUID="GPU-a"} 72000
`)).List()
	assert.Equal(t, "[{0 GPU-a 650 99 72000} {1 GPU-b 70.5 NaN NaN}]", fmt.Sprint(gpus))
}
