package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMoreGPUsShortenAStepByLessAsTheBatchGrows(t *testing.T) {
	stepMS := func(batch int64, gpus int) float64 { return 1000 * decodeStep(batch, gpus).Seconds() }

	assert.InDelta(t, 4.049, stepMS(1, 2), 0.001)   // √(4² + 0.625²)
	assert.InDelta(t, 2.035, stepMS(1, 4), 0.001)   // √(2² + 0.375²)
	assert.InDelta(t, 20.396, stepMS(32, 2), 0.001) // √(4² + 20²)
	assert.InDelta(t, 12.166, stepMS(32, 4), 0.001) // √(2² + 12²)
}
