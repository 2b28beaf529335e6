package sim

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// exported returns what an exporter says of one GPU, by the metrics' names.
func exported(t *testing.T, g *gpu) map[string]float64 {
	response := httptest.NewRecorder()
	exporter{"a", []*gpu{g}}.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	parser := expfmt.NewTextParser(prommodel.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	require.NoError(t, err)

	values := map[string]float64{}
	for name, family := range families {
		metric := family.GetMetric()[0]
		values[name] = metric.GetGauge().GetValue() + metric.GetCounter().GetValue()
	}
	return values
}

func TestAGPUSettlesWhereItsLoadAndConditionPutIt(t *testing.T) {
	for _, want := range []struct {
		role      string
		condition condition
		running   int

		watts, utilizationPct, clockMHz, temperatureC, throttleBits float64
	}{
		{"decode", sound, 0, 100, 0, 1980, 36.5, 0},
		{"decode", sound, 3, 400, 50, 1980, 56, 0},
		{"decode", sound, 27, 640, 90, 1980, 71.6, 0},
		{"prefill", sound, 1, 580, 80, 1980, 67.7, 0},
		{"decode", capped, 1, 250, 25, 1980, 46.3, 0},
		{"decode", capped, 27, 348, 90, 1980 * 350.0 / 640, 52.6, 0x4},
		{"decode", badlyCooled, 27, 418, 90, 1980 * 420.0 / 640, 89.2, 0x40},
	} {
		t.Run(fmt.Sprintf("%s runs %d under %g W", want.role, want.running, want.condition.ceilingW), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := newGPU(0, want.role, want.condition)
				g.addRunning(want.running)
				time.Sleep(time.Minute)

				// The ripple is 2 W, and the clock and the temperature are rounded.
				got := exported(t, g)
				assert.InDelta(t, want.watts, got["DCGM_FI_DEV_POWER_USAGE"], 2)
				assert.Equal(t, want.utilizationPct, got["DCGM_FI_DEV_GPU_UTIL"])
				assert.InDelta(t, want.clockMHz, got["DCGM_FI_DEV_SM_CLOCK"], 0.5)
				assert.InDelta(t, want.temperatureC, got["DCGM_FI_DEV_GPU_TEMP"], 0.5)
				assert.Equal(t, want.throttleBits, got["DCGM_FI_DEV_CLOCKS_EVENT_REASONS"])
			})
		})
	}
}

func TestTheEnergyCounterIsTheIntegralOfThePower(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const step = time.Millisecond
		watched := newGPU(1, "decode", sound)
		unwatched := newGPU(1, "decode", sound)

		sumJ := 0.0
		for _, requests := range []int{0, 1, 30, -28, -3} {
			watched.addRunning(requests)
			unwatched.addRunning(requests)
			for range 900 {
				beforeW := watched.read().powerW
				time.Sleep(step)
				sumJ += step.Seconds() * (beforeW + watched.read().powerW) / 2
			}
		}

		// Trapezoids miss step²/12 of each change in slope, which is at most 600 W in 0.5 s: 0.1 mJ for each of four.
		// The counter drops what is under 1 mJ.
		assert.InDelta(t, 1000*sumJ, exported(t, watched)["DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"], 1.4)
		assert.InDelta(t, 1000*sumJ, exported(t, unwatched)["DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION"], 1.4)
	})
}

func TestACappedGPUStaysAtItsCapAndItsReadingsStillChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGPU(0, "decode", capped)
		g.addRunning(64)
		time.Sleep(time.Minute)

		lastW := math.Inf(1)
		for range 14 {
			watts := exported(t, g)["DCGM_FI_DEV_POWER_USAGE"]
			assert.LessOrEqual(t, watts, 350.0)
			assert.GreaterOrEqual(t, watts, 346.0)
			assert.NotEqual(t, lastW, watts)

			lastW = watts
			time.Sleep(time.Second)
		}
	})
}
