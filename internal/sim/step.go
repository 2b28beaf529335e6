package sim

import (
	"math"
	"time"
)

// The GPUs of a worker share the reading of the weights and the computing. They also
// exchange each request's results, and that takes no less time with more of them.
const (
	readWeightsTime = 8 * time.Millisecond
	computeTime     = time.Millisecond       // for each request
	exchangeTime    = 125 * time.Microsecond // for each request
)

// decodeStep returns how long a worker takes to give each request of its batch a token.
// The weights set the pace of a small batch and the requests that of a large one, with a gradual change between.
// On two GPUs one request takes about 4 ms, and the throughput nears 1600 tokens a second.
func decodeStep(batch int64, gpus int) time.Duration {
	weights := readWeightsTime / time.Duration(gpus)
	perRequest := computeTime/time.Duration(gpus) + exchangeTime
	return time.Duration(math.Hypot(float64(weights), float64(perRequest)*float64(batch)))
}
